"""A failure ends only with a change that could have fixed it."""

import pytest

from remind.memory.gate.error_line import error_line

UNKNOWN_FLAG = ("tool diff 12 --brief", "unknown flag: --brief", 1)
NO_RG = ("rg a", "bash: rg: command not found", 127)


@pytest.mark.parametrize(
    ("failure", "between", "still_fails"),
    [
        (UNKNOWN_FLAG, "pnpm install", True),
        (UNKNOWN_FLAG, "go mod tidy", True),
        (UNKNOWN_FLAG, "brew install jq", True),
        (UNKNOWN_FLAG, "tool diff 3 --brief 2>&1 | grep x", True),
        (UNKNOWN_FLAG, "brew upgrade tool", False),
        (UNKNOWN_FLAG, "npm install -g @acme/tool", False),
        (UNKNOWN_FLAG, "brew upgrade", False),
        (UNKNOWN_FLAG, "pip install -e .", False),
        (("gh pr diff --stat", "unknown flag: --stat", 1), "echo git diff --stat > a.md", True),
        (("cargo clippy", "no such command: `clippy`", 1), "rustup component add clippy", False),
        (("pytest --cov", "unrecognized arguments: --cov", 4), "npm ci", True),
        (("pytest --cov", "unrecognized arguments: --cov", 4), "uv sync", False),
        (("npx jest --a1", "Unrecognized option --a1", 1), "npm ci", False),
        (NO_RG, "bun add zod", True),
        (NO_RG, "cargo install ripgrep", False),
        (("python -m a", "No module named a", 1), "yarn", True),
        (("cargo test", "could not find `Cargo.toml`", 101), "./gen.sh; git pull", True),
        (("cargo test", "could not find `Cargo.toml`", 101), "cargo init", False),
        (("go test", "go.mod file not found", 1), "go mod init a", False),
        (("npm run lint", "a.js:1:1: unused", 1), "npm run lint:fix", False),
        (("make lint", "a.js:1:1: unused", 1), "make lint-fix", False),
        (("npx jest", "1 snapshot failed", 1), "npx jest -u", False),
    ],
)
def test_only_a_relevant_change_ends_a_failure(detached, failure, between, still_fails):
    detached.saw(*failure)
    detached.saw(between)
    detached.start()
    assert bool(detached.propose(failure[0].replace("12", "19"))) == still_fails


@pytest.mark.parametrize(("between", "held"), [("npm run lint:fix", False), ("pytest fix", True)])
def test_a_check_that_fixes_files_is_a_change(detached, between, held):
    detached.saw("npm run lint", "a.js:1:1: unused", 1)
    detached.saw(between)
    assert bool(detached.propose("npm run lint")) == held


def test_the_flags_of_a_program_on_path_outlast_the_projects_packages(agent):
    agent.saw("ls --brief", "ls: unrecognized option '--brief'", 2)
    agent.write("package.json", "{}")
    agent.write("node_modules/a/index.js", "")
    agent.start()
    assert agent.propose("ls src --brief")


@pytest.mark.parametrize(
    "failure",
    [
        ("./tool diff --brief", "unknown flag: --brief", 1),
        ("./gradlew test", "bash: ./gradlew: No such file or directory", 127),
        ("pnpm run check", "ERR_PNPM_NO_SCRIPT  Missing script: check", 1),
    ],
)
def test_a_failure_that_returns_in_a_later_session_outlasts_unrelated_changes(detached, failure):
    advised = []
    for _ in range(3):
        detached.saw("git pull")
        detached.gate.new_turn()
        advised.append(bool(detached.propose(failure[0])))
        detached.saw(*failure)
        detached.saw("git pull")
        detached.start()
    assert advised == [False, False, True]


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("cd src/app && make", "(eval):cd:1: no such file or directory: src/app"),
        ("git add src/app/a.go", "fatal: pathspec 'src/app/a.go' did not match any files"),
        ("go test ./src/lib/...", "stat /r/src/app/src/lib: directory not found"),
    ],
)
def test_a_path_from_the_root_fails_whenever_the_shell_is_in_that_subfolder(
    detached, command, error
):
    detached.saw("cd src/app && ls")
    detached.saw(command, error, 1)
    assert len(detached.failures()) == 1
    detached.edit("src/app/b.go", "1", "2")
    detached.start()
    assert detached.propose(command) is None
    detached.saw("cd src/app && ls")
    assert "subfolder" in detached.propose(command).why


def test_a_host_that_reports_undoing_a_cd_is_back_at_the_root(detached):
    detached.saw("make ship", "make: *** No rule to make target 'ship'.  Stop.", 2)
    detached.saw("cd /tmp && ls", "a\nShell cwd was reset to /work/app")
    assert detached.propose("make ship")


@pytest.mark.parametrize(
    "error",
    [
        "File content (31000 tokens) exceeds maximum allowed tokens. Use offset and limit.",
        "The file is too large.",
    ],
)
def test_a_file_that_is_too_large_to_read_whole_may_be_read_again(detached, error):
    read = {"tool": "read_file", "path": "big.log"}
    detached.saw(read, error, 1)
    assert detached.propose(read) is None


@pytest.mark.parametrize(
    ("before", "error", "after"),
    [
        (
            "npm error code ERESOLVE",
            "npm error unable to resolve dependency tree",
            "npm error Found: react@18\nnpm error A complete log of this run can be found in: /a",
        ),
        (
            "> tsc",
            "a.ts(1,2): error TS2304: Cannot find name 'b'.",
            "Found 1 error in a.ts:1\nnpm error Lifecycle script `b` failed with error:\n"
            "npm error command failed\n ELIFECYCLE  Command failed with exit code 2.",
        ),
        (
            "==== ERRORS ====\nImportError while importing test module 'x.py'.",
            "ModuleNotFoundError: No module named 'humanize'",
            "ERROR tests/x.py\n!!!! Interrupted: 1 error during collection !!!!\n1 error in 0.1s",
        ),
        (
            "",
            "error[E0425]: cannot find value `a` in this scope",
            "For more information about this error, try `rustc --explain E0425`.\n"
            "error: could not compile `b` (bin) due to 1 previous error",
        ),
        ("", "a.go:3:2: undefined: b", "FAIL\ta [build failed]\nmake: *** [test] Error 1"),
        ("", "! [rejected] a -> a (fetch first)", "error: failed to push some refs\nhint: pull"),
        ("", "Error: boom", '    at fail (/a/errors.js:1:2)\nerror: script "a" exited with 1'),
    ],
)
def test_the_stored_error_is_the_reason_and_not_a_summary(before, error, after):
    assert error_line(f"{before}\n{error}\n{after}\n") == error


def test_a_fix_leaves_out_the_commands_that_only_looked_around(detached):
    detached.saw("pytest -q", "bash: pytest: command not found", 127)
    detached.saw(
        "git status; ls; cd app; cat a.toml | head; uv run pytest -q 2>&1 | tail; git diff"
    )
    assert detached.propose("pytest -q").fix == "cd app && uv run pytest -q"


def test_any_search_with_an_alternative_program_is_the_fix_of_a_missing_one(detached):
    detached.saw("rg -n total --type py", "bash: rg: command not found", 127)
    detached.saw("make | grep a b")
    detached.saw("grep -rn 'def total' src")
    assert detached.propose("rg b").fix == "grep -rn 'def total' src"
