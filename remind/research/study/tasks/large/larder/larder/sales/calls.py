"""Whom the telephone staff should ring, and what to suggest."""

from collections import Counter, defaultdict
from datetime import date
from statistics import median

from larder.billing import invoices
from larder.catalog import products
from larder.core import layout, store
from larder.sales import accounts

FEWEST_ORDERS = 3


def histories():
    found = defaultdict(list)
    for order in invoices.issued():
        found[order.account].append(order)
    return found


def days_late(history, today):
    """Return how far a customer is past their usual gap between orders."""
    days = sorted(date.fromisoformat(order.placed) for order in history)
    if len(days) < FEWEST_ORDERS:
        return 0
    usual = median((later - earlier).days for earlier, later in zip(days, days[1:]))
    return max(0, int((today - days[-1]).days - usual))


def favourites(history, count=2):
    bought = Counter(line.sku for order in history for line in order.lines)
    return [sku for sku, _ in bought.most_common(count)]


def listing():
    catalog, past, lines = products.by_sku(), histories(), layout.heading("Calls")
    for account in store.load("accounts"):
        late = days_late(past[account.code], date.today())
        if late and not accounts.is_stopped(account):
            lines.append(layout.row(account.name, f"{late} days late"))
            lines += [f"  {catalog[s].name}" for s in favourites(past[account.code]) if s in catalog]
    return layout.page(lines)
