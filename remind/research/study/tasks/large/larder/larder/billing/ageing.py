"""Debts by age. A payment settles the oldest invoices first."""

from collections import Counter
from datetime import date

from larder.billing import ledger
from larder.core import layout
from larder.core.money import pounds

BANDS = ((30, "Current"), (60, "31 to 60 days"), (90, "61 to 90 days"))
OLDEST = "Over 90 days"


def unpaid(entries):
    credit = -sum(entry.amount for entry in entries if entry.amount < 0)
    for entry in entries:
        if entry.amount > 0:
            settled = min(credit, entry.amount)
            credit -= settled
            if settled < entry.amount:
                yield entry.day, entry.amount - settled


def band(day, today):
    age = (today - date.fromisoformat(day)).days
    return next((name for limit, name in BANDS if age <= limit), OLDEST)


def listing():
    owed = Counter()
    for entries in ledger.by_account().values():
        for day, amount in unpaid(entries):
            owed[band(day, date.today())] += amount
    names = [name for _, name in BANDS] + [OLDEST]
    return layout.page([layout.row(name, pounds(owed[name])) for name in names])
