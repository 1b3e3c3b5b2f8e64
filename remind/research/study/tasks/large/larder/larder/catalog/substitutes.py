"""What to offer when a product is out of stock."""

from larder.catalog import products
from larder.core import layout, store
from larder.core.money import pounds
from larder.depot import zones

MOST_OFFERED = 3


def family(product):
    return product.name.split(",")[0]


def is_safe(original, other):
    return set(other.allergens) <= set(original.allergens) and zones.of(other) == zones.of(original)


def find(sku):
    original = products.get(sku)
    stocked = {level.sku for level in store.load("stock") if level.units}
    candidates = [
        other
        for other in products.by_sku().values()
        if other.sku in stocked - {sku}
        and family(other) == family(original)
        and is_safe(original, other)
    ]
    candidates.sort(key=lambda other: abs(other.price - original.price))
    return candidates[:MOST_OFFERED]


def listing(sku):
    rows = [layout.row(f"{other.sku} {other.name}", pounds(other.price)) for other in find(sku)]
    return layout.page(rows or ["Nothing similar is in stock"])
