"""Changes to a request that some servers need. Each applies once an error asks for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

Body = dict[str, Any]


@dataclass(frozen=True)
class Workaround:
    error_pattern: str
    """A regular expression for the error messages that call for the change."""
    apply: Callable[[Body], Body]
    """Returns the changed request, and leaves its argument as it is."""

    def fixes(self, error_message: str, body: Body) -> bool:
        return bool(re.search(self.error_pattern, error_message)) and self.apply(body) != body


def omit(path: str, error_pattern: str = "") -> Workaround:
    """Omit the field at a dotted path. By default, do so when an error mentions the path."""
    return Workaround(error_pattern or re.escape(path), partial(_without, path))


def _without(path: str, body: Body) -> Body:
    name, _, rest = path.partition(".")
    others = {key: value for key, value in body.items() if key != name}
    remainder = _without(rest, body.get(name, {})) if rest else None
    return others | {name: remainder} if remainder else others
