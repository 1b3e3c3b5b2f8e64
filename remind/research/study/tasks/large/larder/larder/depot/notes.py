from larder.core import layout
from larder.sales import accounts


def delivery_note(order, catalog):
    lines = layout.letterhead() + layout.heading(f"Delivery note {order.number}")
    lines += [accounts.get(order.account).name, ""]
    for line in order.lines:
        lines.append(layout.row(f"{line.sku} {catalog[line.sku].name}", line.quantity))
    return lines + ["", "Received by ____________"]
