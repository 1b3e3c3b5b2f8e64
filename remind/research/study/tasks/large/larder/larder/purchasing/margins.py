from larder.catalog import products
from larder.core import layout
from larder.core.money import percent, pounds
from larder.depot import zones
from larder.purchasing import suppliers

HANDLING_PERCENT = {"ambient": 6, "chilled": 11, "frozen": 14}
THIN_PERCENT = 18


def margin(product):
    """Return what is left of the price after the supplier and the depot."""
    cost = suppliers.cheapest(product).cost_percent + HANDLING_PERCENT[zones.of(product)]
    return product.price - percent(product.price, cost)


def thin():
    return [
        product
        for product in products.by_sku().values()
        if margin(product) < percent(product.price, THIN_PERCENT)
    ]


def listing():
    lines = layout.heading(f"Margins under {THIN_PERCENT}%")
    return layout.page(lines + [layout.row(p.name, pounds(margin(p))) for p in thin()])
