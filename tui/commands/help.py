"""The help dialog, which lists the keys and the slash commands."""

from collections.abc import Iterable

from remind.agent.commands.parsing import CommandSpec
from remind.tui.commands.results import table_entries
from remind.tui.dialogs import Dialog
from remind.tui.transcript.pager import PagerEntry

KEY_HELP = {
    "Prompt": {
        "enter": "Send the message, or queue it while the agent works",
        "ctrl+j, shift+enter": "New line",
        "up, down": "History; up also edits queued messages",
        "/  @  !": "Slash command; attach a file; run a shell command",
        "ctrl+g": "Write the message in $EDITOR",
        "ctrl+v": "Attach the clipboard's image; or drop an image file",
        "ctrl+o, ctrl+_": "Open a folded paste; undo typing",
    },
    "Anywhere": {
        "esc": "Close a menu or an editor, or else interrupt",
        "ctrl+n": "Move between the prompt and the notes",
        "shift+tab": "Cycle the mode: auto, ask, plan, all",
        "ctrl+o": "Unfold or fold all long output; or click one entry",
        "pgup, pgdn": "Scroll; ctrl+home and ctrl+end go to the ends",
        "ctrl+up, ctrl+down": "Go to your previous or next message",
        "ctrl+y": "Copy the last answer",
        "ctrl+c": "Copy the selection, or clear the prompt",
        "ctrl+p": "Command palette",
        "f1, f2, f3": "Help; hide or show the notes; allow the network",
        "ctrl+z": "Suspend; the shell's fg resumes",
        "ctrl+q, ctrl+c twice": "Quit",
    },
    "Advisory": {
        "tab": "Answer the pop-up while a message is unfinished",
        "a, enter": "Accept: don't run it",
        "s": "Accept, and stop asking about this note",
        "o, f": "Override: run it; f also deletes the note",
        "e, r": "Edit the command, then run it; run the known fix",
    },
    "Approval": {
        "y, p": "Run it once; also allow its prefix in every repository",
        "n": "Don't run it, with an optional reason",
    },
    "Notes": {
        "n, e, d, u": "New, edit, delete, undo",
        "p, m, space": "Pin, mute, tick a to-do",
        "S": "Accept the note's advisories without asking, or ask again",
        "/, g": "Filter; go to the note's step",
        "r, E": "Show the reviews; edit all in $EDITOR",
        "a, A": "Accept the suggested rule for this repository; for all",
        "w, x, s": "Reword it; dismiss it; show the next",
    },
}


def help_dialog(commands: Iterable[CommandSpec]) -> Dialog:
    sections = KEY_HELP | {"Commands": {command.usage: command.summary for command in commands}}
    label_width = max(len(label) for section in sections.values() for label in section)
    entries: list[PagerEntry] = []
    for title, section in sections.items():
        rows = [(label.ljust(label_width), text) for label, text in section.items()]
        entries += table_entries(title, rows, label_style="$secondary")
    return Dialog("Help", entries)
