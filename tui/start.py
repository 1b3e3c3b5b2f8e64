"""The startup steps: ask about untrusted files, pick a session, and open it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from remind.agent.commands.allow_import import first_offer
from remind.agent.conventions.trust_requests import trust_requests
from remind.agent.relay import Relay
from remind.agent.session import Session
from remind.agent.session_log import sessions
from remind.agent.wiring import open_session
from remind.core.errors import RemindError, UsageError
from remind.core.text import ago, plural
from remind.sandbox.confinement.remedies import unconfined_warning
from remind.tui.chat import Chat
from remind.tui.dialogs import Dialog, DialogOption
from remind.tui.notes.pane import NotesPane
from remind.tui.popup.popup import Popup
from remind.tui.threads import run_in_thread
from remind.tui.transcript.action_entry import CodeEntry
from remind.tui.transcript.entries import NoticeEntry, TextEntry
from remind.tui.transcript.rows import escape_invisible, plain
from remind.tui.transcript.welcome import WelcomeEntry

if TYPE_CHECKING:
    from remind.tui.screen import MainScreen

UNTRUSTED_TEXT = "This came with the repository. Until you trust it, remind ignores {}."
TRUST_OPTIONS = (
    DialogOption(value="", label="Not now", hint="continue without it"),
    DialogOption("trust", "Trust it", "until it changes"),
)


async def ask_trust(screen: MainScreen) -> None:
    """Show each thing in the repository that needs trust, and ask whether to trust it."""
    root = screen.root
    for request in await run_in_thread(lambda: trust_requests(root, Path.cwd())):
        entries = [
            TextEntry(plain(UNTRUSTED_TEXT.format(request.what))),
            CodeEntry(escape_invisible(request.text.strip())),
        ]
        dialog = Dialog(f"Trust {request.name}?", entries, TRUST_OPTIONS)
        if await screen.app.push_screen_wait(dialog):
            request.accept(root)


async def pick_session(screen: MainScreen) -> str:
    """Let the user choose an earlier session. Return its id, or an empty string if cancelled."""
    current = screen.chat and screen.chat.session.id
    options = [
        DialogOption(
            each.id, each.title, f"{ago(each.updated)} · {plural(each.turns, 'turn')} · {each.id}"
        )
        for each in await run_in_thread(lambda: sessions(screen.root))
        if each.id != current
    ]
    if not options:
        raise RemindError(
            "This repository has no earlier session to resume. "
            "Type a message to continue in this one."
        )
    return await screen.app.push_screen_wait(Dialog("Resume a session", (), options, search=True))


async def open_chat(screen: MainScreen, resume: str | None) -> None:
    """Open a new or resumed session and display it. On an error, the current one stays open."""
    relay, old = Relay(), screen.chat
    settings = screen.load_settings()
    if old:
        settings = old.session.carry_over(settings)

    def open_() -> Session:
        session = open_session(screen.root, settings, emit=relay.emit, ask=relay.ask, resume=resume)
        _ = session.shell.confined  # The first access tests the sandbox, which is slow.
        session.conventions.commands()  # Read them here, so that the menu does not wait.
        return session

    session = await run_in_thread(open_)
    notes, agent = session.memory.notes, settings.memory.agent
    if old:
        pane, popup = old.notes, old.popup
        pane.attach(notes, session.id, agent=agent)
        screen.run_worker(old.close_in_background())
    else:
        pane, popup = NotesPane(notes, session.id, agent=agent), Popup(screen.prompt)
        await screen.mount_session_widgets(pane, popup)
    screen.transcript.show([WelcomeEntry(screen.root)])
    screen.chat = Chat(screen, session, relay, pane, popup)
    if resume:
        screen.transcript.add(NoticeEntry("•", f"Resumed session {session.id}, in a new shell."))
    if settings.sandbox.confine and not session.shell.confined:
        warning = unconfined_warning(session.shell.why_unconfined)
        screen.transcript.add(NoticeEntry("!", warning, "$warning"))
    with suppress(UsageError):  # The state folder cannot be written, which is reported elsewhere.
        if offer := first_offer(session):
            screen.show_notice(offer)
