from math import ceil

from larder.core import batches, settings
from larder.depot import zones


def needed(order, catalog):
    """Return the zone of each tote that the order fills."""
    size = settings.number("depot", "tote_units")
    units = batches.totals(
        order.lines, lambda line: zones.of(catalog[line.sku]), lambda line: line.quantity
    )
    return [zone for zone, count in units for _ in range(ceil(count / size))]
