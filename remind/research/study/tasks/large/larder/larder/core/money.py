"""Amounts are whole pence."""

from decimal import ROUND_HALF_UP, Decimal


def percent(pence, rate):
    return int((Decimal(pence) * rate / 100).quantize(Decimal(1), ROUND_HALF_UP))


def pounds(pence):
    """Format an amount for people to read."""
    sign = "-" if pence < 0 else ""
    whole, part = divmod(abs(pence), 100)
    return f"{sign}{whole}.{part:02d}"
