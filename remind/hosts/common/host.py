"""The interface that a host agent implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remind.core.actions import Outcome
from remind.hosts.common.events import HookInput, HookReply

if TYPE_CHECKING:  # Hooks read no transcripts.
    from remind.hosts.common.transcript import Transcript, TranscriptFile

JsonObject = dict[str, Any]


class Host(ABC):
    """Everything that remind knows about one other coding agent.

    The host runs `remind-hook NAME` for each event, directly or from a plug-in, with a JSON object
    (the payload) on stdin. Every hook loads every host's module, so import slow modules on use.
    """

    name: str  # As typed in `remind install NAME`. Stored session ids begin with it.
    title: str  # As shown to users.
    program = ""  # The name of its executable.
    next_steps: str  # Printed after installing.
    # The most characters in one reply. Claude Code and Copilot CLI accept about 10,000.
    reply_limit = 9_000

    # Installation.

    def is_present(self) -> bool:
        """Return whether the host agent seems to be on this machine."""
        import shutil

        return bool(shutil.which(self.program)) or self.user_folder().is_dir()

    def user_folder(self) -> Path:
        """Return the folder in which the host agent keeps the user's settings."""
        return self.hooks_file(None).parent

    @abstractmethod
    def hooks_file(self, root: Path | None) -> Path:
        """Return the settings or plug-in file for the repository at `root`, or for the user."""

    @abstractmethod
    def install(self, file: Path, command: list[str]) -> bool:
        """Set `file` up to run `command` for each event. Return False if it already does."""

    @abstractmethod
    def uninstall(self, file: Path) -> bool:
        """Undo `install`. Return False if remind was not installed in `file`."""

    def installed_programs(self, file: Path) -> set[str]:
        """Return the paths of `remind-hook` that `file` runs."""
        return set()

    # Hooks.

    def recognises_payload(self, payload: JsonObject) -> bool:
        """Return whether this host agent certainly sent a payload, whichever the command names.

        Override this for a host that also runs the hooks that were installed for another host.
        """
        return False

    @abstractmethod
    def parse(self, payload: JsonObject) -> HookInput | None:
        """Translate a payload, or return None if memory has no use for the event."""

    @abstractmethod
    def format_reply(self, payload: JsonObject, reply: HookReply) -> JsonObject:
        """Return the object to print in answer to `payload`. It must never grant a permission."""

    # Transcripts. By default a host agent has none.

    def find_transcripts(self, root: Path) -> list[Path]:
        """Return the transcripts to read for the repository at `root` if the user names none."""
        return []

    def read_memories(self, root: Path) -> list[str]:
        """Return the entries of the host agent's own memory for the repository at `root`."""
        return []

    def recognises_transcript(self, file: TranscriptFile) -> bool:
        """Return whether this host agent wrote `file`."""
        return False

    def exported_outcome(self, tool: str, text: str, extra: Any) -> Outcome | None:
        """Translate a result in an ATIF export, if its `extra` field has this host agent's form."""
        return None

    def read_transcript(self, file: TranscriptFile, transcript: Transcript) -> None:
        """Add the actions and user messages of a recognised file to `transcript`, in order."""
        raise NotImplementedError
