"""Running costs and service dates, from the drivers' fuel receipts."""

import csv
from collections import defaultdict, namedtuple

from larder.core import layout, settings
from larder.core.money import pounds

Fill = namedtuple("Fill", "day odometer litres pence")
SERVICE_MILES = 12000
NOTICE_MILES = 1000


def fills():
    found = defaultdict(list)
    path = settings.home() / "data" / "fuel.csv"
    if path.exists():
        with path.open(newline="") as rows:
            for van, day, *numbers in csv.reader(rows):
                found[van].append(Fill(day, *map(int, numbers)))
    return {van: sorted(history) for van, history in found.items()}


def pence_a_mile(history):
    """The first fill only sets the starting point, since its fuel was burnt earlier."""
    miles = history[-1].odometer - history[0].odometer
    return round(sum(fill.pence for fill in history[1:]) / miles) if miles else 0


def miles_to_service(history):
    return -history[-1].odometer % SERVICE_MILES


def listing():
    lines = layout.heading("Fleet")
    for van, history in sorted(fills().items()):
        lines.append(layout.row(van, f"{pounds(pence_a_mile(history))} a mile"))
        if miles_to_service(history) <= NOTICE_MILES:
            lines.append(layout.row("  service due in", f"{miles_to_service(history)} miles"))
    return layout.page(lines)
