"""Report an undo, a redo, a rewind or a recovery, to the user and to the model."""

from collections.abc import Sequence
from itertools import compress
from typing import assert_never

from remind.agent import events as e
from remind.core.text import one_line

MAX_LIST_CHARACTERS = 500


def notice_for_user(event: e.UndoEvent) -> str:
    match event:
        case e.Undone(step, paths, reason, merged, left):
            first = f"Undid step {step}: {_list(paths)}" if paths else f"Skipped step {step}."
            why = f"\nRemembered as a mistake: {reason}" if reason else ""
            return first + _exceptions(merged, left) + why
        case e.Redone(step, paths, merged):
            return f"Redid step {step}: {_list(paths) or 'no file differed'}{_exceptions(merged)}"
        case e.Rewound(_, text, conversation, files, paths, merged, left):
            parts = compress(("conversation", "files"), (conversation, files))
            first = f"Rewound the {' and '.join(parts)} to before “{one_line(text, 60)}”"
            return first + (f": {_list(paths)}" if paths else "") + _exceptions(merged, left)
        case e.Recovered(paths):
            return f"Recovered {_list(paths)}"
        case _:
            assert_never(event)


def notice_for_model(event: e.UndoEvent) -> str:
    match event:
        case e.Undone(_, paths, reason, _, left):
            why = f" Their reason: {reason}" if reason else ""
            undid = f"undid your edits to {_list(paths)}" if paths else "tried to undo a step"
            return f"The user {undid}.{why}{_exceptions(left=left)}"
        case e.Redone(_, paths):
            return f"The user restored your edits to {_list(paths)}."
        case e.Rewound(conversation=True, left=left):
            rewound = "The user removed later messages from this conversation."
            return f"{rewound} The shell keeps its state.{_exceptions(left=left)}"
        case e.Rewound(_, text, paths=paths, left=left):
            rewound = f"The user reverted the files to before their message “{one_line(text, 200)}”"
            return f"{rewound}: {_list(paths) or 'none differed'}.{_exceptions(left=left)}"
        case e.Recovered(paths):
            return f"The user put back an earlier version of {_list(paths)}."
        case _:
            assert_never(event)


def _exceptions(merged: Sequence[str] = (), left: Sequence[str] = ()) -> str:
    lists = (("Later edits were kept in", merged), ("Not reverted:", left))
    return "".join(f"\n{label} {_list(items)}" for label, items in lists if items)


def _list(items: Sequence[str]) -> str:
    return one_line(", ".join(items), MAX_LIST_CHARACTERS)
