"""The driver's list of stops."""

from collections import defaultdict

from larder.core import layout, store
from larder.core.records import State
from larder.sales import accounts
from larder.transport import routes

MINUTES_A_STOP = 12
MILES_AN_HOUR = 24
LONGEST_SHIFT = 9 * 60


def stops(route):
    """Return the packed orders' numbers for each town and customer on a route."""
    found = defaultdict(list)
    for order in store.load("orders"):
        if order.state is State.PACKED:
            account = accounts.get(order.account)
            if account.route == route.number:
                found[account.town, account.name].append(order.number)
    return dict(sorted(found.items()))


def minutes(route, count):
    return count * MINUTES_A_STOP + route.miles * 60 // MILES_AN_HOUR


def render(number):
    route = routes.get(number)
    found = stops(route)
    lines = layout.heading(f"Route {route.number}, van {route.van}, leaves {route.leaves}")
    for (town, name), numbers in found.items():
        lines.append(layout.row(f"{town}: {name}", " ".join(numbers)))
    needed = minutes(route, len(found))
    lines += [layout.rule(), layout.row("Planned time", f"{needed // 60}h{needed % 60:02d}")]
    if needed > LONGEST_SHIFT:
        lines.append("Too long for one driver: see the transport manager")
    return layout.page(lines)
