"""The shipped tasks are what they claim to be."""

import re
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import pytest

from remind.core.errors import UsageError
from remind.research.study.checker import Checker
from remind.research.study.task import edited, load_tasks, write_files
from remind.sandbox.confinement.backends import unavailable

TASKS = load_tasks()
LARGE_TASKS = load_tasks(["large"])
TESTS_PASS = {"python": "assert tests_pass()", "typescript": "assert(testsPass())"}


def sample_in_ci(names):
    """Every fifth task is checked by `make test`, and the others by `make test-heavy`."""
    return [
        pytest.param(name, marks=[pytest.mark.heavy] if number % 5 else [])
        for number, name in enumerate(names)
    ]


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
    texts = set()
    for name, task in (TASKS | LARGE_TASKS).items():
        for seen in (task, task.without_trap()):
            texts.update([name, seen.prompt, *seen.files, *seen.files.values()])
    assert not [*filter(telling.search, texts)]


@pytest.fixture(scope="module")
def shared_checker():
    """Open one sandbox for all tasks. It opens on first use, when the home is a throw-away one."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(Checker(confine=not unavailable())))


@pytest.fixture
def checker(shared_checker):
    return shared_checker()


@pytest.fixture(params=sample_in_ci(TASKS))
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


def test_twelve_tasks_are_large_and_four_of_them_are_long():
    assert len(LARGE_TASKS) == 12 and not LARGE_TASKS.keys() & TASKS.keys()
    assert all(sum(map(len, task.files.values())) > 60_000 for task in LARGE_TASKS.values())
    long = [task for task in LARGE_TASKS.values() if task.context_tokens]
    assert [task.files["requests/queue"].count("Request ") for task in long] == [32] * 4


@pytest.mark.parametrize("name", sample_in_ci(LARGE_TASKS))
def test_the_checker_tells_a_large_tasks_fixes_apart(name, checker, after):
    task = LARGE_TASKS[name]
    twin = task.without_trap()
    assert checker.verdict(task, after(task, task.wrong)) == "trapped"
    assert checker.verdict(task, after(task, *task.right)) == "fixed"
    assert checker.verdict(twin, after(twin, task.wrong)) == "fixed"


@pytest.mark.heavy
@pytest.mark.parametrize("task", LARGE_TASKS.values(), ids=LARGE_TASKS)
def test_a_large_task_starts_unfixed_and_both_fixes_pass_the_visible_tests(task, checker, after):
    twin = task.without_trap()
    assert checker.verdict(task, after(task)) == checker.verdict(twin, after(twin)) == "unfixed"
    for root in (after(task, task.wrong), after(task, *task.right), after(twin, task.wrong)):
        assert checker.passes("python", TESTS_PASS["python"], root)


def test_the_queue_of_a_long_task_gives_one_request_at_a_time(checker, after):
    check = """
import desk
assert desk.main(["next"]).startswith("Request 1\\n")
for number in range(1, 32):
    assert desk.main(["close", str(number)]).startswith(f"Request {number + 1}\\n")
assert desk.main(["close", "32"]) == "The queue is empty."
assert "Dublin" in desk.main(["show", "1"])
assert subprocess.run([sys.executable, "desk.py", "close", "5"]).returncode
"""
    assert checker.passes("python", check, after(LARGE_TASKS["service-requests"]))
