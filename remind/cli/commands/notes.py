"""List, add, edit, remove, export and import this repository's notes."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_model_flags, current_root, settings_from
from remind.core.errors import UsageError

TYPE_CHECKING = False  # Importing these, or `typing`, would slow down `--help`.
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
    parser.set_defaults(handler=_list, json=False)
    command = parser.add_subparsers(metavar="COMMAND").add_parser

    listing = command("list", help="list the repository's notes and the latest session's")
    listing.add_argument("--json", action="store_true", help="print an array of objects")

    add = command("add", help="add a repository note, and print its id")
    add.add_argument("text")
    add.add_argument("--kind", choices=KINDS, default="fact", metavar="KIND", help=", ".join(KINDS))
    add.add_argument(
        "--on-command",
        default="",
        metavar="WORDS",
        help="show the note before a command with these words",
    )
    add.add_argument(
        "--on-path",
        default="",
        metavar="GLOB",
        help="show the note before an edit of matching files",
    )
    add.set_defaults(handler=_add)

    edit = command("edit", help="change a note's text")
    edit.add_argument("id")
    edit.add_argument("text")
    edit.set_defaults(handler=lambda notes, args: notes.update(args.id, text=args.text))

    remove = command("rm", help="remove a note")
    remove.add_argument("id")
    remove.set_defaults(handler=lambda notes, args: notes.remove(args.id))

    for name, handler, summary in (
        ("export", _export, "write the repository's notes as TOML; - is stdout"),
        ("import", _import, "add the notes in a TOML file; - is stdin"),
    ):
        transfer = command(name, help=summary)
        transfer.add_argument("file")
        transfer.set_defaults(handler=handler)

    suggest = command("suggest", help="have the memory model look for rules in your messages now")
    add_model_flags(suggest)
    suggest.set_defaults(handler=_suggest)

    waiting = command("suggestions", help="list the suggested rules that wait for an answer")
    waiting.add_argument("--json", action="store_true", help="print an array of objects")
    waiting.add_argument("--all", action="store_true", help="also list those with less evidence")
    waiting.set_defaults(handler=_list_suggestions)

    accept = command("accept", help="make a suggestion a rule, and print the note's id")
    accept.add_argument("id")
    accept.add_argument("text", nargs="?", help="your own wording of the rule")
    accept.add_argument("--user", action="store_true", help="for all of your repositories")
    accept.set_defaults(handler=_accept)

    dismiss = command("dismiss", help="drop a suggestion for good")
    dismiss.add_argument("id")
    dismiss.set_defaults(handler=_dismiss)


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
        args.handler(notes, args)
    return 0


def _list(notes: Notes, args: Namespace) -> None:
    import json

    from remind.memory.activity import latest_session

    notes.check_files()
    found = notes.list(latest_session(notes.db))
    if args.json:
        objects = [{name: getattr(note, name) for name in JSON_FIELDS} for note in found]
        print(json.dumps(objects, indent=2))
    elif found:
        print("\n".join(map(_format_note, sorted(found, key=lambda note: KINDS.index(note.kind)))))
    else:
        print("No notes yet. Add one with: remind notes add TEXT", file=sys.stderr)


def _format_note(note: Note) -> str:
    from remind.core.text import ago

    labels = [note.author, ago(note.updated)]
    labels += [word for word in (note.scope, note.status) if word not in ("repo", "open")]
    labels += [name for name in ("pinned", "muted", "stale", "unverified") if getattr(note, name)]
    labels += [f"on {trigger}" for trigger in (note.on_command, note.on_path) if trigger]
    labels += [f"warned {note.warned}×"] if note.warned else []
    text = note.text if note.fix in note.text else f"{note.text} → {note.fix}"
    return f"{note.id:<6}{note.kind:<13}{' '.join(text.split())}  ({', '.join(labels)})"


def _add(notes: Notes, args: Namespace) -> None:
    print(notes.add(args.text, kind=args.kind, on_command=args.on_command, on_path=args.on_path).id)


def _suggest(notes: Notes, args: Namespace) -> None:
    from remind.cli.suggestions import suggest

    suggest(notes, settings_from(args, current_root()))


def _list_suggestions(notes: Notes, args: Namespace) -> None:
    from remind.cli.suggestions import print_list
    from remind.memory.suggestions.store import Suggestions

    print_list(Suggestions(notes), list_all=args.all, as_json=args.json)


def _accept(notes: Notes, args: Namespace) -> None:
    from remind.memory.suggestions.store import Suggestions

    note = Suggestions(notes).accept(args.id, scope="user" if args.user else "repo", text=args.text)
    print(note.id)


def _dismiss(notes: Notes, args: Namespace) -> None:
    from remind.memory.suggestions.store import Suggestions

    Suggestions(notes).dismiss(args.id)


def _export(notes: Notes, args: Namespace) -> None:
    from pathlib import Path

    from remind.core.files import read_text, write_atomically
    from remind.memory.notes_toml import FILE_LIMIT, dumps, loads

    data, file = dumps(notes.list()).encode(), Path(args.file)
    if args.file == "-":
        sys.stdout.buffer.write(data)
        return
    if file.is_file():
        try:
            loads(read_text(file, FILE_LIMIT), file)
        except UsageError as error:
            raise UsageError(
                f"{file} was not replaced, because it cannot be read as a notes file. {error}"
            ) from None
    elif file.exists():  # A pipe or a device must be written to, not replaced.
        file.write_bytes(data)
        return
    write_atomically(file, data)


def _import(notes: Notes, args: Namespace) -> None:
    from pathlib import Path

    from remind.core.files import read_decoded
    from remind.core.text import plural
    from remind.memory.notes_toml import FILE_LIMIT, import_text

    path, source = ("/dev/stdin", "The input") if args.file == "-" else (args.file, args.file)
    content = read_decoded(Path(path), FILE_LIMIT)
    if notice := content.encoding_notice(source):
        print(f"remind: {notice}", file=sys.stderr)
    print(f"Imported {plural(import_text(notes, content.text, source), 'note')}.")
