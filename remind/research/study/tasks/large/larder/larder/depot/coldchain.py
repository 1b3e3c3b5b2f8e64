from larder.core import layout
from larder.depot import zones


def record(order, catalog):
    present = {zones.of(catalog[line.sku]) for line in order.lines}
    rows = [
        layout.row(f"{zone}: at most {limit} C", "measured ____")
        for zone, limit in zones.WARMEST.items()
        if zone in present
    ]
    return rows and layout.heading("Temperature record") + rows
