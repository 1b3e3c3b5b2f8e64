"""Book a supplier's delivery into stock."""

import csv
from collections import Counter

from larder.core import layout, store
from larder.core.errors import InvalidInput, NotFound
from larder.depot.replenish import CASE

COLUMNS = ["sku", "cases", "damaged"]


def read_advice(file):
    """Return the usable units of each SKU on a delivery advice."""
    units = Counter()
    with open(file, newline="", encoding="utf-8-sig") as rows:
        reader = csv.DictReader(rows)
        if reader.fieldnames != COLUMNS:
            raise InvalidInput(f"the columns should be {', '.join(COLUMNS)}")
        for row in reader:
            if not (row["cases"].isdigit() and row["damaged"].isdigit()):
                raise InvalidInput(f"line {reader.line_num}: counts must be whole numbers")
            usable = int(row["cases"]) * CASE - int(row["damaged"])
            if usable < 0:
                raise InvalidInput(f"line {reader.line_num}: more damaged than delivered")
            units[row["sku"]] += usable
    return units


def book(file):
    units, levels = read_advice(file), store.load("stock")
    unknown = units.keys() - {level.sku for level in levels}
    if unknown:
        raise NotFound(f"not stocked: {', '.join(sorted(unknown))}")
    for level in levels:
        level.units += units[level.sku]
    store.save("stock", levels)
    return layout.page([layout.row(sku, f"+{count}") for sku, count in sorted(units.items())])
