"""Who received a product that its maker has recalled."""

from collections import Counter
from datetime import date

from larder.billing import invoices
from larder.catalog import products
from larder.core import layout
from larder.core.errors import InvalidInput
from larder.sales import accounts


def recipients(sku, since):
    units = Counter()
    for order in invoices.issued():
        if date.fromisoformat(order.placed) >= since:
            units[order.account] += sum(line.quantity for line in order.lines if line.sku == sku)
    return +units


def listing(sku, since):
    try:
        first_day = date.fromisoformat(since)
    except ValueError:
        raise InvalidInput("give the date as YYYY-MM-DD") from None
    lines = layout.heading(f"Recall of {products.get(sku).name}")
    for code, units in recipients(sku, first_day).most_common():
        account = accounts.get(code)
        lines.append(layout.row(f"{account.name}, {account.town}", units))
    return layout.page(lines)
