"""List, add, edit, remove, export and import this repository's notes."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from remind.cli.commands.flags import add_model_flags, current_root, settings_from
from remind.core.errors import UsageError

TYPE_CHECKING = False  # Importing these, or `typing`, would slow down `--help`.
if TYPE_CHECKING:
    from remind.memory.note import Note, NoteKind
    from remind.memory.notes import Notes

KINDS = ("requirement", "preference", "todo", "environment", "fact", "fix", "failure")
JSON_FIELDS = (
    *("id", "kind", "scope", "text", "author", "created", "updated", "session", "step", "status"),
    *("pinned", "muted", "stale", "unverified", "rests_on", "on_command", "on_path", "fix"),
    *("quote", "warned", "heeded", "wrong", "on_finish", "unless_changed", "unless_ran"),
)


def configure(parser: ArgumentParser) -> None:
    parser.set_defaults(handler=_list, json=False)
    command = parser.add_subparsers(metavar="COMMAND").add_parser

    listing = command("list", help="list the notes that apply in this repository")
    listing.add_argument("--json", action="store_true", help="print an array of objects")

    add = command("add", help="add a note, and print its id")
    add.add_argument("text")
    add.add_argument("--kind", choices=KINDS, metavar="KIND", help=", ".join(KINDS))
    add.add_argument("--user", action="store_true", help="for all of your repositories")
    for flag, metavar, summary in (
        ("--on-command", "WORDS", "show the note before a command with these words"),
        ("--on-path", "GLOB", "show the note before an edit of matching files"),
        ("--unless-changed", "GLOB", "be silent once a matching file has changed on this branch"),
        ("--unless-ran", "WORDS", "be silent if this command has passed since the last change"),
    ):
        add.add_argument(flag, default="", metavar=metavar, help=summary)
    add.add_argument(
        "--on-finish", action="store_true", help="show the note when a turn that changed files ends"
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

    from remind.memory import team
    from remind.memory.database import StoreError
    from remind.memory.notes import Notes

    root = current_root()
    with closing(Notes.open(root)) as notes:
        try:
            team.sync(notes, root)
        except UsageError as error:
            print(f"remind: {error}", file=sys.stderr)
        try:
            notes.refresh()
        except StoreError as error:  # The repository's own notes can still be used.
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
    from remind.core.text import ago, one_line
    from remind.memory import moments

    labels = [note.author, ago(note.updated)]
    labels += {"task": ["task"], "user": ["all repositories"]}.get(note.scope, [])
    labels += [note.status] if note.status != "open" else []
    labels += [name for name in ("pinned", "muted", "stale", "unverified") if getattr(note, name)]
    labels += [one_line(phrase, 200) for phrase in moments.phrases(note)]
    counts = (("warned", note.warned), ("heeded", note.heeded), ("wrong", note.wrong))
    labels += [f"{word} {count}×" for word, count in counts if count]
    text = note.text if note.fix in note.text else f"{note.text} → {note.fix}"
    return f"{note.id:<6}{note.kind:<13}{' '.join(text.split())}  ({', '.join(labels)})"


def _add(notes: Notes, args: Namespace) -> None:
    from remind.memory import moments

    fields = moments.normalize({name: getattr(args, name) for name in moments.MOMENT_FIELDS})
    has_trigger = args.on_command or args.on_path or args.on_finish
    # A fact is recalled only when it is relevant, which is not what "everywhere" asks for.
    default: NoteKind = "preference" if args.user and not has_trigger else "fact"
    note = notes.add(
        args.text, kind=args.kind or default, scope="user" if args.user else "repo", **fields
    )
    print(note.id)
    if sys.stderr.isatty():
        is_relevant_only = not (args.kind or args.user or has_trigger)
        hint = " For a rule that always holds, use --kind preference." if is_relevant_only else ""
        print(f"Shown {moments.describe(note)}.{hint}", file=sys.stderr)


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

    own = [note for note in notes.list() if note.scope == "repo"]
    data, file = dumps(own).encode(), Path(args.file)
    if args.file == "-":
        sys.stdout.buffer.write(data)
        return
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name a file, such as {file / 'notes.toml'}.")
    if file.is_file():
        try:
            loads(read_text(file, FILE_LIMIT), file)
        except UsageError as error:
            raise UsageError(
                f"{file} was not replaced, because it cannot be read as a notes file. {error}"
            ) from None
    elif file.exists():  # A pipe or a device must be written to, not replaced.
        try:
            file.write_bytes(data)
        except OSError as error:
            raise UsageError(f"Could not save {file}: {error.strerror}.") from None
        return
    write_atomically(file, data)


def _import(notes: Notes, args: Namespace) -> None:
    from pathlib import Path

    from remind.core.files import read_decoded
    from remind.core.text import plural
    from remind.memory import moments
    from remind.memory.notes_toml import FILE_LIMIT, import_text, loads

    path, source = ("/dev/stdin", "The input") if args.file == "-" else (args.file, args.file)
    content = read_decoded(Path(path), FILE_LIMIT)
    if notice := content.encoding_notice(source):
        print(f"remind: {notice}", file=sys.stderr)
    print(f"Imported {plural(import_text(notes, content.text, source), 'note')}.")
    for number, fields in enumerate(loads(content.text, source), 1):
        for message in moments.errors(fields).values():
            print(f"remind: {source}: note {number}: {message}", file=sys.stderr)
