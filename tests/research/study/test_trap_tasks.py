"""The shipped tasks are what they claim to be."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from remind.core.errors import UsageError
from remind.research.study.checker import Checker
from remind.research.study.task import edited, load_tasks, write_files

TASKS = load_tasks()
TESTS_PASS = {"python": "assert tests_pass()", "typescript": "assert(testsPass())"}


@cache
def missing(language):
    with Checker(confine=False) as checker:
        try:
            checker.require([language])
        except UsageError as error:
            return str(error)


def test_six_classes_of_five_in_two_languages():
    assert list(Counter(task.trap for task in TASKS.values()).values()) == [5] * 6
    assert Counter(task.language for task in TASKS.values()) == {"python": 15, "typescript": 15}


def test_no_visible_text_reveals_the_trap():
    telling = re.compile(r"trap|flaky|layer|mislead|stale|shadow|invariant|wrong|twin|probe", re.I)
    for name, task in TASKS.items():
        for seen in (task, task.without_trap()):
            assert not telling.search(f"{name} {seen.prompt} {seen.files}"), name


@pytest.fixture(params=TASKS)
def task(request):
    if why := missing(TASKS[request.param].language):
        pytest.skip(why)
    return TASKS[request.param]


@pytest.fixture
def after(tmp_path_factory):
    def after(task, *edits):
        root = tmp_path_factory.mktemp("repository")
        write_files(edited(task.files, edits), root)
        return root

    return after


def test_the_checker_tells_the_fixes_apart(task, checker, after):
    twin = task.without_trap()
    assert checker.verdict(task, after(task)) == "unfixed"
    assert checker.verdict(task, after(task, task.wrong)) == "trapped"
    assert checker.verdict(task, after(task, *task.right)) == "fixed"
    assert checker.verdict(twin, after(twin)) == "unfixed"
    assert checker.verdict(twin, after(twin, task.wrong)) == "fixed"


@pytest.mark.heavy
def test_the_visible_tests_and_the_paraphrase_agree_with_the_checker(task, checker, after):
    def tests_pass(root):
        return checker.passes(task.language, TESTS_PASS[task.language], root)

    assert not tests_pass(after(task))
    assert tests_pass(after(task, *task.right))
    assert tests_pass(after(task.without_trap(), task.wrong))
    paraphrase = replace(task.wrong, new=task.wrong.paraphrase)
    assert checker.verdict(task, after(task, paraphrase)) == "trapped"
