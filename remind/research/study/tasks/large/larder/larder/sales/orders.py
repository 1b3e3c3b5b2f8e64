from datetime import date

from larder.catalog import products
from larder.core import layout, store
from larder.core.errors import InvalidInput, NotAllowed, NotFound
from larder.core.records import Line, Order, State
from larder.sales import accounts

NEXT = {
    State.PLACED: State.PICKING,
    State.PICKING: State.PACKED,
    State.PACKED: State.DISPATCHED,
    State.DISPATCHED: State.DELIVERED,
}


def get(number):
    return _find(store.load("orders"), number)


def place(code, quantities):
    """Enter an order. `quantities` holds pairs of a SKU and a number of units."""
    account = accounts.get(code)
    if accounts.is_stopped(account):
        raise NotAllowed(f"{account.code} is stopped")
    lines = []
    for sku, quantity in quantities:
        if quantity <= 0:
            raise InvalidInput(f"the quantity of {sku} must be above zero")
        product = products.get(sku)
        lines.append(Line(sku, quantity, product.price, products.vat_rate(product)))
    if not lines:
        raise InvalidInput("an order needs at least one line")
    last = max((int(order.number[2:]) for order in store.load("orders")), default=10000)
    order = Order(f"SO{last + 1}", account.code, date.today().isoformat(), State.PLACED, lines)
    store.add("orders", order)
    return order


def advance(number):
    orders = store.load("orders")
    order = _find(orders, number)
    if order.state not in NEXT:
        raise NotAllowed(f"{number} is already {order.state.name.lower()}")
    order.state = NEXT[order.state]
    store.save("orders", orders)
    return order


def describe(number):
    order = get(number)
    lines = layout.heading(f"{order.number} {order.state.name}")
    lines += [layout.row(line.sku, line.quantity) for line in order.lines]
    return layout.page(lines)


def _find(orders, number):
    for order in orders:
        if order.number == number:
            return order
    raise NotFound(f"no order {number}")
