"""An action as the gate sees it: what it needs, what it may change, and a key for each need."""

import json
import re
from functools import cached_property
from itertools import pairwise

from remind.bash import effects as fx
from remind.bash.commands import Expansion, ParsedCommand, ShellContext, SimpleCommand
from remind.core.actions import Action
from remind.core.redact import redact
from remind.memory.gate.dependencies import (
    Dependency,
    Reader,
    call_needs,
    file_need,
    form_needs,
    script_of,
)
from remind.memory.gate.keys import digest

MAX_NEEDS = 500
HARMLESS = ("echo", "printf", "true", ":", "exit")
# Tools other than ours show by their names that they change nothing.
LOOKUP = r"(?i)(^|_)(get|list|read|search|find|fetch|query|show|view|describe|glob|grep|think)"


class ParsedAction:
    """`read` gives the text of a file, where that is known."""

    def __init__(self, action: Action, place: ShellContext, read: Reader) -> None:
        self.action = action
        self.place = place
        self.command = ParsedCommand(action.command, place)
        self.calls = self.command.calls
        self.every_call = self.calls + self.command.nested
        self._read = read
        self._secret = redact(action.command) != action.command

    @cached_property
    def key(self) -> str:
        """The same for every respelling of the action."""
        action, place = self.action, self.place
        if action.tool != "bash":
            path = {"path": place.resolve(action.path)} if action.path else {}
            return digest(action.tool, json.dumps(action.input | path, default=str, sort_keys=True))
        calls = [call for call in self.calls[:-1] if call.program != "cd"] + self.calls[-1:]
        spelling = [*map(_spelling, calls)] if self.command.plain else (action.command, place[:2])
        return digest(spelling, bool(action.input.get("outside")), secret=self._secret)

    @cached_property
    def main(self) -> SimpleCommand | None:
        """The call that the command is about."""
        calls = [call for call in self.calls if call.words and call.program != "cd"]
        return next((call for call in reversed(calls) if not fx.only_looks(call)), None) or next(
            iter(calls), None
        )

    @cached_property
    def needs(self) -> dict[str, Dependency]:
        found = list(form_needs(self.command))
        if self.action.tool == "read_file":
            found.append(file_need(self.action.path, self.place.resolve(self.action.path)))
        for call in self.calls:
            if call.program not in self.command.functions and len(found) < MAX_NEEDS:
                found += call_needs(call, self.read)
        if self.main and not self.action.input.get("background"):
            limit, outside = _option(self.action, "timeout"), _option(self.action, "outside")
            fed = any(call.then == "|" for call in self.calls[: self.calls.index(self.main)])
            scope = (_spelling(self.main)[:-1], limit, fed, outside)
            found.append(Dependency("wait", "", "", scope, _script_name(self.main), self.main))
        needs: dict[str, Dependency] = {}
        for need in found:
            needs.setdefault(digest(need.kind, need.subject, need.scope, secret=self._secret), need)
        whole = Dependency("action", "", "", file=_script_name(self.main), call=self.main)
        return needs | {self.key: whole}

    @cached_property
    def effects(self) -> set[str]:
        action = self.action
        if action.is_edit:
            found = fx.writing(action.path)
        elif action.tool != "bash":
            looks = action.tool == "read_file" or re.search(LOOKUP, action.tool)
            return set() if looks else {fx.CHANGED, fx.UNSEEN}
        elif not self.calls or action.input.get("background"):
            return {fx.CHANGED, fx.UNSEEN}
        else:
            found = set().union(*map(fx.effects, self.every_call))
        if fx.WROTE in found:  # An edit that mentions a flag may be what adds it.
            found.update(re.findall(r"--[a-z][a-z-]{0,40}", str(action.input))[:100])
        return found

    @property
    def polls(self) -> bool:
        """Whether it waits for something to come about. A pause before a test is no such thing."""
        sleeps = len(self.calls) > 1 and any(call.program == "sleep" for call in self.calls)
        return sleeps and not (self.main and fx.is_check(self.main))

    def effects_before(self, call: SimpleCommand | None) -> set[str]:
        """What the command itself may change before it gets to `call`."""
        return set().union(*map(fx.effects, self.calls[: self.calls.index(call)] if call else ()))

    def expects_failure(self, call: SimpleCommand) -> bool:
        """Whether `call` is guarded by a test, hushed, or has another program to fall back on."""
        index = self.calls.index(call)
        guarded = any(fx.is_probe(c) and c.then == "&&" for c in self.calls[:index])
        hushed = any(sign in ("2>", "&>") and to == "/dev/null" for sign, to in call.redirects)
        pairs = pairwise(self.calls[index:])
        last, following = next((p for p in pairs if p[0].then not in ("|", "&&")), (call, call))
        # `ls old || true` asks whether it is there, while `pytest || true` still wants its run.
        other = fx.only_looks(call) or following.program not in (*HARMLESS, call.program)
        falls_back = last.then == "||" and other
        return call.optional or guarded or hushed or falls_back

    @cached_property
    def drafts(self) -> dict[str, str]:
        """The files that it writes whole, with their new text."""
        if self.action.tool == "write_file":
            return {self.place.resolve(self.action.path): str(self.action.input.get("content", ""))}
        return {
            call.place.resolve(path): call.stdin
            for call in self.calls
            if call.stdin is not None and call.words in (["cat"], ["tee", *call.operands])
            for path in fx.written(call)
            if (">>", path) not in call.redirects
        }

    def read(self, path: str) -> str | None:
        if path in self.drafts:
            return self.drafts[path]
        rewritten = any(
            path == call.place.resolve(p) for call in self.calls for p in fx.written(call)
        )
        return None if rewritten else self._read(path)


def _spelling(call: SimpleCommand) -> list[object]:
    def spell(word: str) -> object:
        if isinstance(word, Expansion):
            return [word]
        is_path = len(word) < 300 and re.fullmatch(r"(?!s/|-)[\w@.~/-]+", word)
        return call.place.resolve(word) if is_path else word

    program = [spell(word) if "/" in word else [word] for word in call.words[:1]]
    redirects = [(sign, spell(target)) for sign, target in call.redirects if ">&" not in sign]
    launch = call.argv[: len(call.argv) - len(call.words)]
    arguments = [*map(spell, call.words[1:])]
    return [call.place[:2], launch, program, arguments, call.stdin, redirects, call.then]


def _option(action: Action, name: str) -> object:
    """An input as a JSON value, fit for a key. A host in Python may have passed any object."""
    value = action.input.get(name)
    return None if value is None else json.loads(json.dumps(value, default=str))


def _script_name(call: SimpleCommand | None) -> str:
    return (call and script_of(call) or "").rpartition("/")[2]
