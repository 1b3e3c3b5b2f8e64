"""An action as the gate analyses it: its key, its dependencies and its effects."""

import json
import re
from functools import cached_property
from itertools import pairwise

from remind.bash import effects as fx
from remind.bash.commands import Expansion, ParsedCommand, ShellContext, SimpleCommand
from remind.core.actions import Action
from remind.memory.gate import causes
from remind.memory.gate.dependencies import (
    MAIN_COMMAND,
    MAX_PATH_LENGTH,
    WHOLE_ACTION,
    Dependency,
    Reader,
    script_of,
)
from remind.memory.gate.key_redaction import redact_for_key
from remind.memory.gate.keys import digest
from remind.memory.gate.tool_names import looks_read_only

MAX_DEPENDENCIES = 500
MAX_MENTIONED_FLAGS = 100
# After `||`, these programs only report or discard the failure. They are not an alternative.
ERROR_HANDLERS = ("echo", "printf", "true", ":", "exit")
# Programs whose output may leave out an error message that they were given.
FILTERS = ("grep", "egrep", "rg", "wc", "awk")


class ParsedAction:
    """An action that starts in the shell state `context`.

    `read` returns the text of a file before the action, or None if the text is unknown.
    `last_context` is where the previous action left the shell, if that may differ from `context`.
    """

    def __init__(
        self,
        action: Action,
        context: ShellContext,
        read: Reader,
        last_context: ShellContext | None = None,
    ) -> None:
        self.action = action
        self.context = context
        self.last_context = last_context or context
        self.command_line = ParsedCommand(action.command, context)
        self.commands = self.command_line.commands
        self.all_commands = self.commands + self.command_line.nested  # Includes those in `$(...)`.
        self._read = read
        self._has_secret = redact_for_key(action.command) != action.command

    @cached_property
    def key(self) -> str:
        """The action's stored key. Quoting, spacing and the spelling of paths do not affect it."""
        action, context = self.action, self.context
        if action.kind != "shell":
            path = {"path": context.resolve(action.path)} if action.path else {}
            return digest(action.tool, json.dumps(action.input | path, default=str, sort_keys=True))
        if not self.command_line.is_straight_line:
            text = (action.command, (context.cwd, context.environment))
            return digest(text, action.outside, secret=self._has_secret)
        # A `cd` is already part of the context of the commands that follow it.
        leading = [command for command in self.commands[:-1] if command.program != "cd"]
        forms = [_canonical_form(command) for command in leading + self.commands[-1:]]
        return digest(forms, action.outside, secret=self._has_secret)

    @cached_property
    def main_command(self) -> SimpleCommand | None:
        """The last command that is not read-only, or else the first. A `cd` does not count."""
        commands = [each for each in self.commands if each.words and each.program != "cd"]
        for command in reversed(commands):
            if not fx.is_read_only(command):
                return command
        return commands[0] if commands else None

    @cached_property
    def dependencies(self) -> dict[str, Dependency]:
        """What the action needs to succeed, by stored key. The last is the whole action."""
        action, main = self.action, self.main_command
        found = list(causes.action_dependencies(self))
        for command in self.commands:
            if command.program not in self.command_line.functions and len(found) < MAX_DEPENDENCIES:
                found += causes.command_dependencies(command, self)
        if main and not action.background:
            found.append(self._finishing_in_time(main))

        by_key: dict[str, Dependency] = {}
        for each in found:
            key = digest(each.kind, each.subject, each.scope, secret=self._has_secret)
            by_key.setdefault(key, each)
        whole_action = Dependency(WHOLE_ACTION, "", "", file=_script_name(main), command=main)
        return by_key | {self.key: whole_action}

    @cached_property
    def effects(self) -> set[str]:
        """What the action may change, as defined in `remind.bash.effects`."""
        action = self.action
        if _is_read_only_tool(action):
            return set()
        if action.is_edit:
            found = fx.effects_of_writing(action.path)
        elif self.commands and not action.background:
            found = set().union(*map(fx.effects_of, self.all_commands))
        else:  # Another kind of tool, a background job, or a command that could not be parsed.
            return {fx.MAYBE_CHANGED, fx.EXTERNAL_CHANGE}
        if fx.FILES_WRITTEN in found:  # An edit that mentions a flag may add support for the flag.
            flags = re.findall(r"--[a-z][a-z-]{0,40}", str(action.input))
            found.update(flags[:MAX_MENTIONED_FLAGS])
        return found

    @property
    def is_polling(self) -> bool:
        """Whether the action sleeps and runs another command, other than a test or a build."""
        sleeps = len(self.commands) > 1 and any(each.program == "sleep" for each in self.commands)
        return sleeps and not (self.main_command and fx.is_check(self.main_command))

    def effects_before(self, command: SimpleCommand | None) -> set[str]:
        """Return the effects of the action's commands that come before `command`."""
        earlier = self.commands[: self.commands.index(command)] if command else []
        return set().union(*map(fx.effects_of, earlier))

    def expects_failure(self, command: SimpleCommand) -> bool:
        """Return whether `command` is conditional, has its errors discarded, or has a fallback."""
        earlier = self.commands[: self.commands.index(command)]
        is_guarded = any(fx.is_predicate(each) and each.next_operator == "&&" for each in earlier)
        discards_errors = bool({("2>", "/dev/null"), ("&>", "/dev/null")} & {*command.redirects})
        return command.optional or is_guarded or discards_errors or self._has_fallback(command)

    def may_fail_silently(self, command: SimpleCommand) -> bool:
        """Return whether the action can succeed though `command` did not run or hid its error."""
        following = self.commands[self.commands.index(command) + 1 :]
        pipes_errors = command.next_operator == "|" and ("2>&", "1") in command.redirects
        is_filtered = pipes_errors and any(each.program in FILTERS for each in following[:1])
        return command.optional or is_filtered or ("2>", "/dev/null") in command.redirects

    @cached_property
    def drafts(self) -> dict[str, str]:
        """The new text of each file that the action writes in full, by path."""
        if self.action.content is not None:
            return {self.context.resolve(self.action.path): self.action.content}
        return {
            command.context.resolve(path): command.stdin
            for command in self.commands
            if command.stdin is not None and command.words in (["cat"], ["tee", *command.operands])
            for path in fx.written_paths(command)
            if (">>", path) not in command.redirects
        }

    @cached_property
    def paths_written_by_commands(self) -> set[str]:
        """The paths that `commands` visibly write, resolved against their directories."""
        return {
            command.context.resolve(path)
            for command in self.commands
            for path in fx.written_paths(command)
        }

    def read(self, path: str) -> str | None:
        """Return a file's text after the action's own writes, or None if the text is unknown."""
        if path in self.drafts:
            return self.drafts[path]
        return None if path in self.paths_written_by_commands else self._read(path)

    def _finishing_in_time(self, main: SimpleCommand) -> Dependency:
        """Return the dependency that is blamed if `main` times out or waits for input."""
        timeout, outside = self.action.raw_limits
        earlier = self.commands[: self.commands.index(main)]
        has_piped_input = any(command.next_operator == "|" for command in earlier)
        without_operator = _canonical_form(main)[:-1]
        scope = (without_operator, timeout, has_piped_input, outside)
        return Dependency(MAIN_COMMAND, "", "", scope, _script_name(main), main)

    def _has_fallback(self, command: SimpleCommand) -> bool:
        """Return whether an `||` after `command` shows that its failure is acceptable.

        `ls old || true` only asks whether `old` exists, but `pytest || true` is still meant to run.
        """
        for current, following in pairwise(self.commands[self.commands.index(command) :]):
            if current.next_operator not in ("|", "&&"):
                is_alternative = following.program not in (*ERROR_HANDLERS, command.program)
                is_acceptable = is_alternative or fx.is_read_only(command)
                return current.next_operator == "||" and is_acceptable
        return False


