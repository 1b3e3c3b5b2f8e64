"""Van routes, from config/routes.csv."""

import csv
from dataclasses import dataclass

from larder.core import settings
from larder.core.errors import NotFound
from larder.transport import calendar


@dataclass(frozen=True)
class Route:
    number: int
    van: str
    weekdays: frozenset
    leaves: str
    miles: int

    def first_run_after(self, day):
        return next(d for d in calendar.working_days_after(day) if d.isoweekday() in self.weekdays)


def load():
    with (settings.SOURCE / "config" / "routes.csv").open(newline="") as rows:
        routes = [
            Route(
                int(row["route"]),
                row["van"],
                frozenset(map(int, row["weekdays"])),
                row["leaves"],
                int(row["miles"]),
            )
            for row in csv.DictReader(rows)
        ]
    return {route.number: route for route in routes}


def get(number):
    try:
        return load()[int(number)]
    except (KeyError, ValueError):
        raise NotFound(f"no route {number}") from None
