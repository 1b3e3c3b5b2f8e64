"""The yearly rebate. Each rate applies only to the spending inside its band."""

from collections import Counter

from larder.billing import charges, invoices
from larder.core import layout
from larder.core.errors import InvalidInput
from larder.core.money import percent, pounds

BANDS = ((100000, 1), (250000, 2), (500000, 3))


def rebate(spent):
    tops = [start for start, _ in BANDS[1:]] + [spent]
    return sum(
        percent(min(spent, top) - start, rate)
        for (start, rate), top in zip(BANDS, tops)
        if spent > start
    )


def spending(year):
    spent = Counter()
    for order in invoices.issued():
        if order.placed.startswith(year):
            spent[order.account] += charges.goods(order)
    return spent


def listing(year):
    if not (len(year) == 4 and year.isdigit()):
        raise InvalidInput("give the year as four digits")
    earned = [(code, rebate(spent)) for code, spent in spending(year).most_common()]
    rows = [layout.row(code, pounds(amount)) for code, amount in earned if amount]
    return layout.page(layout.heading(f"Rebates for {year}") + rows)
