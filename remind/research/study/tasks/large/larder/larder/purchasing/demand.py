"""Weekly demand, from which Buying sets each product's minimum."""

from collections import defaultdict
from datetime import date
from math import ceil, sqrt
from statistics import mean, pstdev

from larder.billing import invoices
from larder.catalog import products
from larder.core import layout, store
from larder.purchasing import suppliers

WEEKS = 26
SAFETY = 1.65  # Enough stock in 95 weeks of 100.


def weekly_units():
    """Return each SKU's sales in the latest weeks, most recent first."""
    sold = invoices.issued()
    weeks = defaultdict(lambda: [0] * WEEKS)
    if sold:
        latest = max(date.fromisoformat(order.placed) for order in sold)
        for order in sold:
            age = (latest - date.fromisoformat(order.placed)).days // 7
            if age < WEEKS:
                for line in order.lines:
                    weeks[line.sku][age] += line.quantity
    return weeks


def suggested_minimum(history, lead_days):
    cover = (lead_days + 7) / 7
    return ceil(mean(history) * cover + SAFETY * pstdev(history) * sqrt(cover))


def listing():
    catalog, history, lines = products.by_sku(), weekly_units(), []
    for level in store.load("stock"):
        lead_days = suppliers.cheapest(catalog[level.sku]).lead_days
        suggested = suggested_minimum(history[level.sku], lead_days)
        if suggested > level.minimum:
            lines.append(layout.row(catalog[level.sku].name, f"{level.minimum} -> {suggested}"))
    return layout.page(lines or ["Every minimum is high enough"])
