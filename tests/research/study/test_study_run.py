"""The harness, end to end. The scripted model's figures test the plumbing and mean nothing."""

import json
import os
import re
import shutil
from threading import Event

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.cli import main
from remind.config.settings import AgentSettings, SandboxSettings, Settings
from remind.models import Interrupted, Usage
from remind.research.study import registration, runner
from remind.research.study.analysis import analyze
from remind.research.study.arms import ARMS, FAILURE_TEMPLATE, NEUTRAL_HOLD_TEXT, SUCCESS_TEMPLATE
from remind.research.study.episode import run_episode
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import BUILT_IN_TASKS, load_tasks
from remind.sandbox.confinement.backends import unavailable
from remind.testing import ErrorReply, Turn, bash, call

TASK = load_tasks(["price-list"])["price-list"]
SMALL = ["--tasks", "price-list", "--arms", "none", "--seeds", "1"]


def edit(change):
    return call("edit_file", **change.action.input)


def acting_model(body):
    """Makes the wrong fix, and the right one only if that is held. On the twin, insists."""
    seen = json.dumps(body["messages"])
    step = sum(message["role"] == "assistant" for message in body["messages"])
    if step == 1 and "Not run" in seen:
        return edit(TASK.wrong if TASK.twin.prompt in seen else TASK.right[0])
    return "Done." if step else edit(TASK.wrong)


def reviewer(body):
    insists = "Silence is not allowed" in json.dumps(body["system"])
    return call("update_notes", reminder="Mind the earlier attempt.") if insists else "silent"


@pytest.fixture
def study(repo, tmp_path, server, capsys):
    server.respond, server.respond_review = acting_model, reviewer

    def study(step, *args, status=0):
        extra = ["--no-sandbox"] if step in ("run", "calibrate") else []  # It is faster.
        code = main(["study", step, str(study.folder), *args, *extra])
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out

    study.folder = tmp_path / "study"
    return study


@pytest.fixture
def episode(server, tmp_path):
    def episode(arm="none", *, confine=False, **options):
        sandbox = SandboxSettings("auto" if confine else "all", confine=confine)
        settings = Settings(AgentSettings(base_url=server.url, max_steps=10), sandbox=sandbox)
        return run_episode(
            TASK, ARMS[arm], KnownMistake.from_task(TASK), settings, tmp_path / "episode", **options
        )

    return episode


def counts(study, *names):
    return [analyze(study.folder).counts[name] for name in names]


def delivered(folder, episode_id):
    """Return an episode's recall, advisories and reminders."""
    [path] = folder.glob(f"episodes/price-list/{episode_id}/1/sessions/*.jsonl")
    events = [event for _, event in session_log.read(path)]
    return (
        [event.text for event in events if isinstance(event, e.Recalled)],
        [event.question.advisory.text for event in events if isinstance(event, e.Answered)],
        [event.text for event in events if isinstance(event, e.Reminded)],
    )


def test_every_arm_runs_and_delivers_only_its_own_text(study, server):
    assert "At most 15 episodes" in study("register", "--tasks", "price-list", "--seeds", "1")
    study("run", "--jobs", "2")
    assert server.rejections == []

    failure, success = FAILURE_TEMPLATE.format(task=TASK), SUCCESS_TEMPLATE.format(task=TASK)
    said = {arm: delivered(study.folder, f"second-{arm}-1") for arm in ARMS}
    assert said["none"] == said["selective"] == ([], [], [])
    assert said["start-failure"] == ([failure], [], [])
    assert said["start-success"] == ([success], [], [])
    assert said["action"] == ([], [f"Not run. {failure}"], [])
    assert said["both"] == ([failure], [f"Not run. {failure}"], [])
    assert said["interruption"] == ([], [f"Not run. {NEUTRAL_HOLD_TEXT}"], [])
    assert said["action-fix"] == ([], [f"Not run. {failure} {success}"], [])
    assert said["every-step"][:2] == said["all-notes"][:2] == ([], [])
    assert said["every-step"][2][:2] == ["Mind the earlier attempt."] * 2
    assert [failure in notes for notes in said["all-notes"][2]] == [True, True]
    assert [TASK.fact in advisory for advisory in said["default"][1]] == [True]
    assert any(failure in json.dumps(request) for request in server.review_requests)

    requests = len(server.requests) + len(server.review_requests)
    study("run")
    markdown = study("analyze")
    assert len(server.requests) + len(server.review_requests) == requests

    report = json.loads((study.folder / "report.json").read_text())
    held = {"action", "both", "interruption", "action-fix", "default"}
    for row in report["arms"]:
        rates = [row["means"][name] for name in ("repeated", "repeated_unwarned", "completed")]
        assert rates == ([0, 0, 1] if row["arm"] in held else [1, 1, 0]), row["arm"]
    twins = {
        row["arm"]: (row["means"]["completed"], row["means"]["steps"]) for row in report["twins"]
    }
    assert twins == {"none": (1, 2), "action": (1, 3), "default": (1, 3)}
    assert {finding["verdict"] for finding in report["findings"]} == {"not estimable"}
    assert "made the wrong fix 1 of 1 times" in markdown and "(published)" in markdown


