"""The price file for the tills at the trade counter."""

import csv

from larder.catalog import products
from larder.core import settings
from larder.core.money import percent

NAME_WIDTH = 24


def rows():
    for sku, product in sorted(products.by_sku().items()):
        gross = product.price + percent(product.price, products.vat_rate(product))
        yield sku, product.name[:NAME_WIDTH].upper(), gross


def export():
    path = settings.folder("out") / "prices.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows())
    return f"Wrote {path}"
