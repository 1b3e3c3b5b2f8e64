import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from remind.sandbox.shell.execution import MAX_COMMAND


@pytest.fixture
def shell(open_shell):
    return open_shell()


def test_state_survives_a_shell_restart(either_shell, repo):
    shell = either_shell
    shell("mkdir a; cd a; x=$'1\\n2'; declare -a y=(p 'q r'); export z=3; unset HOME; umask 027")
    shell("shopt -s extglob\nf() { case $1 in +(f)) echo f;; esac; }; alias g='echo g'")
    for command, code in [
        ("exit 3", 3),
        ("exec sh -c 'exit 4'", 4),
        ("set -e; false; echo never", 1),
        ("kill -9 $$", 137),
        ("kill 0; sleep 600", 143),
        ("exec >/dev/null 2>&1 </dev/null", 0),
        ("set -xv; PS4=x; stty raw echo opost", 0),
        ("set -o posix -f", 0),
        ("break", 0),
        ("continue", 0),
        ("read() { :; }; printf() { :; }; eval() { :; }; set() { :; }", 0),
    ]:
        outcome = shell(command)
        assert outcome.exit_code == code, command
        after = shell('echo "$x" "${y[1]}" $(printenv z) ${HOME-none} $(umask); f ff; g')
        assert after.output == "1\n2 q r 3 none 0027\nf\ng\n", command
        assert after.cwd == str(repo / "a")


def test_what_a_command_did_before_it_exited_is_kept(shell, repo):
    assert shell("mkdir a; cd a; x=1; exit 7").exit_code == 7
    assert (shell("echo $x").output, shell.cwd) == ("1\n", repo / "a")


