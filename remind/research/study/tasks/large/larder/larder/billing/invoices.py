from larder.billing import charges
from larder.core import layout, store
from larder.core.money import pounds
from larder.core.records import State
from larder.sales import accounts, orders

INVOICED = (State.DISPATCHED, State.DELIVERED)


def issued():
    return [order for order in store.load("orders") if order.state in INVOICED]


def render(number):
    order = orders.get(number)
    title = "Invoice" if order.state in INVOICED else "Pro forma"
    lines = layout.letterhead() + layout.heading(f"{title} {order.number}")
    lines += [accounts.get(order.account).name, order.placed, ""]
    for line in order.lines:
        lines.append(layout.row(f"{line.quantity} x {line.sku}", pounds(line.quantity * line.price)))
    lines.append(layout.rule())
    lines.append(layout.row("Delivery", pounds(charges.delivery(order))))
    lines.append(layout.row("VAT", pounds(charges.vat(order))))
    lines.append(layout.row("Total GBP", pounds(charges.total(order))))
    return layout.page(lines)
