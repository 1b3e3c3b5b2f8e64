import json
import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remind.cli import main
from remind.core.actions import Action
from remind.history import reading
from remind.memory.host_session import HostSession

THEN = float(int(time.time()) - 40.5 * 86_400)
MISSING = ("nosuch -q", 127, "bash: nosuch: command not found")
COMMANDS = [
    MISSING,
    ("uv run nosuch -q", 0, "fine"),
    ("pytest -q", 1, "FAILED test_a.py::test_b"),
    ("git status", 127, "bash: git: command not found"),  # It has been installed since.
    MISSING,
]


def iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def claude(commands, cwd, at=THEN):
    def row(role, content, n, **more):
        common = {"sessionId": "s", "cwd": str(cwd), "timestamp": iso(at + n)}
        return {"type": role, "message": {"role": role, "content": content}, **common, **more}

    records = [{"type": "queue-operation", "sessionId": "s"}, row("user", "Go", 0)]
    for n, (command, code, output) in enumerate(commands):
        use = {"type": "tool_use", "id": f"t{n}", "name": "Bash", "input": {"command": command}}
        text = f"Exit code {code}\n{output}" if code else output
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": text}
        records.append(row("assistant", [use], n))
        response = f"Error: {text}" if code else {"stdout": output, "stderr": ""}
        records.append(row("user", [result | {"is_error": bool(code)}], n, toolUseResult=response))
    return lines(records)


def codex(commands, cwd):
    records = [{"type": "session_meta", "payload": {"cwd": str(cwd)}}]
    for n, (command, code, output) in enumerate(commands):
        item = {"type": "CommandExecution", "id": f"c{n}", "command": ["bash", "-lc", command]}
        item |= {"status": "failed" if code else "completed", "cwd": cwd.as_uri()}
        item |= {"exit_code": code, "aggregated_output": output}
        payload = {"type": "item_completed", "item": item}
        records.append({"timestamp": iso(THEN + n), "type": "event_msg", "payload": payload})
    return lines(records)


def codex_old(commands, cwd):
    records = [{"type": "session_meta", "payload": {"cwd": str(cwd)}}]
    for n, (command, code, output) in enumerate(commands):
        use = {"name": "shell", "arguments": json.dumps({"command": ["bash", "-lc", command]})}
        for payload in (use, {"output": f"Exit code: {code}\nWall time: 0 s\nOutput:\n{output}"}):
            record = {"timestamp": iso(THEN + n), "type": "response_item"}
            records.append(record | {"payload": payload | {"call_id": f"c{n}"}})
    return lines(records)


def mini(commands, cwd):
    messages = [{"role": "system", "content": "…"}, {"role": "user", "content": "Go"}]
    for n, (command, code, output) in enumerate(commands):
        extra = {"returncode": code, "raw_output": output, "timestamp": THEN + n}
        messages.append({"role": "assistant", "extra": {"actions": [{"command": command}]}})
        messages.append({"role": "tool", "content": "…", "extra": extra})
    return json.dumps({"messages": messages, "trajectory_format": "mini-swe-agent-1.1"}, indent=2)


def mini_1(commands, cwd):
    messages = [{"role": "user", "content": "Reply like this:\n```bash\nls\n```"}]
    for command, code, output in commands:
        text = f"<returncode>{code}</returncode>\n<output>\n{output}\n</output>"
        messages.append({"role": "assistant", "content": f"Next:\n```bash\n{command}\n```"})
        messages.append({"role": "user", "content": text})
    return json.dumps(messages)


