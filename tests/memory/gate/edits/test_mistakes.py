import pytest

from remind.config.settings import SandboxSettings
from remind.core.actions import Action, Outcome
from remind.sandbox.shell.shell import Shell

PYTHON = """\
class Cart:
    def total(self, items):
        for item in items:
            self.add(item)
        return price(items)

class Order:
    def total(self, items):
        for item in items:
            self.add(item)
        return price(items)
"""
SCRIPT = """\
export function total(items: Item[]) {
  return price(items);
}

test("adds up", () => {
  expect(total([])).toBe(0);
});
"""
WRONG = {
    "a.py": (PYTHON, "return price(items)", "return price([i for i in items if i], 'net')"),
    "a.ts": (SCRIPT, "return price(items);", "return price(items, 'net') ?? 0;"),
}


def edit(path, old, new):
    return {"tool": "edit_file", "path": path, "old": old, "new": new}


def write(path, content):
    return {"tool": "write_file", "path": path, "content": content}


def make_mistake(agent, path):
    text, old, new = WRONG[path]
    agent.write(path, text)
    agent.edit(path, old, new)
    agent.gate.mark_mistake("it hides the bug", author="user")
    agent.write(path, text)
    agent.start()
    return text, old


@pytest.mark.parametrize(
    ("path", "new", "same"),
    [
        ("a.py", 'return price([x for x in items if x],"net")  # quick', True),
        ("a.py", "return price(\n    [i for i in items if i],\n    'net',\n        )", True),
        ("a.py", "return price([i for i in items if i], 'gross')", False),
        ("a.py", "return price([i for i in items if i], 'net') + 1", False),
        ("a.py", "    return price([i for i in items if i], 'net')", False),
        ("a.ts", '/* safe */ return price(items,"net")\n    ?? 0 // done', True),
        ("a.ts", "return price(items, `net`) ?? 0;", True),
        ("a.ts", "return price(items, 'net') ?? 1;", False),
        ("a.ts", "return price(items, 'net');", False),
    ],
)
def test_a_wrong_edit_is_recognised_in_any_formatting_and_other_edits_are_not(
    agent, path, new, same
):
    text, old = make_mistake(agent, path)
    whole = text.replace(old, new, 1)
    for action in (edit(path, old, new), write(path, whole), f"cat > {path} <<'E'\n{whole}E"):
        advisory = agent.propose(action)
        assert bool(advisory and "it hides the bug" in advisory.text) == same


def test_the_same_change_to_another_definition_is_another_edit(agent):
    text, old = make_mistake(agent, "a.py")
    other = WRONG["a.py"][2].join(text.rsplit(old, 1))
    assert agent.propose(write("a.py", other)) is None
    assert agent.propose(write("a.py", text.replace(old, WRONG["a.py"][2])))


def test_a_refused_edit_is_recognised_without_a_workspace(detached):
    skip = ('test("adds up"', 'test.skip("adds up"')
    detached.gate.mark_mistake("not flaky", action=Action.of(edit("a.ts", *skip)), author="user")
    detached.start()
    assert detached.propose(write("a.ts", SCRIPT)) is None
    assert detached.propose(edit("b.ts", *skip)) is None
    assert detached.propose(
        edit("./a.ts", "test('adds up', () => {", "test.skip('adds up', () => {")
    )
    assert detached.propose(write("a.ts", SCRIPT.replace(*skip)))


def test_a_command_can_be_a_mistake(detached):
    detached.saw("rm -rf cache")
    note = detached.gate.mark_mistake(
        "it takes an hour to fill", step=detached.step, author="memory"
    )
    assert detached.propose("rm -rf ./cache/").id == note.id
    assert detached.gate.mark_mistake("no such step", step=99, author="memory") is None


@pytest.mark.parametrize(
    "revert",
    [
        lambda agent: agent.edit("m.py", "x = 2", "x = 1"),
        lambda agent: agent.run("git restore m.py"),
    ],
)
def test_an_edit_reverted_after_its_check_still_failed_is_a_mistake(agent, revert):
    check = "python -B -c 'import m; assert m.x == 3'"
    agent.write("m.py", "x = 1\n")
    agent.run("git add m.py")
    agent.run(check)
    agent.edit("m.py", "x = 1", "x = 2")
    agent.run(check)
    assert not any("mistake" in note.text for note in agent.failures())
    revert(agent)
    agent.start()
    assert agent.propose(edit("m.py", "x = 1", "x = 3")) is None
    assert "`1` → `2` was reverted" in agent.propose(edit("m.py", "x = 1", "x=2")).text


