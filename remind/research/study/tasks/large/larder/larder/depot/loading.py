from larder.core import layout
from larder.depot import totes
from larder.sales import accounts


def van_slip(order, catalog):
    account = accounts.get(order.account)
    lines = layout.heading(f"Van slip {order.number}")
    lines.append(layout.row(account.town, f"route {account.route}"))
    lines.append(layout.row("Totes", len(totes.needed(order, catalog))))
    return lines
