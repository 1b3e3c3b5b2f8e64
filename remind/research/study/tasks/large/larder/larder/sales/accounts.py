from larder.core import layout, settings, store
from larder.core.errors import NotFound


def get(code):
    for account in store.load("accounts"):
        if account.code == code:
            return account
    raise NotFound(f"no account {code}")


def is_stopped(account):
    path = settings.home() / "var" / "stopped"
    return path.exists() and account.code in path.read_text().split()


def describe(code):
    account = get(code)
    lines = layout.heading(account.name)
    lines.append(layout.row("Code", account.code))
    lines.append(layout.row("Town", account.town))
    lines.append(layout.row("Van route", account.route))
    if is_stopped(account):
        lines.append("STOPPED: refer to Finance")
    return layout.page(lines)