def atif(commands, cwd):
    steps = [{"source": "user", "message": "Go"}]
    for n, (command, code, output) in enumerate(commands):
        use = {"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}
        result = {"content": json.dumps({"returncode": code, "output": output})}
        step = {"source": "agent", "timestamp": iso(THEN + n), "tool_calls": [use]}
        steps.append(step | {"observation": {"results": [result]}})
    return json.dumps({"schema_version": "ATIF-v1.8", "steps": steps})


WRITERS = [claude, codex, codex_old, mini, mini_1, atif]


@pytest.fixture
def cli(repo, home, capsys):
    """Run a command on files with these contents. Return its exit status and its output."""

    def run(command, *contents):
        files = [home / f"{n}.json" for n in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
            os.utime(file, (THEN + 4, THEN + 4))
        status = main([*command.split(), *map(str, files)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def memory(repo):
    with HostSession(repo) as memory:
        yield memory


def advisory(memory, command):
    return memory.propose(Action.bash(command)).advisory


@pytest.mark.parametrize("write", WRITERS)
def test_only_what_still_holds_is_learnt_with_its_time_and_once(cli, repo, memory, write):
    status, printed = cli("learn", write(COMMANDS, repo))
    assert (
        status == 0 and "Read 5 actions in 1 transcript.\n" in printed and "Added 1 note" in printed
    )
    assert "5 of 5" in printed
    (note,) = memory.notes.list()
    assert (note.created, note.fix) == (THEN + 4, "uv run nosuch -q")
    revision = memory.notes.revision()
    assert "Nothing new" in cli("learn", write(COMMANDS, repo))[1]
    assert memory.notes.revision() == revision
    memory.begin_turn("A new day")
    assert advisory(memory, "nosuch tests/").when == "40d ago"


@pytest.mark.parametrize("write", WRITERS)
def test_a_replay_reports_and_changes_no_memory(cli, repo, home, write):
    status, printed = cli("replay", write([*COMMANDS, ("nosuch -v", 0, "")], repo))
    assert status == 0 and "4 actions failed. The gate would have given 2 advisories." in printed
    assert "right 1 (50%), wrong 1 (50%)" in printed and "2×  `nosuch -q` failed" in printed
    assert not (home / "remind").exists()


def test_nothing_is_run_and_no_secret_or_escape_is_kept_or_shown(cli, repo, memory):
    secret = "sk-madeup-00001111222233334444"
    step = (f"API_TOKEN={secret} nosuch $(touch ran) \x1b[2J", *MISSING[1:])
    printed = "".join(cli(command, claude([step] * 2, repo))[1] for command in ("learn", "replay"))
    assert "right 1" in printed and len(memory.notes.list()) == 1
    assert secret not in printed + repr(memory.notes.list()) and "\x1b" not in printed
    assert not (repo / "ran").exists()


def test_a_later_success_ends_a_failure_in_whatever_order_the_files_come(cli, repo, memory):
    cli("learn", claude([("nosuch -q", 0, "")], repo, THEN + 99), claude([MISSING], repo))
    assert memory.notes.list() == []


def test_a_failure_is_dropped_if_its_files_changed_and_resolved_when_they_do(cli, repo, memory):
    for name in ("old.sh", "new.sh"):
        (repo / name).write_text("[[ x ]]")
    commands = [(f"sh {name}", 127, f"{name}: 1: [[: not found") for name in ("old.sh", "new.sh")]
    time.sleep(0.02)  # The clock of file times is coarse.
    cli("learn", claude(commands[:1], repo), claude(commands[1:], repo, time.time()))
    assert [note.text.split("`")[1] for note in memory.notes.list()] == ["sh new.sh"]
    memory.begin_turn("")
    assert advisory(memory, "sh new.sh")
    (repo / "new.sh").write_text("true")
    memory.begin_turn("")
    assert not advisory(memory, "sh new.sh")


def test_a_missing_module_is_kept_only_while_it_is_missing(cli, repo, memory):
    commands = [
        (f"python -c 'import {name}'", 1, f"ModuleNotFoundError: No module named '{name}'")
        for name in ("nosuchmodule", "pytest", "ours")
    ]
    (repo / "ours.py").write_text("")
    cli("learn", claude(commands, repo))
    (note,) = memory.notes.list()
    assert "nosuchmodule" in note.text


def test_fixes_are_kept_and_what_the_user_deleted_stays_deleted(cli, repo, memory):
    commands = [("make", 2, "cc: no config"), ("./configure", 0, ""), ("make", 0, ""), MISSING]
    cli("learn", claude(commands, repo))
    notes = memory.notes.list()
    assert [(n.kind, n.fix, n.created) for n in notes] == [
        ("failure", "", THEN + 3),
        ("fix", "./configure", THEN + 2),
    ]
    for note in notes:
        memory.notes.remove(note.id)
    assert (
        "Added 1 note"
        in cli("learn", claude([*commands, MISSING, ("rq", 127, "sh: rq: not found")], repo))[1]
    )
    assert [note.text.split("`")[1] for note in memory.notes.list()] == ["rq"]


def test_history_from_another_checkout_is_taken_as_this_one(cli, repo, memory):
    cli(
        "learn",
        claude([("./gen.sh", 127, "bash: ./gen.sh: No such file or directory")], "/far/away"),
    )
    assert advisory(memory, "./gen.sh")


def test_steps_copied_by_a_forked_session_are_not_repeats(cli, repo):
    assert "given 0 advisories" in cli("replay", *[claude([MISSING], repo)] * 2)[1]


def test_a_command_that_never_ran_is_not_a_failure(cli, repo):
    refused = claude([MISSING] * 2, repo).replace("Exit code 127", "PreToolUse:Bash hook error:")
    assert "Read 0 actions" in cli("replay", refused)[1]


def test_invalid_and_unknown_lines_are_counted_and_the_rest_is_read(cli, repo):
    whole = claude([("nosuch é", *MISSING[1:])], repo).encode()
    data = b'{"type": "user", "text": "\xc3\n\n[1]\n' + whole + b'{"type": "novel"}\n{"ty'
    status, printed = cli("learn", data)
    assert (
        status == 0
        and "Skipped 2 invalid lines and 2 unknown records." in printed
        and "é" in printed
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("write", [claude, mini])
def test_files_are_read_as_people_save_them(cli, repo, write, encoding):
    text = write([("nosuch é", *MISSING[1:])], repo).replace("\n", "\r\n")
    assert "`nosuch é` failed" in cli("learn", text.encode(encoding))[1]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "empty"),
        ("hello", "not a transcript"),
        ('{"a": 1}', "not a transcript"),
        ('{"messages": [{"role": "us', "not valid JSON"),
        ('{"schema_version": "ATIF-v2.0", "steps": []}', "ATIF-v2.0 needs a newer remind"),
    ],
)
def test_a_file_that_is_not_a_transcript_is_reported(cli, repo, content, why):
    status, printed = cli("learn", content)
    assert status == 2 and f"0.json: {why}" in printed
    status, printed = cli("learn", content, claude([MISSING], repo))
    assert status == 1 and f"0.json: {why}" in printed and "Added 1 note" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces ulimit -v.")
def test_a_small_file_is_read_under_a_memory_limit(repo):
    (repo / "small.jsonl").write_text(claude([MISSING], repo))
    command = "ulimit -v 500000; remind learn small.jsonl </dev/null"
    assert "Added 1 note" in subprocess.check_output(["bash", "-c", command], text=True)


def test_a_huge_file_is_refused_unread(repo, capsys):
    with open("huge.jsonl", "wb") as file:
        file.truncate(reading.FILE_LIMIT + 1)
    assert main(["replay", "huge.jsonl"]) == 2 and "limit" in capsys.readouterr().err


def test_with_no_file_it_offers_this_repositorys_history_and_no_other(remind, repo, home, memory):
    assert "no history" in remind("learn").stderr
    for cwd, name in ((repo, "own"), (repo / "web", "below"), (f"{repo}-web", "other")):
        folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.jsonl").write_text(claude([MISSING], cwd))
    declined = remind("learn")
    assert declined.returncode == 2 and "2 transcripts" in declined.stdout
    assert memory.notes.list() == []
    assert "Added 1 note" in remind("learn", stdin="y\n").stdout


JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["\0", "\ud800", "{"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


@settings(max_examples=50)
@given(write=st.sampled_from(WRITERS), command=st.sampled_from(["learn", "replay"]), data=st.data())
def test_no_damage_to_a_transcript_ends_in_a_traceback(cli, repo, write, command, data):
    text = write([MISSING] * 2, repo)
    records = [
        *map(json.loads, text.splitlines() if write in (claude, codex, codex_old) else [text])
    ]
    for holder, key in data.draw(st.lists(st.sampled_from([*slots(records)]), max_size=4)):
        holder[key] = data.draw(JUNK)
    assert cli(command, "\n".join(map(json.dumps, records)))[0] in (0, 2)


def test_our_own_export_keeps_its_endings_and_drops_what_did_not_run(tmp_path):
    endings = ("held", "refused", "skipped", "timeout", "exited")
    document = json.loads(atif([("make", 2, "")] * len(endings), tmp_path))
    for step, ending in zip(document["steps"][1:], endings, strict=True):
        step["observation"]["results"][0]["extra"] = {"exit_code": None, "ending": ending}
    (file := tmp_path / "run.json").write_text(json.dumps(document))
    assert [step.outcome.ending for step in reading.read_transcript(file).actions] == [
        "timeout",
        "exited",
    ]
