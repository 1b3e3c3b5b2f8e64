from larder.catalog import products
from larder.core import layout
from larder.core.money import pounds

MOST_RESULTS = 20


def matches(words):
    """Return the products whose names have all the words, shortest name first."""
    wanted = words.casefold().split()
    found = [
        product
        for product in products.by_sku().values()
        if all(word in product.name.casefold() for word in wanted)
    ]
    return sorted(found, key=lambda product: (len(product.name), product.sku))


def listing(words):
    found = matches(words)
    lines = [layout.row(f"{p.sku} {p.name}", pounds(p.price)) for p in found[:MOST_RESULTS]]
    if len(found) > MOST_RESULTS:
        lines.append(f"and {len(found) - MOST_RESULTS} more")
    return layout.page(lines or ["Nothing found"])
