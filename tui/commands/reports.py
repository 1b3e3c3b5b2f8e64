"""Commands that only show something."""

from textual.content import Content

from remind.core.errors import RemindError, UsageError
from remind.core.text import one_line
from remind.models import Usage
from remind.tui.chat import Chat
from remind.tui.dialogs import Dialog, DialogOption
from remind.tui.threads import run_in_thread
from remind.tui.transcript.diffs import diff_entries
from remind.tui.transcript.entries import KeyValueEntry, TextEntry
from remind.tui.transcript.pager import PagerEntry
from remind.tui.transcript.rows import MUTED, plain

KEYS = {
    "Prompt": {
        "enter": "Send; while the agent works, queue",
        "ctrl+j, shift+enter": "New line",
        "up, down": "History; up also takes back what is queued",
        "/  @  !": "A command; attach a file; run a shell command",
        "ctrl+g": "Write the message in $EDITOR",
    },
    "Anywhere": {
        "esc": "Close a menu or an editor, or else interrupt",
        "ctrl+n": "Move between the prompt and the notes",
        "shift+tab": "Cycle approval: auto, ask, all",
        "ctrl+o": "Unfold or fold long output; a click does one",
        "pgup, pgdn": "Scroll; ctrl+home and ctrl+end go to the ends",
        "ctrl+up, ctrl+down": "Go to your previous or next message",
        "ctrl+y": "Copy the last answer",
        "ctrl+c": "Copy the selection, or clear the prompt",
        "ctrl+p": "Command palette",
        "f1, f2, f3": "Help; hide or show the notes; allow the network",
        "ctrl+q, ctrl+c twice": "Quit",
    },
    "Advisory": {
        "tab": "Turn to the pop-up from a half-written message",
        "a, enter": "Accept: don't run it",
        "o, f": "Run it; f also forgets the failure",
        "e, r": "Edit the command, then run it; run the known fix",
    },
    "Approval": {
        "y, p": "Run it once; also allow its prefix in every repository",
        "n": "Don't run it, with a reason if you like",
    },
    "Notes": {
        "n, e, d, u": "New, edit, delete, undo",
        "p, m, space": "Pin, mute, tick a to-do",
        "/, g": "Filter; go to the note's step",
        "r, E": "The reviews; edit all in $EDITOR",
    },
}


def section(title: str, facts: list[tuple[str, str]], label_style: str = MUTED) -> list[PagerEntry]:
    rows = [(label, plain(value)) for label, value in facts]
    return [
        TextEntry(Content.styled(title, "bold $primary")),
        KeyValueEntry(rows, label_style, spaced=False),
    ]


def show_help(chat: Chat, commands: list[tuple[str, str]]) -> None:
    sections = {title: list(keys.items()) for title, keys in KEYS.items()} | {"Commands": commands}
    column = max(len(label) for facts in sections.values() for label, _ in facts)
    entries = [
        entry
        for title, facts in sections.items()
        for entry in section(
            title, [(key.ljust(column), text) for key, text in facts], "$secondary"
        )
    ]
    chat.screen.app.push_screen(Dialog("Help", entries))


def tokens(usage: Usage) -> str:
    price = "price unknown" if usage.cost is None else str(usage)
    read = usage.tokens - usage.output
    return f"{price} · {read:,} tokens in ({usage.cache_read:,} cached), {usage.output:,} out"


def cost(chat: Chat, _: str) -> None:
    stats, model = chat.session.stats, chat.session.model
    facts = [
        ("Agent", tokens(stats.agent)),
        ("Memory", tokens(stats.memory)),
        ("Context", f"{stats.context:,} of {model.context_tokens:,} tokens"),
    ]
    for entry in section("Cost of this session", facts):
        chat.screen.transcript.add(entry)


def stats(chat: Chat, _: str) -> None:
    stats = chat.session.stats
    reminder_statuses = (
        f"{stats.heeded:,} heeded, {stats.overridden:,} overridden, {stats.wrong:,} wrong"
    )
    facts = [
        ("Steps", f"{stats.steps:,}"),
        ("Advisories", f"{stats.advisories:,} given: {reminder_statuses}"),
        ("Reminders", f"{stats.reminders:,} delivered, {stats.dropped:,} dropped"),
        ("Reviews", f"{stats.reviews:,}"),
        ("Spend", f"agent {stats.agent}, memory {stats.memory}"),
    ]
    for entry in section(f"Session {chat.session.id}", facts):
        chat.screen.transcript.add(entry)


async def diff(chat: Chat, _: str) -> None:
    chat.require_idle()
    if not (changes := await run_in_thread(chat.session.diff)):
        raise RemindError("The agent has changed no file in this session.")
    entries = await run_in_thread(lambda: list(diff_entries(changes, titled=True)))
    chat.screen.app.push_screen(Dialog("What the agent changed", entries, wide=True))


async def jobs(chat: Chat, words: str) -> None:
    shell, ask = chat.session.shell, chat.screen.app.push_screen_wait
    if not words:
        picks = [
            DialogOption(
                str(job.id),
                f"{job.id}  {one_line(job.command, 200)}",
                "running" if job.running else f"exit {job.exit_code}",
            )
            for job in shell.jobs()
        ]
        if not picks:
            raise RemindError("No command is running in the background.")
        if not (words := await ask(Dialog("Background commands", (), picks))):
            return
    number = words.removeprefix("stop").strip()
    if not number.isdecimal():
        raise UsageError("Usage: /jobs, /jobs ID or /jobs stop ID")
    if number == words:
        output = await run_in_thread(lambda: shell.read_job(int(number)))
        running = any(job.running and job.id == int(number) for job in shell.jobs())
        picks = (
            [DialogOption("", "Leave it running"), DialogOption("stop", "Stop it")]
            if running
            else []
        )
        if not await ask(Dialog(f"Job {number}", [TextEntry(plain(output))], picks, wide=True)):
            return
    chat.screen.show_notice(await run_in_thread(lambda: shell.stop_job(int(number))))
