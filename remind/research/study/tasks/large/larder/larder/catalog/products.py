from larder.core import layout, settings, store
from larder.core.errors import InvalidInput, NotFound
from larder.core.money import pounds
from larder.core.records import Product


def by_sku():
    return {product.sku: product for product in store.load("products")}


def get(sku):
    try:
        return by_sku()[sku]
    except KeyError:
        raise NotFound(f"no product {sku}") from None


def create(sku, name, price, **details):
    if sku in by_sku():
        raise InvalidInput(f"{sku} already exists")
    if price <= 0:
        raise InvalidInput("a price must be above zero")
    product = Product(sku, name, price, **details)
    store.add("products", product)
    return product


def vat_rate(product):
    return settings.number("vat", product.vat)


def describe(sku):
    product = get(sku)
    lines = layout.heading(product.name)
    lines.append(layout.row("Price", pounds(product.price)))
    lines.append(layout.row("VAT", f"{vat_rate(product)}%"))
    lines.append(layout.row("Shelf", product.shelf))
    if product.allergens:
        lines.append(layout.row("Allergens", ", ".join(product.allergens)))
    return layout.page(lines)
