"""Suppliers and their terms, from config/suppliers.ini."""

import configparser
from dataclasses import dataclass
from datetime import timedelta

from larder.core import layout, settings
from larder.core.errors import NotFound
from larder.core.money import pounds

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@dataclass(frozen=True)
class Supplier:
    key: str
    name: str
    aisles: str
    days: tuple
    lead_days: int
    minimum: int
    cost_percent: int

    def next_delivery(self, ordered):
        day = ordered + timedelta(self.lead_days)
        while WEEKDAYS[day.weekday()] not in self.days:
            day += timedelta(1)
        return day


def everyone():
    parser = configparser.ConfigParser()
    parser.read(settings.SOURCE / "config" / "suppliers.ini", encoding="utf-8")
    return [
        Supplier(
            key,
            section["name"],
            section["aisles"],
            tuple(section["days"].split()),
            section.getint("lead_days"),
            section.getint("minimum"),
            section.getint("cost_percent"),
        )
        for key, section in parser.items()
        if key != parser.default_section
    ]


def get(key):
    for supplier in everyone():
        if supplier.key == key:
            return supplier
    raise NotFound(f"no supplier {key}")


def cheapest(product):
    candidates = [supplier for supplier in everyone() if product.shelf[0] in supplier.aisles]
    if not candidates:
        raise NotFound(f"nobody supplies {product.sku}")
    return min(candidates, key=lambda supplier: (supplier.cost_percent, supplier.lead_days))


def describe(key):
    supplier = get(key)
    lines = layout.heading(supplier.name)
    lines.append(layout.row("Delivers", " ".join(supplier.days)))
    lines.append(layout.row("Days of notice", supplier.lead_days))
    lines.append(layout.row("Smallest order", pounds(supplier.minimum)))
    return layout.page(lines)
