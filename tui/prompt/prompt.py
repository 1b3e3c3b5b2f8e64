"""The prompt: a field with history, completions, and room for pastes of any size."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from textual.content import Content
from textual.message import Message

from remind.core.paths import state_dir
from remind.core.text import plural
from remind.tui.prompt.field import TextField
from remind.tui.prompt.file_index import FileIndex
from remind.tui.prompt.history import PromptHistory
from remind.tui.prompt.menu import Completion, CompletionMenu

PASTE_LINES, PASTE_CHARACTERS = 20, 4_000  # A longer paste stands in the draft as a label.
PASTE_LABEL = re.compile(r"\[paste \d+: [\d,]+ lines?\]")
MENTION = re.compile(r'(?<!\S)@(?:"[^"]*|[^\s"]*)$')
INDEX_SECONDS = 10


class Prompt(TextField):
    class Indexed(Message):
        """The list of files has been read."""

    class QueueRequested(Message):
        """The user wants the queued messages back, to change them."""

    def __init__(
        self, root: Path, menu: CompletionMenu, commands: Callable[[str], list[Completion]]
    ) -> None:
        super().__init__()
        self.placeholder = Content("Describe a task.   / commands   @ files   ! shell")
        self.has_queue = False
        self._root, self._menu, self._commands = root, menu, commands
        self._sent = PromptHistory(state_dir(root) / "prompts.jsonl")
        self._pastes: dict[str, str] = {}
        self._files: FileIndex | None = None
        self._indexed_at = -float(INDEX_SECONDS)
        self._dismissed: str | None = None  # A draft for which the menu stays closed.

    @property
    def draft(self) -> str:
        """The text, with each paste in place of its label."""
        return PASTE_LABEL.sub(lambda label: self._pastes.get(label[0], label[0]), self.text)

    @property
    def completing(self) -> bool:
        return bool(self._menu.offers)

    def put(self, text: str) -> None:
        super().put(self._stow(text) if len(text) > 5 * PASTE_CHARACTERS else text)
        self._dismissed = self.text

    def take(self) -> str:
        """Empty the prompt. The history keeps what it held."""
        if (draft := self.draft).strip():
            self._sent.add(draft.rstrip())
        self.put("")
        return draft

    def restore_unsent(self, texts: list[str]) -> None:
        """Put messages that were not sent before whatever has been typed since."""
        if texts:
            self.put("\n".join(filter(None, [*texts, self.draft])))

    def paste(self, text: str) -> None:
        if min(self.selection) == (0, 0) and text.startswith(("/", "!")) and "\n" in text.strip():
            self.type(" ")  # A log may begin so, and it is not a command.
        long = text.count("\n") > PASTE_LINES or len(text) > PASTE_CHARACTERS
        self.type(self._stow(text) if long else text)

    def _stow(self, text: str) -> str:
        label = f"[paste {len(self._pastes) + 1}: {plural(len(text.splitlines()), 'line')}]"
        self._pastes[label] = text
        return label

    def close_menu(self) -> bool:
        was_open = self.completing
        self._dismissed = self.text
        self._menu.offer([])
        return was_open

    def press(self, key: str) -> bool:
        if key not in ("enter", "tab", "up", "down"):
            return super().press(key)
        self._suggest()  # Typing may have run ahead of the menu.
        chosen, direction = self._menu.chosen, {"up": -1, "down": 1}.get(key)
        if direction and chosen:
            self._menu.move(direction)
        elif direction:
            return self._recall(-direction)
        elif key == "tab":
            if chosen and chosen.word == self._word():  # A folder: go on to what is in it.
                self._menu.move(1)
            self.complete()
        elif self.text.strip():
            unfinished = chosen and not chosen.complete and chosen.word.strip() != self._word()
            self.complete()
            if not unfinished:
                self.post_message(self.Submitted(self.take()))
        return True

    def complete(self) -> None:
        if chosen := self._menu.chosen:
            row, column = self.cursor_location
            edit = self.replace(chosen.word, (row, column - len(self._word())), (row, column))
            self.move_cursor(edit.end_location)
            self._suggest()

    def _recall(self, back: int) -> bool:
        """At the first or last row, or in an entry not yet changed, move through the history."""
        edge = (
            self.navigator.is_first_wrapped_line
            if back > 0
            else self.navigator.is_last_wrapped_line
        )
        if not edge(self.cursor_location):
            return False
        if back > 0 and self.has_queue and not self.text:
            self.post_message(self.QueueRequested())
        elif (entry := self._sent.step(back, self.draft)) is not None:
            self.put(entry)
        return True

    def _word(self) -> str:
        """The command or the file name that ends at the cursor, if there is one."""
        row, column = self.cursor_location
        if re.fullmatch(r"/\w*", self.text) and column == len(self.text):
            return self.text
        mention = MENTION.search(self.document[row][:column])
        return mention[0] if mention and not self.text.startswith("!") else ""

    def _suggest(self) -> None:
        word = self._word() if self.text != self._dismissed and self.has_focus else ""
        if word.startswith("@"):
            self._menu.offer(self._file_offers(word[1:].lstrip('"')))
        else:
            self._menu.offer(self._commands(word[1:]) if word else [])

    def _file_offers(self, query: str) -> list[Completion]:
        if not self._menu.offers and time.monotonic() - self._indexed_at >= INDEX_SECONDS:
            self._indexed_at = float("inf")
            Thread(target=self._index, daemon=True).start()
        paths = self._files.search(query, 50) if self._files else []
        return [
            Completion(mention(path), path)
            for path in sorted(paths, key=lambda path: path != query)
        ]

    def _index(self) -> None:
        self._files, self._indexed_at = FileIndex(self._root), time.monotonic()
        self.post_message(self.Indexed())

    def on_prompt_indexed(self) -> None:
        self._suggest()

    def on_text_area_selection_changed(self) -> None:
        self._suggest()

    def on_text_area_changed(self) -> None:
        if self.text != self._dismissed:
            self._dismissed = None
        self.set_class(self.text.startswith("!"), "-shell")
        self._suggest()

    def on_blur(self) -> None:
        self._menu.offer([])


def mention(path: str) -> str:
    """How a path is written in a message. A folder is left open, for a name to follow."""
    if " " in path:
        return f'@"{path}' + ("" if path.endswith("/") else '" ')
    return f"@{path}" + ("" if path.endswith("/") else " ")
