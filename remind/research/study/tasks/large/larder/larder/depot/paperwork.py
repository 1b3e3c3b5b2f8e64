"""The papers that go round the depot with an order."""

from importlib import import_module

from larder.catalog import products
from larder.core import layout, settings
from larder.sales import orders


def render(number):
    order, catalog = orders.get(number), products.by_sku()
    pages = []
    for name in settings.names("depot", "paperwork"):
        module, function = name.split(".")
        lines = getattr(import_module(f"larder.depot.{module}"), function)(order, catalog)
        if lines:
            pages.append(layout.page(lines))
    return "\f".join(pages)
