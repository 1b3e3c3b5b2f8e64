"""The prompt: a text field with history, completions and placeholders for long pastes."""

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
from remind.tui.prompt.images import dropped_images
from remind.tui.prompt.menu import Completion, CompletionMenu

PASTE_LINES, PASTE_CHARACTERS = 20, 4_000  # A longer paste is displayed as a label.
PASTE_LABEL = re.compile(r"\[paste \d+: [\d,]+ lines?\]")
PARTIAL_FILE_MENTION = re.compile(r'(?<!\S)@(?:"[^"]*|[^\s"]*)$')
REINDEX_SECONDS = 10
MAX_PUT_CHARACTERS = 20_000  # Longer text from the history or the editor is also shown as a label.
MAX_FILE_COMPLETIONS = 50


class Prompt(TextField):
    class Indexed(Message):
        """Posted when the file index has been built."""

    class QueueRequested(Message):
        """Posted when the user wants to edit the queued messages."""

    def __init__(
        self, root: Path, menu: CompletionMenu, commands: Callable[[str], list[Completion]]
    ) -> None:
        super().__init__()
        self.placeholder = Content("Describe a task.   / commands   @ files   ! shell")
        self.has_queue = False
        self._root, self._menu, self._commands = root, menu, commands
        self._history = PromptHistory(state_dir(root) / "prompts.jsonl")
        self._pastes: dict[str, str] = {}
        self._files: FileIndex | None = None
        self._indexed_at = -float(REINDEX_SECONDS)
        self._dismissed: str | None = None  # A draft for which the menu stays closed.

    @property
    def draft(self) -> str:
        """The text, with each paste label expanded to the pasted text."""
        return PASTE_LABEL.sub(lambda label: self._pastes.get(label[0], label[0]), self.text)

    @property
    def completing(self) -> bool:
        return bool(self._menu.completions)

    def put(self, text: str) -> None:
        super().put(self._store_paste(text) if len(text) > MAX_PUT_CHARACTERS else text)
        self._dismissed = self.text

    def take(self) -> str:
        """Clear the prompt, add its text to the history, and return the text."""
        if (draft := self.draft).strip():
            self._history.add(draft.rstrip())
        self.put("")
        return draft

    def restore_unsent(self, texts: list[str]) -> None:
        """Insert unsent messages before the current draft."""
        if texts:
            self.put("\n".join(filter(None, [*texts, self.draft])))

    def unfold_pastes(self) -> bool:
        """Replace each paste label with its text, for editing. Return whether there was one."""
        folded = self.draft != self.text
        if folded:
            super().put(self.draft)
        return folded

    def attach(self, paths: list[str]) -> None:
        """Insert a mention of each file at the cursor."""
        row, column = min(self.selection)
        after_word = self.document[row][:column][-1:].strip()
        self.type((" " if after_word else "") + "".join(map(mention, paths)))

    def paste(self, text: str) -> None:
        if not self.text.startswith("!") and (images := dropped_images(text)):
            self.attach(images)
            return
        at_start, multi_line = min(self.selection) == (0, 0), "\n" in text.strip()
        if at_start and multi_line and text.startswith(("/", "!")):
            self.type(" ")  # The space stops a pasted log from being run as a command.
        long = text.count("\n") > PASTE_LINES or len(text) > PASTE_CHARACTERS
        self.type(self._store_paste(text) if long else text)

    def _store_paste(self, text: str) -> str:
        """Store a long paste and return the label that represents it."""
        label = f"[paste {len(self._pastes) + 1}: {plural(len(text.splitlines()), 'line')}]"
        self._pastes[label] = text
        return label

    def close_menu(self) -> bool:
        """Close the completion menu, and return whether it was open."""
        was_open = self.completing
        self._dismissed = self.text
        self._menu.show([])
        return was_open

    def press(self, key: str) -> bool:
        if key not in ("enter", "tab", "up", "down"):
            return super().press(key)
        self._update_completions()  # The menu may lag behind fast typing.
        selected, direction = self._menu.selected, {"up": -1, "down": 1}.get(key)
        if direction and selected:
            self._menu.move(direction)
        elif direction:
            return self._navigate_history(-direction)
        elif key == "tab":
            if selected and selected.word == self._word_at_cursor():
                self._menu.move(1)  # The folder is already complete: select its first item.
            self.complete()
        elif self.text.strip():
            self._complete_or_submit()
        return True

    def _complete_or_submit(self) -> None:
        """Insert the selected completion, and submit the line unless more must be typed."""
        selected = self._menu.selected
        changes_text = selected and selected.word.strip() != self._word_at_cursor()
        needs_more = selected and changes_text and not selected.submits
        self.complete()
        if not needs_more:
            self.post_message(self.Submitted(self.take()))

    def complete(self) -> None:
        if selected := self._menu.selected:
            row, column = self.cursor_location
            edit = self.replace(
                selected.word, (row, column - len(self._word_at_cursor())), (row, column)
            )
            self.move_cursor(edit.end_location)
            self._update_completions()

    def _navigate_history(self, back: int) -> bool:
        """Move through the history, if the cursor is on the first or last row.

        Return whether it is.
        """
        is_at_edge = (
            self.navigator.is_first_wrapped_line
            if back > 0
            else self.navigator.is_last_wrapped_line
        )
        if not is_at_edge(self.cursor_location):
            return False
        if back > 0 and self.has_queue and not self.text:
            self.post_message(self.QueueRequested())
        elif (entry := self._history.step(back, self.draft)) is not None:
            self.put(entry)
        return True

    def _word_at_cursor(self) -> str:
        """Return the `/command` or `@path` that ends at the cursor, or an empty string."""
        row, column = self.cursor_location
        if re.fullmatch(r"/\w*", self.text) and column == len(self.text):
            return self.text
        mention = PARTIAL_FILE_MENTION.search(self.document[row][:column])
        return mention[0] if mention and not self.text.startswith("!") else ""

    def _update_completions(self) -> None:
        word = self._word_at_cursor() if self.text != self._dismissed and self.has_focus else ""
        if word.startswith("@"):
            self._menu.show(self._file_completions(word[1:].lstrip('"')))
        else:
            self._menu.show(self._commands(word[1:]) if word else [])

    def _file_completions(self, query: str) -> list[Completion]:
        if not self._menu.completions and time.monotonic() - self._indexed_at >= REINDEX_SECONDS:
            self._indexed_at = float("inf")
            Thread(target=self._index, daemon=True).start()
        paths = self._files.search(query, MAX_FILE_COMPLETIONS) if self._files else []
        return [
            Completion(mention(path), path)
            for path in sorted(paths, key=lambda path: path != query)
        ]

    def _index(self) -> None:
        self._files, self._indexed_at = FileIndex(self._root), time.monotonic()
        self.post_message(self.Indexed())

    def on_prompt_indexed(self) -> None:
        self._update_completions()

    def on_text_area_selection_changed(self) -> None:
        self._update_completions()

    def on_text_area_changed(self) -> None:
        if self.text != self._dismissed:
            self._dismissed = None
        self.set_class(self.text.startswith("!"), "-shell")
        self._update_completions()

    def on_blur(self) -> None:
        self._menu.show([])


def mention(path: str) -> str:
    """Format a path as an `@` mention.

    A folder is left unterminated so that typing can continue.
    """
    if re.search(r"\s", path):
        return f'@"{path}' + ("" if path.endswith("/") else '" ')
    return f"@{path}" + ("" if path.endswith("/") else " ")
