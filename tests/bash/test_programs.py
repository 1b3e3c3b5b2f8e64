from collections import Counter

import pytest

from remind.bash import effects, programs
from remind.bash.commands import ParsedCommand, ShellContext
from remind.bash.read_only import Invocation
from remind.bash.read_only_forms import ReadOnlyForm
from remind.bash.strict_parser import parse_strict
from remind.bash.traits import Program


def effects_of(text):
    (command,) = ParsedCommand(text, ShellContext()).commands
    return effects.effects_of(command)


def approval_proves_read_only(text):
    (words,) = parse_strict(text, "/home").commands
    return Invocation.of(words).only_reads


def test_each_program_has_one_row():
    counts = Counter(name for names in programs.PROGRAM_GROUPS for name in names.split(", "))
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize(
    "text",
    [
        *("git branch", "git -C src branch -a", "git remote -v", "git stash list", "git tag -l"),
        *("git config user.name", "git worktree list", "git for-each-ref", "sha256sum f", "ls"),
    ],
)
def test_approval_the_gate_and_the_hooks_agree_that_a_command_only_reads(text):
    assert approval_proves_read_only(text)
    assert effects_of(text) == set()
    assert effects.is_read_only_command(text)


@pytest.mark.parametrize(
    "text",
    [
        *("git branch new", "git branch -D old", "git remote add o x", "git stash", "git tag v1"),
        *("git config user.name x", "git worktree add x", "sed -i s/a/b/ f", "find . -delete"),
    ],
)
def test_approval_the_gate_and_the_hooks_agree_that_a_command_may_write(text):
    assert not approval_proves_read_only(text)
    assert effects.MAYBE_CHANGED in effects_of(text)
    assert not effects.is_read_only_command(text)


@pytest.mark.parametrize("text", ["awk -f script f", "make --help", "timeout 5 ls", "./cat f"])
def test_a_guess_that_a_command_only_reads_does_not_reach_approval(text):
    assert effects.is_read_only_command(text)
    assert not approval_proves_read_only(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cd src && git branch | head -3 2>/dev/null", True),
        ("cat $(git ls-files)", True),
        ("ls > f", False),
        ("ls; touch f", False),
        ("echo $(touch f)", False),
        ("pytest -q", False),
        ("ls 'unclosed", False),
        ("", False),
    ],
)
def test_a_command_line_is_read_only_if_every_part_is(text, expected):
    assert effects.is_read_only_command(text) is expected


def test_one_new_row_serves_approval_and_the_gate(monkeypatch):
    monkeypatch.setitem(programs.PROGRAMS, "peek", Program(read_only=ReadOnlyForm("--save")))
    assert approval_proves_read_only("peek f") and not effects_of("peek f")
    assert not approval_proves_read_only("peek --save f") and effects_of("peek --save f")
