"""Letters about overdue invoices."""

import textwrap
from datetime import date

from larder.billing import ageing, ledger
from larder.core import layout
from larder.core.money import pounds
from larder.sales import accounts

TERMS_DAYS = 30
LETTERS = (
    (60, "Final notice", "Unless we receive payment in seven days, we will pass this debt on."),
    (21, "Second reminder", "We wrote to you about these invoices. Please pay them this week."),
    (1, "Reminder", "These invoices are past our terms. If you have just paid, thank you."),
)


def overdue(entries, today):
    for day, amount in ageing.unpaid(entries):
        late = (today - date.fromisoformat(day)).days - TERMS_DAYS
        if late > 0:
            yield day, late, amount


def compose(account, debts):
    latest = max(late for _, late, _ in debts)
    title, text = next((title, text) for days, title, text in LETTERS if latest >= days)
    lines = layout.letterhead() + layout.heading(title)
    lines += [account.name, account.town, "", *textwrap.wrap(text, layout.WIDTH), ""]
    lines += [layout.row(f"{day}, {late} days late", pounds(amount)) for day, late, amount in debts]
    return layout.page(lines)


def render(code):
    account = accounts.get(code)
    debts = list(overdue(ledger.by_account().get(account.code, []), date.today()))
    return compose(account, debts) if debts else "Nothing is overdue"
