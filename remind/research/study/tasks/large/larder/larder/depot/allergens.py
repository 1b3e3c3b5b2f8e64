from larder.core import layout


def sheet(order, catalog):
    found = sorted({name for line in order.lines for name in catalog[line.sku].allergens})
    return found and layout.heading("Contains") + found
