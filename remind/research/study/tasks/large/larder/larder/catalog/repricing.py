"""Change the prices of a family of products."""

from larder.catalog.substitutes import family
from larder.core import layout, store
from larder.core.errors import InvalidInput, NotAllowed, NotFound
from larder.core.money import percent, pounds

LARGEST_CHANGE = 25
STEP = 5


def adjusted(price, change):
    exact = price + percent(price, change)
    return max(STEP, (exact + STEP // 2) // STEP * STEP)


def apply(name, change):
    try:
        change = int(change)
    except ValueError:
        raise InvalidInput("give the change as a whole percentage") from None
    if abs(change) > LARGEST_CHANGE:
        raise NotAllowed(f"a change of over {LARGEST_CHANGE}% needs a director")
    catalog, lines = store.load("products"), []
    for product in catalog:
        if family(product) == name:
            before, product.price = product.price, adjusted(product.price, change)
            lines.append(layout.row(product.name, f"{pounds(before)} -> {pounds(product.price)}"))
    if not lines:
        raise NotFound(f"no products are called {name}")
    store.save("products", catalog)
    return layout.page(lines)
