from larder.core import layout


def pick_list(order, catalog):
    order.lines.sort(key=lambda line: catalog[line.sku].shelf)
    lines = layout.heading(f"Pick list {order.number}")
    for line in order.lines:
        product = catalog[line.sku]
        lines.append(layout.row(f"{product.shelf} {line.sku} {product.name}", line.quantity))
    return lines
