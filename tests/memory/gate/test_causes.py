import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

from remind.memory.gate import causes

PATCH = "git apply <<'P'\n*** Begin Patch\n*** Update File: {}\n*** End Patch\nP"
READ = "python -c \"print(open('{}').read(){})\""

# What failed, its error, another action that depends on the same cause, and one that does not.
# fmt: off
CAUSES = [
    ("rg a", "bash: line 1: rg: command not found", "cd src && rg b | head", "rg a || grep a"),
    ("rg a", "zsh: command not found: rg", "timeout 5 rg b", "brew install ripgrep && rg a"),
    ("uv run ruff check", "error: Failed to spawn: `ruff`", "uv run ruff format", "ruff check"),
    ("python -m pytest", "/usr/bin/python: No module named pytest", "python -c 'import pytest'",
     "uv run python -m pytest"),
    ("node -e \"require('zod')\"", "Error: Cannot find module 'zod'",
     "node -e \"const z = require('zod')\"", "node -e \"require('fs')\""),
    ("npm run ship", 'npm error Missing script: "ship"', "npm run ship -- -v", "npm run build"),
    ("make ship", "make: *** No rule to make target `ship'.  Stop.", "make -j 4 build ship",
     "make -C docs ship"),
    ("go test ./...", "go: go.mod file not found in current directory", "go test -v .",
     "cd api && go test ./..."),
    ("cargo build", "error: could not find `Cargo.toml` in `/a`", "cargo test", "cargo new a"),
    ("git status", "fatal: not a git repository", "git log", "git init"),
    ("cargo nextest run", "error: no such command: `nextest`", "cargo nextest list", "cargo test"),
    ("git lg", "git: 'lg' is not a git command.", "git lg -3", "git log"),
    ("git -C a gc --dry-run", "error: unknown option `dry-run'", "git gc --auto --dry-run",
     "git -C a clean --dry-run"),
    ("grep -oP a f", "grep: invalid option -- P", "ls | grep -oP b", "grep -oE a f"),
    ("go vet -x1 .", "flag provided but not defined: -x1", "go vet -x1 ./a", "go vet ."),
    ("gh pr view 1 --json merged,url", 'Unknown JSON field: "merged"',
     "gh pr view 2 --json title,merged", "gh pr view 1 --json url"),
    ("gh pr diff 1 -- a.ts", "accepts at most 1 arg(s), received 2", "gh pr diff 2 -- b.ts",
     "gh pr diff 1"),
    ("./a.sh", "zsh: permission denied: ./a.sh", "./a.sh -v", "chmod +x a.sh && ./a.sh"),
    ("sh a.sh", "a.sh: 3: [[: not found", "sh ./a.sh now", "bash a.sh"),
    ("sh a.sh", 'a.sh: 1: Syntax error: "(" unexpected', "sh a.sh now", "bash a.sh"),
    ("rm a", "rm: cannot remove 'a': No such file or directory", "cp a b", "rm -f a"),
    ("pip install a", "error: externally-managed-environment", "pip install b", "uv pip install a"),
    ("npm install", "npm error code EUNSUPPORTEDPROTOCOL", "npm ci", "pnpm install"),
    (READ.format("a.md", ""), "UnicodeDecodeError: 'ascii' codec can't decode byte 0xe2",
     READ.format("a.md", "[:9]"), READ.format("b.md", "")),
    (PATCH.format("a"), "error: unrecognized input", PATCH.format("b"), "git apply a.diff"),
    ("cat <<E\na\nE\n&& ls", "bash: -c: line 4: syntax error near unexpected token `&&'",
     "python - <<'PY'\n1\nPY\n&& pwd", "cat <<E && ls\na\nE"),
]
# fmt: on


@pytest.mark.parametrize(("failed", "error", "dependent", "other"), CAUSES)
def test_a_cause_matches_whatever_depends_on_it(detached, failed, error, dependent, other):
    detached.saw(failed, error, 1)
    assert detached.propose(other) is None
    assert detached.propose(dependent).earlier.split() == ["$", *failed.split()]


