"""Choose how much of a command "always allow" should cover."""

import re
from collections.abc import Sequence
from os.path import basename

from remind.bash import programs
from remind.bash.traits import Trait

MAX_PREFIX_WORDS = 8
MAX_MODULE_WORDS = 3  # After `python -m`.


def suggest_prefix(words: Sequence[str]) -> list[str]:
    """Return the leading words that say what a command does, or none if no prefix is safe."""
    start = 0  # The position of the program being examined, which a runner may precede.
    for end in range(1, min(len(words), MAX_PREFIX_WORDS) + 1):
        name = " ".join([basename(words[start]), *words[start + 1 : end]])
        program = programs.lookup(name)
        if words[end - 1].startswith("-") or program.has(Trait.NO_PREFIX, Trait.WRAPPER):
            return []
        is_interpreter = programs.lookup(name.rstrip("0123456789.")).has(Trait.INTERPRETER)
        if is_interpreter and words[end : end + 1] == ["-m"]:
            module = suggest_prefix(words[end + 1 :][:MAX_MODULE_WORDS])
            return [*words[: end + 1], *module] if module else []
        if is_interpreter or program.has(Trait.RUNNER, Trait.RUNS_ARGUMENT):
            start = end
        elif not _expects_subcommand(name):
            return list(words[:end])
    return []


def _expects_subcommand(name: str) -> bool:
    """Return whether the word after `name`, such as `git` or `gh pr`, says what it will do."""
    if programs.lookup(name).has(Trait.SUBCOMMANDS, Trait.NESTED_SUBCOMMANDS):
        return True
    program, _, subcommand = name.partition(" ")
    has_two_levels = programs.lookup(program).has(Trait.NESTED_SUBCOMMANDS)
    return has_two_levels and bool(re.fullmatch(r"[\w-]+", subcommand))
