"""Each collection is a file in data/, with one JSON record on each line."""

import json
from dataclasses import asdict

from larder.core import records, settings


def _path(collection):
    return settings.home() / "data" / f"{collection}.jsonl"


def load(collection):
    path = _path(collection)
    if not path.exists():
        return []
    record_type = records.COLLECTIONS[collection]
    with path.open(encoding="utf-8") as lines:
        return [record_type(**json.loads(line)) for line in lines]


def save(collection, items):
    path = _path(collection)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(asdict(item)) + "\n" for item in items), encoding="utf-8")


def add(collection, item):
    save(collection, [*load(collection), item])