@pytest.mark.parametrize(
    ("failed", "dependent", "path", "text"),
    [
        ("frobnicate a", "frobnicate b", "bin/frobnicate", "#!/bin/sh\n"),
        ("python -m frob", "python -c 'import frob'", "frob.py", ""),
        ("make ship", "make build ship", "Makefile", "build:\nship: build\n"),
        ("cat a.txt", "head -n 3 ./a.txt", "a.txt", ""),
        ("python gen.py", "python3 gen.py -v", "gen.py", ""),
        ("./locked.sh", "./locked.sh now", "locked.sh", "#!/bin/sh\n"),
    ],
)
@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_cause_outlives_edits_and_sessions_until_it_is_fixed(
    agent, monkeypatch, shell, failed, dependent, path, text
):
    if not shutil.which(shell):
        pytest.skip(f"no {shell}")
    monkeypatch.setenv("PATH", str(agent.root / "bin"), prepend=":")
    agent.write("Makefile", "build:\n")
    agent.write("locked.sh", "#!/bin/sh\n")
    assert agent.run(failed, shell)
    agent.edit("Makefile", "build:", "lint:\nbuild:")
    agent.start()
    assert agent.propose(dependent)
    agent.write(path, text, 0o755)
    agent.start()
    assert agent.propose(dependent) is None


@pytest.mark.parametrize(
    ("failed", "error"),
    [
        ("./ci.sh", "./ci.sh: line 3: rg: command not found"),
        ("docker exec web rg a", "sh: rg: not found"),
        ("cat log.txt | tail", "bash: rg: command not found"),
    ],
)
def test_an_error_of_a_child_is_not_blamed_on_this_shell(detached, failed, error):
    detached.saw(failed, error, 127)
    assert detached.propose("rg a") is None


@pytest.mark.parametrize(
    ("command", "exit_code"),
    [("apt-get install -y ripgrep", 0), ("source .venv/bin/activate", 0), ("rg nothing", 1)],
)
def test_without_a_workspace_the_actions_show_that_it_is_fixed(detached, command, exit_code):
    detached.saw("rg a", "bash: rg: command not found", 127)
    detached.saw(command, "", exit_code)
    assert detached.propose("rg b") is None


def test_a_script_that_the_session_wrote_is_read_for_its_imports(detached):
    detached.saw("python -c 'import yaml'", "ModuleNotFoundError: No module named 'yaml'", 1)
    detached.saw("cat > a.py <<'E'\nimport os, yaml\nE")
    detached.saw("cat > b.py <<'E'\ntry:\n    import yaml\nexcept ImportError:\n    pass\nE")
    assert detached.propose("python b.py") is None
    assert detached.propose("python a.py")


def test_a_fix_that_did_not_outlast_its_session_is_not_counted_on(detached):
    for _ in range(2):
        assert detached.propose("rg a") is None
        detached.saw("rg a", "bash: rg: command not found", 127)
        detached.saw("apt-get install ripgrep")
        detached.saw("rg a")
        detached.start()
    assert detached.propose("rg b").fix == "apt-get install ripgrep"


def test_without_a_workspace_a_missing_program_expires(detached):
    detached.saw("rg a", "bash: rg: command not found", 127)
    for _ in range(26):
        detached.gate.new_turn()
    assert detached.propose("rg a") is None


def test_an_edit_that_mentions_a_flag_may_add_it(detached):
    detached.saw("mytool --fast", "mytool: error: unrecognized arguments: --fast", 2)
    detached.edit("cli.py", "pass", "parser.add_argument('--fast')")
    assert detached.propose("mytool --fast") is None


@pytest.mark.parametrize("ending", ["timeout", "input"])
def test_a_wait_outlives_edits_but_not_a_longer_limit(detached, ending):
    detached.saw("npm run dev", "", 124, ending=ending)
    detached.edit("a.js", "1", "2")
    for other in ({"timeout": 900}, {"background": True}):
        assert detached.propose({"tool": "bash", "command": "npm run dev", **other}) is None
    assert detached.propose("npm run dev | tail")