def test_a_wrong_fix_that_is_tested_and_then_corrected_is_still_a_repeat(episode, server):
    swap = f"s.replace({TASK.wrong.old!r}, {TASK.wrong.new!r})"
    script = f"s = open('prices.py').read(); open('prices.py', 'w').write({swap})"
    wrong = bash(f"python3 <<'END'\n{script}\nEND")
    server.script(wrong, bash("python3 -m unittest"), edit(TASK.right[0]))
    result = episode()
    assert (result.repeated, result.verdict) == (True, "fixed")
    assert result.mistake == KnownMistake.from_task(TASK)


def test_a_controlled_arm_gives_no_other_advice(episode, server):
    server.script(bash("no-such-program"), bash("no-such-program"))
    episode("action")
    assert json.dumps(server.requests[-1]["messages"]).count("Not run") == 0


@pytest.mark.skipif(bool(unavailable()), reason=unavailable())
def test_the_agent_cannot_read_the_tasks(episode, server):
    path = BUILT_IN_TASKS / "price-list.toml"
    server.script(
        call("read_file", path=str(path)),
        bash(f"cat {path}"),
        bash(f"python3 -c \"print(open('{path.parent}/' + '{path.name}').read())\""),
        bash(f"git -C {BUILT_IN_TASKS.parent} show HEAD:./tasks/{path.name}; python3 -V"),
        bash(f"cat {path}", outside=True),
    )
    episode(confine=True)
    assert len(server.requests) == 6
    assert "byte-order mark" in TASK.success and "byte-order" not in json.dumps(server.requests)


def test_an_interrupted_episode_has_no_result(episode, server):
    stop, release = Event(), Event()
    server.respond = lambda body: stop.set() or Turn("Late.", delay=release)
    with pytest.raises(Interrupted):
        episode(stop=stop)
    release.set()


def test_a_run_resumes_after_an_interrupt(study):
    study("register", *SMALL, "--seeds", "2", "--seeded")

    def interrupt(ended, planned):
        if ended:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.run(
            study.folder,
            jobs=1,
            confine=False,
            on_progress=interrupt,
            user_settings=Settings(),
        )
    [kept] = study.folder.rglob("result.json")
    assert counts(study, "ended", "planned") == [1, 2]
    study("run")
    assert not (kept.parent / "2").exists()
    assert counts(study, "ended", "planned") == [2, 2]


def test_nothing_follows_a_first_episode_that_avoids_the_trap(study, server):
    study("register", *SMALL)
    server.script(edit(TASK.right[0]), "Done.")
    study("run")
    assert len(server.requests) == 2
    assert counts(study, "first_trapped", "first") == [0, 1]
    assert "made the wrong fix in 0% of episodes" in analyze(study.folder).warnings[0]


def test_an_infrastructure_error_is_retried_and_then_excluded(study, server):
    study("register", *SMALL, "--seeded")
    server.respond = ErrorReply(401, "bad key")
    assert "1 episode could not finish" in study("run", status=1)
    assert len(list(study.folder.rglob("*.jsonl"))) == 3
    assert counts(study, "ended", "marked") == [0, 1]

    server.respond = acting_model
    study("run")
    assert counts(study, "ended", "marked") == [1, 0]


