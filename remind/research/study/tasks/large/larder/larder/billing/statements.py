from larder.billing import ledger
from larder.core import layout
from larder.core.money import pounds
from larder.sales import accounts


def compose(account, entries):
    lines = layout.letterhead() + layout.heading("Statement")
    lines += [f"Ref {account.code}", account.name, ""]
    lines += [layout.row(f"{entry.day} {entry.text}", pounds(entry.amount)) for entry in entries]
    lines += [layout.rule(), layout.row("To pay GBP", pounds(ledger.balance(entries)))]
    return layout.page(lines)


def render(code):
    account = accounts.get(code)
    return compose(account, ledger.by_account().get(account.code, []))
