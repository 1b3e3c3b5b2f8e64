"""List, add, edit, remove, export and import this repository's notes."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import current_root
from remind.core.errors import UsageError

TYPE_CHECKING = False  # `--help` should not wait for these.
if TYPE_CHECKING:
    from remind.memory.note import Note
    from remind.memory.notes import Notes

KINDS = ("requirement", "preference", "todo", "environment", "fact", "fix", "failure")
JSON_FIELDS = (
    *("id", "kind", "scope", "text", "author", "created", "updated", "session", "step", "status"),
    *("pinned", "muted", "stale", "unverified", "rests_on", "on_command", "on_path", "fix"),
    *("quote", "warned", "heeded", "wrong"),
)


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(act=_list, json=False)
    command = parser.add_subparsers(metavar="COMMAND").add_parser

    listing = command("list", help="the lasting notes, and those of the latest session")
    listing.add_argument("--json", action="store_true", help="print an array of objects")

    add = command("add", help="add a lasting note, and print its id")
    add.add_argument("text")
    add.add_argument("--kind", choices=KINDS, default="fact", metavar="KIND", help=", ".join(KINDS))
    add.add_argument("--on-command", default="", metavar="WORDS", help="raise it at that command")
    add.add_argument(
        "--on-path", default="", metavar="GLOB", help="raise it at an edit of those files"
    )
    add.set_defaults(act=_add)

    edit = command("edit", help="change a note's text")
    edit.add_argument("id")
    edit.add_argument("text")
    edit.set_defaults(act=lambda notes, args: notes.update(args.id, text=args.text))

    remove = command("rm", help="remove a note")
    remove.add_argument("id")
    remove.set_defaults(act=lambda notes, args: notes.remove(args.id))

    for name, act, summary in (
        ("export", _export, "write the lasting notes as TOML; - is stdout"),
        ("import", _import, "add the notes in a TOML file; - is stdin"),
    ):
        exchange = command(name, help=summary)
        exchange.add_argument("file")
        exchange.set_defaults(act=act)


def run(args: Namespace) -> int:
    from contextlib import closing

    from remind.core.paths import state_dir
    from remind.memory import team
    from remind.memory.database import FILE_NAME, Database
    from remind.memory.notes import Notes

    root = current_root()
    with closing(Database(state_dir(root) / FILE_NAME)) as db:
        notes = Notes(db, root)
        try:
            team.sync(notes, root)
        except UsageError as error:
            print(f"remind: {error}", file=sys.stderr)
        args.act(notes, args)
    return 0


def _list(notes: Notes, args: Namespace) -> None:
    import json

    from remind.memory.activity import latest_session

    notes.check_files()
    found = notes.list(latest_session(notes.db))
    if args.json:
        shown = [{name: getattr(note, name) for name in JSON_FIELDS} for note in found]
        print(json.dumps(shown, indent=2))
    elif found:
        print("\n".join(map(_line, sorted(found, key=lambda note: KINDS.index(note.kind)))))
    else:
        print("No notes yet. Add one with: remind notes add TEXT", file=sys.stderr)


def _line(note: Note) -> str:
    from remind.core.text import ago

    marks = [note.author, ago(note.updated)]
    marks += [word for word in (note.scope, note.status) if word not in ("repo", "open")]
    marks += [name for name in ("pinned", "muted", "stale", "unverified") if getattr(note, name)]
    marks += [f"on {trigger}" for trigger in (note.on_command, note.on_path) if trigger]
    marks += [f"warned {note.warned}×"] if note.warned else []
    text = note.text if note.fix in note.text else f"{note.text} → {note.fix}"
    return f"{note.id:<6}{note.kind:<13}{' '.join(text.split())}  ({', '.join(marks)})"


def _add(notes: Notes, args: Namespace) -> None:
    print(notes.add(args.text, kind=args.kind, on_command=args.on_command, on_path=args.on_path).id)


def _export(notes: Notes, args: Namespace) -> None:
    from pathlib import Path

    from remind.core.text import read_text
    from remind.memory.notes_toml import FILE_LIMIT, dumps, loads

    data, file = dumps(notes.list()).encode(), Path(args.file)
    if args.file == "-":
        sys.stdout.buffer.write(data)
        return
    try:
        loads(read_text(file, FILE_LIMIT) if file.is_file() else "")
    except UsageError as error:
        raise UsageError(f"{file} is not a notes file, so it was left as it is: {error}") from None
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def _import(notes: Notes, args: Namespace) -> None:
    from pathlib import Path

    from remind.core.text import plural, read_text
    from remind.memory.notes_toml import FILE_LIMIT, import_text

    text = read_text(Path("/dev/stdin" if args.file == "-" else args.file), FILE_LIMIT)
    try:
        print(f"Imported {plural(import_text(notes, text), 'note')}.")
    except UsageError as error:
        raise UsageError(f"{args.file}: {error}") from None
