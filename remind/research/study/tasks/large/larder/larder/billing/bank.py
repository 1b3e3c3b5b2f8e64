"""Enter payments from the bank's daily file."""

import csv
import re
from datetime import datetime
from decimal import Decimal, InvalidOperation

from larder.core import layout, store
from larder.core.errors import InvalidInput
from larder.core.money import pounds
from larder.core.records import Payment

ORDER_NUMBER = re.compile(r"SO\s?(\d{5})", re.IGNORECASE)


def credits(file):
    with open(file, newline="", encoding="cp1252") as rows:
        reader = csv.DictReader(rows)
        for row in reader:
            try:
                day = datetime.strptime(row["Date"], "%d/%m/%Y").date()
                pence = int(Decimal(row["Paid in"].replace(",", "") or 0) * 100)
            except (KeyError, ValueError, InvalidOperation):
                raise InvalidInput(f"line {reader.line_num} is not a bank entry") from None
            if pence:
                yield day.isoformat(), row["Reference"], pence


def payer(reference, owners):
    """Return the account of the order that a reference quotes, or None."""
    quoted = ORDER_NUMBER.search(reference)
    return quoted and owners.get(f"SO{quoted[1]}")


def enter(file):
    owners = {order.number: order.account for order in store.load("orders")}
    payments, unmatched = store.load("payments"), []
    known = list(payments)
    for day, reference, pence in credits(file):
        account = payer(reference, owners)
        if not account:
            unmatched.append(layout.row(f"{day} {reference}", pounds(pence)))
        elif Payment(account, day, pence) not in known:
            payments.append(Payment(account, day, pence))
    store.save("payments", payments)
    return layout.page([f"Entered {len(payments) - len(known)} payments", *unmatched])
