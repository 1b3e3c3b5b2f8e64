from larder.core.errors import NotAllowed

MOST_UNITS = 2000


def verify(order, catalog):
    for line in order.lines:
        if line.sku not in catalog:
            raise NotAllowed(f"{line.sku} is no longer sold")
        if line.quantity > MOST_UNITS:
            raise NotAllowed(f"{line.quantity} of {line.sku} must go by pallet")
