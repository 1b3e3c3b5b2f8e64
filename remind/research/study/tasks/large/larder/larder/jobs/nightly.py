from larder.billing import ledger, statements
from larder.core import settings, store


def run():
    entries, queue, count = ledger.by_account(), settings.folder("print"), 0
    for old in queue.glob("*.txt"):
        old.unlink()
    for account in store.load("accounts"):
        if ledger.balance(entries.get(account.code, [])) > 0:
            count += 1
            text = statements.compose(account, entries[account.code])
            (queue / f"{count:04d}.txt").write_text(text, encoding="utf-8")
    return f"Queued {count} pages"
