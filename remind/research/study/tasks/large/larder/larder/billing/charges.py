from larder.core import settings
from larder.core.money import percent


def goods(order):
    return sum(line.quantity * line.price for line in order.lines)


def vat(order):
    return sum(percent(line.quantity * line.price, line.vat_rate) for line in order.lines)


def delivery(order):
    if goods(order) >= settings.number("delivery", "free_from"):
        return 0
    return settings.number("delivery", "charge")


def total(order):
    return goods(order) + vat(order) + delivery(order)
