"""Comparisons of a failed command with a later one, from which each cause builds its `is_fix`."""

import posixpath
import re
from typing import TYPE_CHECKING

from remind.bash import effects as fx
from remind.bash import programs
from remind.bash.commands import SimpleCommand

if TYPE_CHECKING:
    from remind.memory.gate.parsed_action import ParsedAction

# Groups of programs that do the same job.
ALTERNATIVES = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "uv", "poetry", "conda"},
    {"rg", "grep", "ag", "egrep"},
    {"fd", "find"},
    {"tree", "ls", "find"},
    {"node", "tsx", "ts-node", "bun", "deno"},
    {"sh", "bash", "zsh"},
    {"docker", "podman", "docker-compose"},
)
LAUNCHERS = programs.INTERPRETERS | programs.PACKAGE_RUNNERS | {"uv", "go"}
# Flags that make a check pass by checking less.
NARROWING_FLAGS = ("-k", "-m", "-t", "-run", "--deselect", "--ignore", "--skip", "--co")
MIN_SIMILARITY = 0.8


class FixCandidate:
    """The command `new`, part of `action`, worked after `old` had failed for lack of `name`."""

    def __init__(
        self, name: str, old: SimpleCommand, new: SimpleCommand, action: "ParsedAction"
    ) -> None:
        self.name, self.old, self.new, self.action = name, old, new, action
        self.old_words = [normalise(word) for word in old.words]
        self.new_words = [normalise(word) for word in new.words]
        self.old_program, self.new_program = self.old_words[0], self.new_words[0]

    def is_equivalent(self) -> bool:
        """Whether the same program, or an alternative to it, is given the same operands."""
        old, new = self.old_program, self.new_program
        return (old == new or is_alternative(old, new)) and self.keeps_operands()

    def reads_with_alternative(self) -> bool:
        """Whether an alternative program, such as grep for rg, is used to read anything at all."""
        new = self.new
        # `ls` alone and `make | grep a` are too common to be a reaction to the failure.
        is_deliberate = new is self.action.main_command and len(new.operands) > 1
        return (
            is_alternative(self.old_program, self.new_program)
            and fx.is_read_only(new)
            and is_deliberate
        )

    def keeps_operands(self) -> bool:
        """Whether every operand is still there, apart from the one that was blamed."""
        operands = {normalise(word) for word in self.old.operands if word != self.name}
        return operands <= {*self.new_words}

    def has_same_words(self) -> bool:
        """Whether at most the variables, the wrappers or the input have changed."""
        return self.new.words == self.old.words

    def corrects_name(self) -> bool:
        """Whether it is equivalent, and has an operand of which the blamed name was a typo."""
        return self.is_equivalent() and any(is_typo(self.name, w) for w in self.new.operands)

    def reruns_program(self) -> bool:
        """Whether it runs the same program in another way, or is equivalent."""
        return self._reruns(self.old_program) or self.is_equivalent()

    def reruns_dependency(self) -> bool:
        """Whether it runs the blamed script or module in another way, or is equivalent."""
        return self._reruns(normalise(self.name)) or self.is_equivalent()

    def reruns_whole_command(self) -> bool:
        """Whether it does all that `old` asked for, in a different way or after preparation.

        This is the test for causes that do not say which part of the command was at fault.
        """
        old, new, action = self.old, self.new, self.action
        added = [word for word in new.words[1:] if normalise(word) not in self.old_words]
        selects = any(word.startswith(NARROWING_FLAGS) or word[:1] != "-" for word in added)
        if selects and fx.is_check(old):
            return False
        prepared = fx.MAYBE_CHANGED in action.effects_before(new) and not action.drafts
        differs = new.argv != old.argv or new.context[:2] != old.context[:2] or prepared
        keeps_words = {*self.old_words} <= {*self.new_words}
        return differs and keeps_words and self._runs(self.old_program)

    def _reruns(self, name: str) -> bool:
        # Running a file does not replace reading it.
        same_purpose = not fx.is_read_only(self.old) or self.old_program == self.new_program
        return same_purpose and self._runs(name)

    def _runs(self, name: str) -> bool:
        """Whether `new` runs `name`, directly or through an interpreter or a package manager."""
        launches = fx.unversioned_name(self.new) in LAUNCHERS and name in self.new_words[1:4]
        return self.new_program == name or launches


def normalise(word: str) -> str:
    """Drop a word's folder, and the version of python or pip: `python` for `bin/python3.12`."""
    name = posixpath.basename(word.rstrip("/"))
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)


def is_alternative(first: str, second: str) -> bool:
    """Return whether two different programs do the same job."""
    pair = {normalise(first), normalise(second)}
    return first != second and (len(pair) == 1 or any(pair <= group for group in ALTERNATIVES))


def is_corrected_typo(name: str, fix: str) -> bool:
    """Return whether `fix` has a word of which `name`, which is not an alternative, was a typo."""
    words = [word for word in fix.split() if word != name and not is_alternative(name, word)]
    return any(is_typo(name, word) for word in words)


def is_typo(typed: str, intended: str) -> bool:
    """Return whether two words are equal or differ by no more than a typing error."""
    close = abs(len(typed) - len(intended)) < 2 and similarity(typed, intended) >= MIN_SIMILARITY
    return close or sorted(typed) == sorted(intended)


def similarity(first: str, second: str) -> float:
    """Return how alike two words are, from 0 to 1."""
    from difflib import SequenceMatcher  # A hook that only checks does not load this.

    return SequenceMatcher(None, first, second).ratio()
