"""The rolling stock count. Each shelf is counted once in four weeks."""

from larder.catalog import products
from larder.core import layout, store
from larder.core.errors import InvalidInput, NotAllowed, NotFound
from larder.core.money import pounds

CYCLE_WEEKS = 4
LARGEST_WRITE_OFF = 20000


def sheet(week):
    if not week.isdigit():
        raise InvalidInput("give the week as a number")
    due = [
        product
        for product in products.by_sku().values()
        if int(product.shelf[1:]) % CYCLE_WEEKS == int(week) % CYCLE_WEEKS
    ]
    due.sort(key=lambda product: product.shelf)
    rows = [layout.row(f"{product.shelf} {product.sku} {product.name}", "____") for product in due]
    return layout.page(layout.heading(f"Count for week {week}") + rows)


def correct(sku, counted):
    if not counted.isdigit():
        raise InvalidInput("give the count as a whole number")
    levels = store.load("stock")
    level = next((level for level in levels if level.sku == sku), None)
    if level is None:
        raise NotFound(f"{sku} is not stocked")
    loss = (level.units - int(counted)) * products.get(sku).price
    if loss > LARGEST_WRITE_OFF:
        raise NotAllowed(f"a loss of {pounds(loss)} needs a second count")
    level.units = int(counted)
    store.save("stock", levels)
    return f"{sku} now has {level.units} units"
