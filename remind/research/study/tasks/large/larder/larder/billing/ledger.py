from collections import defaultdict, namedtuple

from larder.billing import charges, invoices
from larder.core import store

Entry = namedtuple("Entry", "day text amount")


def by_account():
    """Return each account's entries, oldest first. A payment is negative."""
    entries = defaultdict(list)
    for order in invoices.issued():
        entries[order.account].append(Entry(order.placed, order.number, charges.total(order)))
    for payment in store.load("payments"):
        entries[payment.account].append(Entry(payment.received, "Payment", -payment.amount))
    return {code: sorted(found) for code, found in entries.items()}


def balance(entries):
    return sum(entry.amount for entry in entries)
