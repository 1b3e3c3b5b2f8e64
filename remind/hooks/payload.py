"""What a host says in one event, in our terms."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from remind.core.actions import Action, Outcome
from remind.core.errors import UsageError
from remind.core.paths import find_root
from remind.core.text import one_line
from remind.hooks.hosts import CLAUDE_CODE, Host
from remind.importers import results
from remind.importers.results import text_of
from remind.importers.tools import actions

TRANSCRIPT_TAIL = 4_000_000  # Bytes in which to look for a recent call.
NOTIFICATION = "<task-notification>"


class Payload:
    def __init__(self, host: Host, fields: Any) -> None:
        needed = ("hook_event_name", "session_id")
        if not (isinstance(fields, dict) and all(isinstance(fields.get(k), str) for k in needed)):
            raise UsageError(f"An event should be a JSON object with {' and '.join(needed)}.")
        self.host, self.fields = host, fields
        self.event = self.text("hook_event_name")
        self.session = f"{host.name}-{one_line(self.text('session_id'), 100)}"
        self.cwd = os.path.realpath(self.text("cwd"))
        self.root = self._root()
        self.actions = self._actions(fields)

    def text(self, name: str) -> str:
        return text_of(self.fields.get(name))

    @property
    def from_subagent(self) -> bool:
        return bool(self.fields.get("agent_id"))

    @property
    def can_ask(self) -> bool:
        """Codex runs a command that a hook wants confirmed, and `claude -p` has nobody to ask."""
        scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
        unattended = scripted or self.fields.get("permission_mode") == "dontAsk"
        return self.host is CLAUDE_CODE and not unattended

    def outcome(self) -> Outcome:
        """What came of this event's call."""
        if self.host is not CLAUDE_CODE:
            return self._codex_outcome()
        response = self.fields.get("tool_response")
        if self.fields.get("is_interrupt"):
            outcome = Outcome(ending="interrupted")
        elif self.event == "PostToolUseFailure":
            outcome = results.claude_failure(self.text("tool_name"), self.text("error"))
        elif isinstance(response, dict) and (end := _tail(response.get("persistedOutputPath"))):
            start = text_of(response.get("stdout"))  # The verdict is in the part that was cut off.
            outcome = results.claude_success(response | {"stdout": f"{start}\n{end}"})
        else:
            outcome = results.claude_success(response)
        return replace(outcome, cwd=self.cwd)

    def rejected_edits(self) -> Iterator[tuple[Action, Outcome]]:
        """Claude Code reports an edit whose text is not in the file only with its whole batch."""
        for call in self.fields.get("tool_calls") or ():
            told = text_of(call.get("tool_response"))
            for action in self._actions(call)[:1]:
                if action.is_edit and told.startswith("<tool_use_error>"):
                    yield action, results.claude_failure(action.tool, told)

    def ended_jobs(self) -> Iterator[tuple[Action, Outcome]]:
        """The end of a background command comes as a prompt, which may not name the command."""
        for notice in self.text("prompt").split(NOTIFICATION)[1:]:
            tags = dict(re.findall(r"(?s)<([a-z-]+)>(.*?)</\1>", notice))
            said = r'(?s)Background command "(.*)" \w+ .{0,9}exit code (\d{1,3})'
            if not (summary := re.match(said, tags.get("summary", ""))):
                continue
            input: Any = {"command": summary[1], "run_in_background": True}
            for record in self._records(tags.get("tool-use-id", "")):
                match record:
                    case {"message": {"content": [{"name": "Bash", "input": {**input}}]}}:
                        break
            outcome = results.exited(_tail(tags.get("output-file")), int(summary[2]))
            for action in actions("Bash", input):
                yield action, replace(outcome, cwd=self.cwd)

    def _actions(self, call: dict[str, Any]) -> list[Action]:
        """Paths are made relative where they can be: the host's may lead through a link."""
        here = os.path.join(self.text("cwd") or self.cwd, "")
        return [
            Action(a.tool, a.input | {"path": a.path.removeprefix(here)}) if a.path else a
            for a in actions(text_of(call.get("tool_name")), call.get("tool_input"))
        ]

    def _codex_outcome(self) -> Outcome:
        """Codex tells a hook no command's exit status, but has just written it to its rollout."""
        told = self.text("tool_response")
        if self.text("tool_name") != "Bash":
            return results.from_text(told)
        call = self.text("tool_use_id")
        for record in self._records(call):
            match record:
                case {"payload": {"item": {"id": id, "exit_code": code}}} if id == call:
                    return results.exited(told, code)
        return results.exited(told, None)

    def _records(self, call: str) -> Iterator[Any]:
        """The transcript's latest lines that mention a call."""
        recent = _tail(self.fields.get("transcript_path"), TRANSCRIPT_TAIL) if call else ""
        for line in recent.split("\n"):
            if f'"{call}"' in line:
                with suppress(ValueError):
                    yield json.loads(line)

    def _root(self) -> Path:
        """Outside git, only the host knows that a `cd` has not led to another project."""
        root = find_root(Path(self.cwd))
        started = os.environ.get("CLAUDE_PROJECT_DIR") if self.host is CLAUDE_CODE else None
        return find_root(Path(started)) if started and not (root / ".git").exists() else root


def _tail(path: Any, size: int = results.OUTPUT_KEPT) -> str:
    """The end of a file that the host names, if it can be read."""
    if not (isinstance(path, str) and os.path.isfile(path)):
        return ""
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - size, 0))
        return file.read(size).decode(errors="replace")
    return ""
