from itertools import groupby


def chunks(items, size):
    items = list(items)
    return [items[start : start + size] for start in range(0, len(items), size)]


def totals(items, key, amount):
    """Yield a key and a sum for each run of items."""
    for value, run in groupby(items, key):
        yield value, sum(map(amount, run))
