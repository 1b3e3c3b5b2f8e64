"""Orders that customers upload, such as:

    {"account": "ASHB01", "items": [{"sku": "P1004", "units": 6}]}
"""

import json
from pathlib import Path

from larder.core.errors import InvalidInput
from larder.sales import orders


def parse(text):
    document = json.loads(text)
    if not isinstance(document, dict) or not {"account", "items"} <= document.keys():
        raise InvalidInput("an upload needs an account and items")
    try:
        items = [(item["sku"], int(item["units"])) for item in document["items"]]
    except (KeyError, TypeError, ValueError):
        raise InvalidInput("each item needs a sku and a number of units") from None
    return document["account"], items


def receive(file):
    order = orders.place(*parse(Path(file).read_text(encoding="utf-8-sig")))
    return f"Entered {order.number}"