def test_commands_behave_as_under_bash_c(shell):
    for command in [
        'echo "a!b" \'\t\' é 修复 "$0" $#',
        "cat <<'E'\n$x\n\ttab\nE\necho after",
        "cat <<E | tr a b\naaa\nE",
        "cat <<E | cat\nunfinished",
        "echo one\nmissing-program",
        "echo a | cat # comment",
        "echo 'a|b' \\",
        "echo x; cat & wait",
        "trap 'echo bye' EXIT; echo hi; false",
        "yes | head -1",
        "echo to-error >/dev/stderr",
        "return",
        "",
        "# nothing",
        f"echo {'x' * 100_000} | wc -c",
        ":\n" * 10_000 + "echo end",
    ]:
        plain = subprocess.run(
            ["bash", "--norc", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        outcome = shell(command)
        assert (outcome.output, outcome.exit_code) == (plain.stdout, plain.returncode), command[:80]


def test_a_syntax_error_is_only_an_error(shell):
    shell("x=kept")
    for command in ("echo 'open", "true | true &&", "if true; then", "fi", "echo $("):
        outcome = shell(command)
        assert outcome.exit_code and "line" in outcome.output, command
        assert shell("echo $x").output == "kept\n"


def test_options_and_traps_last_for_one_command(shell):
    shell("set -euo pipefail; trap 'echo trapped' ERR; trap '' TERM")
    outcome = shell("false; echo $nothing; trap -p TERM; false | true")
    assert (outcome.output, outcome.exit_code) == ("\n", 0)


def test_a_pipeline_gives_every_status(shell):
    assert shell("(exit 3) | false | cat").pipe_status == (3, 1, 0)
    assert shell("yes | head -1").pipe_status == (141, 0)
    negated = shell("! false | true")
    assert (negated.exit_code, negated.pipe_status) == (1, (1, 0))
    assert shell("false || true").pipe_status == ()


def test_output_is_shown_while_the_command_runs(shell, repo):
    shown = []

    def show(text):
        shown.append(text)
        (repo / "seen").touch()

    outcome = shell(
        r"printf '\033[31mred\033[0m'; until [ -e seen ]; do sleep 0.01; done; printf '\0\377\n'",
        on_output=show,
    )
    assert shown == ["red", "�\n"] and outcome.output == "red�\n"


def test_heavy_output_keeps_its_head_and_tail(shell):
    output = shell("seq 1 300000").output
    assert output.startswith("1\n2\n") and output.endswith("299999\n300000\n")
    assert "bytes omitted" in output and len(output) < 31_000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what a process waits for")
@pytest.mark.parametrize(
    "command",
    ["cat <$(tty)", "cat", "read x </dev/tty", "python -c 'import getpass; getpass.getpass()'"],
)
def test_a_command_that_wants_input_is_stopped(shell, repo, command):
    outcome = shell(f"{command}; touch after")
    assert outcome.ending == "input" and "keyboard input" in outcome.output
    assert not (repo / "after").exists()


def test_end_of_file_is_sent_if_waiting_for_input_cannot_be_detected(shell, monkeypatch):
    monkeypatch.setattr("remind.sandbox.shell.processes.INPUT_SYSCALLS", {})
    assert shell("cat; read x </dev/tty; echo $?").output == "1\n"


@pytest.mark.parametrize("prompt", ["Delete? [Y/n] ", "Name [a]: ", "Password for me: "])
def test_a_prompt_never_gets_end_of_file_as_its_answer(shell, repo, monkeypatch, prompt):
    monkeypatch.setattr("remind.sandbox.shell.processes.INPUT_SYSCALLS", {})
    # End-of-file is offered during the silence before the prompt.
    outcome = shell(f"cat; sleep 0.2; read -p '{prompt}' answer; touch after")
    assert outcome.ending == "input" and not (repo / "after").exists()


def test_a_program_that_listens_for_keys_as_it_works_is_left_alone(shell):
    program = (
        "import select, time, tty; tty.setcbreak(0)\n"
        "for _ in range(30):\n"
        "    select.select([0], [], [], 0.01); began = time.process_time()\n"
        "    while time.process_time() < began + 0.011: pass"
    )
    assert shell(f"python -c '{program}'").ok


def test_inherited_editors_and_pagers_are_overridden(monkeypatch, open_shell):
    monkeypatch.setenv("GIT_EDITOR", "sleep 600;:")
    monkeypatch.setenv("PAGER", "less")
    shell = open_shell()
    commit = shell("seq 500 >file; git add file; git commit")
    assert commit.ending == "input" and "keyboard input" in commit.output
    log = shell("git commit -qm first; git log -p")
    assert log.ok and log.output.endswith("+500\n")


def test_a_timeout_ends_the_commands_processes_and_no_others(either_shell, sleepers, until, repo):
    shell = either_shell
    shell("x=kept; (sleep 601 &); sleep 602 &")
    shell.start_job("sleep 603")
    until(lambda: len(sleepers()) == 3)
    stubborn = "sh -c 'trap \"\" INT TERM; sleep 604' | cat"
    outcome = shell(f"echo begun; (sleep 605 &); {stubborn}; touch after", timeout=0.5)
    assert (outcome.ending, outcome.exit_code) == ("timeout", 124)
    assert outcome.output.startswith("begun\n[Timed out after 0.5 s")
    assert sleepers() == ["601", "602", "603"] and not (repo / "after").exists()
    assert shell("echo $x").output == "kept\n"


@pytest.mark.parametrize(
    "command",
    [
        "echo begun; sleep 600",
        "echo begun; while :; do :; done",
        "touch after$(echo begun >&2; sleep 600)",
        "trap '' INT TERM; echo begun; while :; do sleep 600; done",
        "f() { for i in 1 2; do echo begun; sleep 600; done; }; f",
    ],
)
def test_an_interrupt_runs_nothing_more(shell, sleepers, repo, command):
    shell("x=kept")
    stop = threading.Event()
    outcome = shell(f"{command}; touch after", on_output=lambda _: stop.set(), stop=stop)
    assert outcome.ending == "interrupted" and outcome.output.startswith("begun\n")
    assert shell("echo $x").output == "kept\n"
    assert not sleepers() and not (repo / "after").exists()


def test_an_interrupt_at_any_moment_leaves_a_working_shell(shell):
    for number in range(20):
        shell(f"x={number}")
        stop = threading.Event()
        threading.Timer(number / 5000, stop.set).start()
        shell("/bin/sh -c :", stop=stop)
        assert shell("echo $x").output == f"{number}\n"


def test_late_output_stays_out_of_the_next_command(shell, repo, until):
    shell("(until [ -e go ]; do sleep 0.01; done; echo late; touch message) &")
    (repo / "go").touch()
    until((repo / "message").exists)
    assert shell("echo now").output == "now\n"


def test_heavy_background_output_does_not_block_commands(shell):
    shell("yes &")
    assert shell("sleep 0.05; exit 3").exit_code == 3 and shell("true").ok


def test_an_exception_in_the_output_callback_ends_the_command(shell, sleepers):
    with pytest.raises(ZeroDivisionError):
        shell("echo begun; sleep 600", on_output=lambda _: 1 / 0)
    assert not sleepers() and shell("echo next").output == "next\n"


def test_a_deleted_directory_is_left_for_its_parent(either_shell, repo):
    shell = either_shell
    assert shell("mkdir -p a/b; cd a/b; rm -r ../b").cwd == str(repo / "a")
    shutil.rmtree(repo / "a")
    assert shell("pwd").output == f"[Not run: {repo}/a was deleted. The shell is now in {repo}.]"
    assert shell("pwd").output == f"{repo}\n"


def test_a_command_past_the_limits_is_refused(shell):
    assert "at most 1,000,000" in shell("#" * (MAX_COMMAND + 1)).output
    assert "NUL" in shell("echo \0").output and not shell.start_job("\0").ok
    assert shell("echo '\ud800'").output == "?\n"


def test_model_keys_and_our_own_environment_stay_out(monkeypatch, open_shell):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "dummy-key")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    shell = open_shell()
    output = shell("env").output
    assert "dummy-key" not in output and "VIRTUAL_ENV=" not in output
    assert f"{sys.prefix}/bin" not in os.get_exec_path(shell.environ)


def test_the_shell_reports_its_variables_and_names(monkeypatch, open_shell):
    value = 'a"b\\c $d `e`\n\x1b é\'\ndeclare -x FAKE="1"\n'
    monkeypatch.setenv("ODD", value)
    shell = open_shell()
    assert shell.environ["ODD"] == value and shell.knows("cd") and not shell.knows("tool")
    shell("mkdir bin; touch bin/tool; chmod +x bin/tool; PATH=bin:$PATH; ls() { :; }; alias ll=ls")
    assert shell.environ["ODD"] == value and "FAKE" not in shell.environ
    assert shell.knows("tool") and shell.knows("bin/tool") and shell.knows("ll")
    assert shell.shadows("ls") and shell.shadows("ll") and not shell.shadows("cat")


def test_the_shell_outlives_the_thread_that_started_it(shell, sleepers, until):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(shell, "sleep 600 & echo $$").result()
    until(sleepers)
    assert shell("echo $$").output == first.output and sleepers() == ["600"]


def test_closing_ends_a_running_command(shell, sleepers, until):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(shell, "sleep 600")
        until(sleepers)
        shell.close()
    assert running.result().ending == "interrupted" and not sleepers()


HOST = """
import sys, pathlib
from remind.config.settings import SandboxSettings
from remind.sandbox.shell.shell import Shell
settings = SandboxSettings(confine=sys.argv[1] == "True")
shell = Shell(pathlib.Path.cwd(), pathlib.Path.home() / "state", settings)
shell.start_job("sleep 601")
shell.run("trap '' HUP INT TERM; (setsid sleep 602 &); (env -i sleep 603 &); sleep 604", timeout=99)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="macOS hides the environment of its programs")
@pytest.mark.parametrize("confine", [True, False])
def test_nothing_is_left_after_kill_9(sleepers, until, tmp_path, confine):
    (scratch := tmp_path / "tmp").mkdir()
    host = subprocess.Popen(
        [sys.executable, "-c", HOST, str(confine)], env={**os.environ, "TMPDIR": str(scratch)}
    )
    try:
        until(lambda: len(sleepers()) == 4)
    finally:
        host.kill()
        host.wait()
    until(lambda: not sleepers() and not any(scratch.iterdir()))