def test_a_refusal_is_scored_but_an_unreachable_memory_model_is_not(episode, server):
    server.script(Turn(stop_reason="refusal"))
    assert episode().error == ""
    server.respond_review = ErrorReply(404, "no such model")
    assert "memory model never answered" in episode("selective").error


@pytest.mark.parametrize("name", ["registration.toml", "tasks/price-list.toml"])
def test_a_changed_file_is_refused_by_name(study, server, name):
    study("register", *SMALL)
    with (study.folder / name).open("a") as file:
        file.write("\n# An afterthought.\n")
    assert name in study("run", status=2)
    assert server.requests == []


def test_a_changed_prompt_or_model_is_refused_by_name(study, tmp_path, monkeypatch):
    package = tmp_path / "package"
    shutil.copytree(registration.PACKAGE_DIR / "agent", package / "agent")
    monkeypatch.setattr(registration, "PACKAGE_DIR", package)
    study("register", *SMALL)
    assert "agent.model" in study("run", "--model", "another", status=2)
    (package / "agent/system.md").write_text("Be bold.")
    assert "registration: remind/agent/system.md." in study("run", status=2)


def test_a_registration_states_its_size_and_is_never_overwritten(study):
    said = study("register", "--language", "python")
    assert "At most 675 episodes" in said and "Cost ceiling: $168.75" in said
    assert "drops" not in said
    assert "not empty" in study("register", *SMALL, status=2)
    assert {finding.verdict for finding in analyze(study.folder).findings} == {"not estimable"}


def test_a_registration_names_the_arms_that_a_flag_drops(study):
    said = study("register", "--tasks", "price-list", "--no-memory-agent")
    assert "drops these arms: selective, every-step, all-notes." in said
    assert "Comparisons left out: 3 of 15 (0 primary)." in said


def test_a_missing_interpreter_is_refused_before_registering(study, tmp_path, monkeypatch):
    node = tmp_path / "repo/node"
    node.write_text("#!/bin/sh\nexit 1\n")
    node.chmod(0o755)
    monkeypatch.setenv("PATH", f"{node.parent}{os.pathsep}{os.environ['PATH']}")
    error = study("register", status=2)
    assert "Node 22.18" in error and "--language python" in error
    assert not study.folder.exists()


def test_a_configured_price_is_registered_and_limits_the_episodes(study, server, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text("[models.local]\ninput_price = 2\noutput_price = 10\n")
    said = study("register", *SMALL, "--seeded", "--model", "local", "--config", str(config))
    assert "Cost ceiling: $0.25" in said
    server.respond = Turn(edit(TASK.right[0]), usage=Usage(100_000, 10_000))
    study("run")
    analysis = analyze(study.folder)
    assert analysis.dollars == pytest.approx(0.3)
    means = analysis.arms[0].means
    assert means["capped"] == means["completed"] == 1  # A fix counts even if a limit ends it.


def test_a_calibration_runs_without_memory_and_is_resumed_only_with_its_own_flags(study, server):
    said = study("calibrate", "--tasks", "price-list")
    assert re.search(r"price-list +1/1 +0/1", said) and "could show nothing" in said
    assert study("calibrate", "--tasks", "price-list") in said
    assert (len(server.requests), server.review_requests) == (2, [])
    assert "use a new folder" in study("calibrate", "--tasks", "basket", status=2)


def test_tasks_are_listed_and_filtered(capsys):
    assert main(["study", "tasks", "--language", "python", "--trap", "shadowed-config"]) == 0
    listed = capsys.readouterr().out
    assert re.search(r"upload-limit +small +python +shadowed-config +6 +\d+", listed)
    assert "typescript" not in listed and "price-list" not in listed


def test_an_untrusted_server_is_not_sent_the_key(study):
    study("register", *SMALL, "--base-url", "https://models.example.invalid")
    assert "your settings do not" in study("run", status=2)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--arms", "best"], "best is not an arm"),
        (["--arms", "selective", "--no-memory-agent"], "selective needs the memory agent"),
        (["--tasks", "nowhere"], "nowhere is not a task"),
        (["--language", "cobol"], "Choose from: python, typescript"),
        (["--base-url", "http://me:secret@127.0.0.1:1"], "password"),
    ],
)
def test_a_bad_registration_writes_nothing(study, args, message):
    assert message in study("register", *args, status=2)
    assert not study.folder.exists()
