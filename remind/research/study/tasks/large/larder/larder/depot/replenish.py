from collections import Counter

from larder.core import layout, store
from larder.core.records import State

CASE = 12


def shortfalls():
    """Yield each SKU that will fall below its minimum, and the whole cases to buy."""
    promised = Counter()
    for order in store.load("orders"):
        if order.state in (State.PLACED, State.PICKING):
            for line in order.lines:
                promised[line.sku] += line.quantity
    for stock in store.load("stock"):
        short = stock.minimum + promised[stock.sku] - stock.units
        if short > 0:
            yield stock.sku, -(-short // CASE)


def listing():
    return layout.page([layout.row(sku, f"{cases} cases") for sku, cases in shortfalls()])
