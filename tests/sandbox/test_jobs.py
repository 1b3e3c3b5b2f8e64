from concurrent.futures import ThreadPoolExecutor

import pytest

from remind.core.errors import RemindError


def test_a_job_has_the_shells_state_and_its_own_log(either_shell, repo, until):
    shell = either_shell
    shell("mkdir a; cd a; x=1; f() { echo f$x; }")
    assert shell.start_job("f; pwd; cat; echo oops >&2; x=2; exit 3").ending == "background"
    [job] = shell.jobs()
    until(lambda: not job.running)
    assert shell.read_job(1) == f"f1\n{repo}/a\noops\n[Job 1 exited with status 3.]"
    assert job.exit_code == 3 and shell("wait; echo $x").output == "1\n"


def test_stopping_a_job_ends_all_its_processes(either_shell, sleepers, until, repo):
    shell = either_shell
    shell.start_job("trap '' TERM; (sleep 601 &); sleep 602 | cat &")
    shell.start_job("sleep 603")
    until(lambda: len(sleepers()) == 3)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(shell, "until [ -e go ]; do python -Sc ''; done")
        assert shell.stop_job(1) == "[Job 1 was stopped.]"
        (repo / "go").touch()
    assert waiting.result().ok and sleepers() == ["603"]
    assert [job.running for job in shell.jobs()] == [False, True]


def test_a_jobs_log_is_bounded(open_shell, until):
    shell = open_shell()
    shell.start_job("seq 500000")
    until(lambda: not shell.jobs()[0].running)
    log = shell.read_job(1)
    assert log.startswith("1\n") and "500000\n" in log and len(log) < 31_000


def test_a_job_outlives_exit_but_not_a_new_sandbox(open_shell, sleepers, until):
    shell = open_shell()
    shell.start_job("sleep 600")
    until(sleepers)
    shell("x=kept; exit")
    assert shell("echo $x").output == "kept\n" and shell.jobs()[0].running
    shell.set_network(True)
    told = "[Job 1 was ended because the sandbox restarted to change its network access.]"
    assert shell("echo $x").output == f"kept\n{told}"
    assert shell.read_job(1) == told and not sleepers()


def test_a_server_in_a_job_can_be_reached_without_the_network(open_shell, until):
    shell = open_shell()
    serve = "s = socket.create_server(('127.0.0.1', 8123)); print('up'); s.accept()[0].send(b'hi')"
    shell.start_job(f'python -c "import socket; {serve}"')
    until(lambda: shell.read_job(1).startswith("up"))
    assert shell("cat </dev/tcp/127.0.0.1/8123").output == "hi"


def test_a_job_is_read_from_where_the_last_read_ended(open_shell, repo, until):
    shell = open_shell()
    shell.start_job("echo first; mkfifo go; read <go; echo second")
    until(lambda: shell.read_job(1).startswith("first"))
    assert shell.read_job(1) == "[Job 1 is running.]"
    until((repo / "go").exists)
    (repo / "go").write_text("\n")
    until(lambda: not shell.jobs()[0].running)
    assert shell.read_job(1) == "second\n[Job 1 exited with status 0.]"
    assert shell.take_notices() == []


def test_an_unknown_job_is_named(open_shell):
    with pytest.raises(RemindError, match="no job 7"):
        open_shell().stop_job(7)


def test_the_user_looking_at_a_job_takes_nothing_from_the_model(open_shell):
    shell = open_shell(confine=False)
    shell.start_job("echo crashed; exit 3")
    shell.jobs()[0].wait(60)
    report = "crashed\n[Job 1 exited with status 3.]"
    assert shell.peek_job(1) == report and "status 3" in shell.take_notices()[0]
    assert shell.read_job(1) == shell.peek_job(1) == report
