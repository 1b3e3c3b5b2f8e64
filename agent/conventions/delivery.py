"""Send the catalog's instructions and skills to the model, each once and again if it changes."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from threading import RLock

from remind.agent.conventions.action_paths import accessed_paths
from remind.agent.conventions.catalog import Catalog
from remind.agent.conventions.expansion import expand
from remind.agent.conventions.instructions import Instructions
from remind.agent.conventions.skills import NamedPrompt
from remind.agent.event_bus import EventBus
from remind.agent.events import PreambleSent
from remind.agent.preamble import send_if_changed
from remind.config.settings import Settings
from remind.core.actions import Action
from remind.core.text import one_line

MAX_INSTRUCTIONS = 400_000  # Bytes in one context, however large the model's context is.
MAX_DESCRIPTIONS = 24_000  # Characters in the list of skills. Above it, each is shortened.
MIN_DESCRIPTION = 80
MAX_TOUCHED_PATHS = 50  # For one action.
CUSTOM_PREFIX = "custom:"  # Selects a custom command that has the name of a built-in one.
DELETED = "This file was deleted, and no longer applies."
TOO_LONG = "This file is too long to include. Read the parts that you need."
SKILLS_HEADING = (
    "When one of these fits the task, read its file before you start, and follow it. The paths in "
    "a skill, and ${CLAUDE_SKILL_DIR}, refer to its folder. Read it again after a summary."
)


class Conventions:
    """A session's use of other agents' files. Its sub-agents share it, each with its own bus."""

    def __init__(
        self, root: Path, start_dir: Path, settings: Settings, warn: Callable[[str], None]
    ) -> None:
        self._root, self._start_dir, self._settings, self._warn = root, start_dir, settings, warn
        self._reported: set[str] = set()
        self._lock = RLock()
        self._max_bytes = MAX_INSTRUCTIONS

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self._root, self._start_dir, self._settings)

    @property
    def problems(self) -> list[str]:
        """Every problem of this session so far."""
        with self._lock:
            return sorted({*self._reported, *self.catalog.sources.problems})

    def reload(self) -> None:
        self.catalog = Catalog(self._root, self._start_dir, self._settings)

    def fit_to(self, context_tokens: int) -> None:
        """Limit instructions to about a quarter of a model's context, at four bytes a token."""
        self._max_bytes = min(context_tokens, MAX_INSTRUCTIONS)

    def commands(self) -> list[NamedPrompt]:
        """Return the custom commands and skills that the user can start."""
        return [prompt for _, prompt in sorted(self.catalog.prompts.items()) if prompt.for_user]

    def expansion(self, message: str) -> str:
        """Return the text that a message such as `/review 12` stands for, or ""."""
        if not message.startswith("/"):
            return ""
        word, *arguments = message.split(maxsplit=1)
        with self._lock:
            prompt = self.catalog.prompts.get(word[1:].removeprefix(CUSTOM_PREFIX))
            if not prompt or not prompt.for_user:
                return ""
            text = expand(prompt, "".join(arguments).strip(), self.catalog.sources)
            self.report_problems()
            return text

    def send_at_start(self, bus: EventBus) -> None:
        """Send what applies to every turn."""
        with self._lock:
            for source in bus.context.instruction_files:
                if not os.path.exists(self._root / os.path.expanduser(source)):
                    send_if_changed(
                        bus, PreambleSent("instructions", _from(source, DELETED), source)
                    )
            self._withdraw_excess(bus)
            self._send(bus, self.catalog.instructions.at_start())
            if (listing := self._skill_listing()) or "skills" in bus.context.preamble:
                send_if_changed(bus, PreambleSent("skills", listing or "There are none now."))
            self.report_problems()

    def send_for_action(self, bus: EventBus, action: Action, cwd: Path) -> None:
        """Send what applies to the files and folders that an action, begun in `cwd`, has named."""
        self.send_for_paths(bus, (path for path, _ in accessed_paths(action, cwd)))

    def send_for_paths(self, bus: EventBus, paths: Iterable[Path]) -> None:
        touched = [it for it in paths if it.is_relative_to(self._root) and os.path.exists(it)]
        with self._lock:
            for path in touched[:MAX_TOUCHED_PATHS]:
                self._send(bus, self.catalog.instructions.for_path(path), on_touch=True)
            self.report_problems()

    def report_problems(self) -> None:
        """Warn the user of each problem once."""
        with self._lock:
            for problem in list(self.catalog.sources.problems):
                if problem not in self._reported:
                    self._reported.add(problem)
                    self._warn(problem)

    def _send(self, bus: EventBus, files: list[Instructions], *, on_touch: bool = False) -> None:
        sources = self.catalog.sources
        for file in files:
            source = sources.name(file.path)
            text = _from(source, file.text, self._scope(file))
            sent = bus.context.instruction_files
            if any(each.partition("\n\n")[2] == file.text for each in sent.values()):
                continue
            others = sum(_size(each) for name, each in sent.items() if name != source)
            if others + _size(text) > self._max_bytes:
                self._warn_too_long(source)
            else:
                bus.emit(PreambleSent("instructions", text, source, on_touch))

    def _withdraw_excess(self, bus: EventBus) -> None:
        """Replace the files that were sent to a larger model, and do not fit the current one."""
        room = self._max_bytes
        for source, text in list(bus.context.instruction_files.items()):
            if _size(text) <= room:
                room -= _size(text)
            elif not text.endswith((DELETED, TOO_LONG)):
                self._warn_too_long(source)
                bus.emit(PreambleSent("instructions", _from(source, TOO_LONG), source))

    def _warn_too_long(self, source: str) -> None:
        limit = f"{self._max_bytes:,} bytes, the limit for this model's context"
        self.catalog.sources.warn(f"Skipped {source}: instructions would exceed {limit}.")

    def _scope(self, file: Instructions) -> str:
        is_nested = file.folder and self._root in file.folder.parents
        folder = (
            f" in {self.catalog.sources.name(file.folder)}/" if file.folder and is_nested else ""
        )
        globs = f" that match {', '.join(file.globs)}" if file.globs else ""
        return f", for files{folder}{globs}" if folder or globs else ""

    def _skill_listing(self) -> str:
        """List the skills, and the rules that the model chooses by their descriptions."""
        catalog = self.catalog
        skills = [prompt for _, prompt in sorted(catalog.prompts.items()) if prompt.for_model]
        rules = [it for it in catalog.instructions.known_at_start() if it.on_request]
        entries = [(skill.name, skill.path, skill.description) for skill in skills]
        entries += [(it.path.stem, it.path, it.description) for it in rules if it.description]
        limit = _fair_limit([len(description) for *_, description in entries])
        lines = [f"- {name} ({path}): {one_line(text, limit)}" for name, path, text in entries]
        return "\n".join([SKILLS_HEADING, *lines]) if lines else ""


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _from(source: str, text: str, scope: str = "") -> str:
    return f"From {one_line(source + scope, 500)}:\n\n{text}"


def _fair_limit(lengths: list[int]) -> int:
    """Return a length to which descriptions can be shortened, so that they fit together."""
    room = MAX_DESCRIPTIONS
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            return max(share, MIN_DESCRIPTION)
        room -= length
    return MAX_DESCRIPTIONS