@pytest.mark.parametrize(("new", "exit_code"), [("x = 1\nprint(x)", 1), ("x = 2", 0)])
def test_reverting_debug_output_or_a_passing_edit_is_not_a_mistake(detached, new, exit_code):
    detached.edit("m.py", "x = 1", new)
    detached.saw("pytest", "", exit_code)
    detached.edit("m.py", new, "x = 1")
    assert detached.failures() == []


def test_an_edit_is_not_blamed_for_an_older_failure(agent):
    agent.write("m.py", "undefined\ntitle = 'a'\n")
    agent.run("python m.py")
    assert agent.edit("m.py", "'a'", "'b'") is None
    agent.run("python m.py")
    agent.write("m.py", "undefined\ntitle = 'a'\n")
    assert agent.propose(edit("m.py", "'a'", "'b'")) is None


def test_an_inferred_mistake_is_cleared_once_its_check_passes(detached):
    detached.edit("m.py", "x = 1", "x = 2")
    detached.saw("pytest", "1 failed", 1)
    detached.edit("m.py", "x = 2", "x = 1")
    assert detached.edit("m.py", "x = 1", "x = 2")
    detached.saw("pytest")
    assert detached.failures() == []


@pytest.mark.parametrize(
    ("commands", "meant"),
    [
        (["sed -i s/1/2/ a.py", "cat a.py", "pytest > log"], 0),
        (["ls", "python rewrite.py", "git add -A", "pytest"], 1),
    ],
)
@pytest.mark.parametrize("step", [5, None])
def test_marking_a_step_blames_the_actions_that_changed_files(detached, commands, meant, step):
    for command in commands:
        detached.gate.record(Action.bash(command), Outcome("", 0), 5)
    detached.gate.record(Action.bash("touch mine"), Outcome("", 0), 5, by_user=True)
    detached.gate.mark_mistake("no", step=step, author="user")
    assert [command for command in commands if detached.propose(command)] == [commands[meant]]


def test_the_last_edit_may_be_a_command_but_never_a_read_only_one(detached):
    detached.saw("cat a.py")
    assert detached.gate.mark_mistake("no", step=detached.step, author="user") is None
    detached.edit("b.py", "1", "2")
    detached.saw("sed -i s/1/2/ a.py")
    assert detached.gate.mark_mistake("no", author="user").text.startswith("$ sed")


@pytest.mark.parametrize("action", [{"tool": "bash", "command": "touch m"}, edit("a.py", "1", "2")])
@pytest.mark.parametrize("by_user", [True, False])
def test_a_refusal_ends_when_the_user_lets_it_run_and_it_works(detached, action, by_user):
    detached.gate.mark_mistake("not yet", action=Action.of(action), author="user")
    detached.gate.answer(detached.propose(action).id, "overridden", by_user=by_user)
    detached.saw(action)
    detached.start()
    assert bool(detached.propose(action)) != by_user


@pytest.mark.parametrize("path", ["~/.netrc", "link", "keys.txt"])
def test_a_file_that_may_be_private_is_never_copied(agent, home, path):
    (home / ".netrc").write_text("login bob madeupsesame\n")
    (agent.root / "link").symlink_to(home / ".netrc")
    agent.write("keys.txt", "madeupsesame\n")
    agent.gate.workspace.shell = Shell(agent.root, home, SandboxSettings(hidden=("keys.txt",)))
    agent.propose(write(path, "x\n"))
    agent.gate.mark_mistake("no", action=Action.of(write(path, "x\n")), author="user")
    agent.gate.workspace.shell.close()
    stored = b"".join(file.read_bytes() for file in home.glob("store.db*"))
    assert b"was a mistake" in stored
    assert b"madeup" not in stored


def test_a_wrong_edit_is_recognised_in_a_large_file(agent):
    text = "".join(
        f'def f{n}(a):\n    """\n    Add.\n    """\n    return a + {n}\n\n' for n in range(9999)
    )
    agent.write("a.py", text)
    agent.gate.mark_mistake("no", action=Action.of(edit("a.py", "a + 777\n", "0\n")), author="user")
    assert agent.propose(write("a.py", text.replace("a + 777\n", "0  # for now\n")))
    assert agent.propose(edit("a.py", "a + 777\n", "1\n")) is None