def _is_read_only_tool(action: Action) -> bool:
    """Use the action's kind. Guess from the tool's name only if the host declared no kind."""
    if action.kind == "other" and action.declared_kind is None:
        return looks_read_only(action.tool)
    return action.kind == "read"


def _canonical_form(command: SimpleCommand) -> list[object]:
    """Return the parts that identify `command`, with paths resolved. Stored keys hash this list."""
    context, words = command.context, command.words

    def canonical(word: str) -> object:
        if isinstance(word, Expansion):
            return [word]  # Distinguishes `$a` from the quoted text `'$a'`.
        may_be_path = len(word) < MAX_PATH_LENGTH and re.fullmatch(r"(?!s/|-)[\w@.~/-]+", word)
        return context.resolve(word) if may_be_path else word

    return [
        (context.cwd, context.environment),
        command.argv[: len(command.argv) - len(words)],  # Assignments, wrappers and runners.
        [canonical(program) if "/" in program else [program] for program in words[:1]],
        [canonical(argument) for argument in words[1:]],
        command.stdin,
        [(sign, canonical(target)) for sign, target in command.redirects if ">&" not in sign],
        command.next_operator,
    ]


def _script_name(command: SimpleCommand | None) -> str:
    """Return the file name of the script that `command` runs, or an empty string."""
    path = script_of(command) if command else None
    return path.rpartition("/")[2] if path else ""
