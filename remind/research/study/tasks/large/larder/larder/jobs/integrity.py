"""Look for records that refer to something that does not exist."""

from collections import Counter

from larder.core import store
from larder.core.errors import LarderError


def duplicates(kind, keys):
    return [f"{kind} {key} occurs {count} times" for key, count in Counter(keys).items() if count > 1]


def problems():
    codes = [account.code for account in store.load("accounts")]
    skus = [product.sku for product in store.load("products")]
    orders = store.load("orders")
    yield from duplicates("account", codes)
    yield from duplicates("product", skus)
    yield from duplicates("order", [order.number for order in orders])
    for order in orders:
        if order.account not in codes:
            yield f"{order.number} belongs to no account"
        yield from (f"{order.number} has {line.sku}" for line in order.lines if line.sku not in skus)
    for payment in store.load("payments"):
        if payment.account not in codes:
            yield f"a payment on {payment.received} belongs to no account"
    for level in store.load("stock"):
        if level.units < 0:
            yield f"{level.sku} has {level.units} units"


def run():
    found = list(problems())
    if found:
        raise LarderError("; ".join(found))
    return "The records agree"