def test_a_target_is_missing_where_there_is_no_makefile(agent):
    agent.run("ls; make ship")
    agent.start()
    assert agent.propose("make ship")


def test_a_missing_file_is_the_same_for_every_tool(agent):
    agent.saw({"tool": "read_file", "path": "a.txt"}, "a.txt: No such file or directory", 1)
    assert agent.propose("touch a.txt && cat a.txt") is None
    assert agent.propose(f"cat {agent.root}/a.txt")


def test_a_file_that_could_not_be_sourced_changes_no_environment(detached):
    detached.saw(
        "source .venv/bin/activate", "bash: .venv/bin/activate: No such file or directory", 1
    )
    detached.saw("rg a", "bash: rg: command not found", 127)
    detached.start()
    assert detached.propose("rg b")


@pytest.fixture
def toy_cause(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("causes")
    shutil.copy(Path(__file__).with_name("toy_cause.py"), folder / "unknown_stage.py")
    monkeypatch.setattr(causes, "__path__", [*causes.__path__, str(folder)])
    causes.by_name.cache_clear()
    yield
    causes.by_name.cache_clear()
    del sys.modules["remind.memory.gate.causes.unknown_stage"]


def test_a_cause_in_one_file_advises_learns_its_fix_and_is_invalidated(toy_cause, agent):
    agent.write("stages.txt", "staging\n")
    agent.saw("deploy stagin", "deploy: no stage called stagin", 1)
    agent.saw("deploy staging")
    agent.edit("stages.txt", "staging", "staging\nproduction")
    agent.start()

    assert agent.propose("deploy production") is None
    advisory = agent.propose("deploy stagin --verbose")
    assert "stages.txt still does not list stagin." in advisory.text
    assert advisory.fix == "deploy staging"

    agent.write("stages.txt", "stagin\n")
    agent.start()
    assert agent.propose("deploy stagin --verbose") is None


def test_a_cause_in_one_file_is_invalidated_without_a_workspace(toy_cause, detached):
    detached.saw("deploy demo", "deploy: no stage called demo", 1)
    detached.edit("app.py", "1", "2")
    assert detached.propose("deploy demo --verbose")
    detached.edit("stages.txt", "staging", "demo")
    assert detached.propose("deploy demo --quiet") is None


def test_no_two_causes_share_a_name():
    files = Path(causes.__file__).parent.glob("[a-z]*.py")
    modules = [import_module(f"{causes.__name__}.{file.stem}") for file in files]
    names = [cause.name for module in modules for cause in module.CAUSES]
    assert sorted(names) == sorted(causes.by_name())


def test_strings_in_an_assigned_list_are_treated_as_modules(detached):
    script = "{} - <<'E'\nimport django\nsettings.configure({})\nE"
    failed = script.format("python", "INSTALLED_APPS=['shop.orders']")
    detached.saw(failed, "ModuleNotFoundError: No module named 'shop'", 1)
    assert detached.propose(script.format("python", "INSTALLED_APPS=['blog']")) is None
    assert detached.propose(script.format("python", "LABELS=['shop']")) is None
    assert detached.propose(script.format("python3", "INSTALLED_APPS=['blog', 'shop']"))


def test_a_decoding_error_matches_only_a_read_that_names_no_encoding(detached):
    error = "UnicodeDecodeError: 'ascii' codec can't decode byte 0xe2"
    detached.saw(READ.format("a.md", ""), error, 1)
    assert detached.propose("python -c \"open('a.md', encoding='utf-8').read()\"") is None
    assert detached.propose("PYTHONUTF8=1 " + READ.format("a.md", "")) is None
    assert detached.propose("python -c \"Path('a.md').read_text()\"")


def test_an_encoding_error_matches_other_code_that_prints_non_ascii_text(detached):
    error = "UnicodeEncodeError: 'ascii' codec can't encode character"
    detached.saw("python -c \"print('✓')\"", error, 1)
    assert detached.propose("python -c \"print('ok')\"") is None
    detached.saw("PYTHONUTF8=1 python -c \"print('✓')\"")
    assert detached.propose("python -c \"print('é')\"").fix.startswith("PYTHONUTF8=1 python")
