"""Queue listings for the trade marketplace, which collects them from the outgoing folder."""

import json

from larder.core import batches, settings, store
from larder.jobs.journal import Journal


def publish():
    count = 0
    for collection in settings.names("marketplace", "collections"):
        journal = Journal(collection)
        changed = journal.unseen(store.load(collection))
        for index, batch in enumerate(batches.chunks(changed, settings.number("marketplace", "batch"))):
            listings = [{"id": item.sku, "title": item.name, "pence": item.price} for item in batch]
            (settings.folder("out") / f"listings-{index}.json").write_text(json.dumps(listings))
            journal.record(batch)
        count += len(changed)
    return f"Sent {count} listings"
