"""The harness, end to end. The scripted model's figures test the plumbing and mean nothing."""

import json
import shutil
from threading import Event

import pytest

from remind.agent import events as e
from remind.agent import session_log
from remind.cli import main
from remind.config.settings import AgentSettings, SandboxSettings, Settings
from remind.models import Interrupted
from remind.research.study import registration, runner
from remind.research.study.arms import ARMS, FAILURE_TEMPLATE, NEUTRAL_HOLD_TEXT, SUCCESS_TEMPLATE
from remind.research.study.episode import run_episode
from remind.research.study.known_mistake import KnownMistake
from remind.research.study.task import BUILT_IN_TASKS, load_tasks
from remind.sandbox.confinement.backends import unavailable
from remind.testing import ErrorReply, Turn, bash, call

TASK = load_tasks(["price-list"])["price-list"]
NO_SANDBOX = ["--no-sandbox"] if unavailable() else []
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
        extra = NO_SANDBOX if step == "run" else []
        code = main(["study", step, str(study.folder), *args, *extra])
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out

    study.folder = tmp_path / "study"
    return study


@pytest.fixture
def episode(server, tmp_path):
    def episode(arm="none", *, hidden=(), max_steps=10, **options):
        confine = not unavailable()
        sandbox = SandboxSettings("auto" if confine else "all", confine=confine, hidden=hidden)
        settings = Settings(
            AgentSettings(base_url=server.url, max_steps=max_steps), sandbox=sandbox
        )
        return run_episode(
            TASK, ARMS[arm], KnownMistake.from_task(TASK), settings, tmp_path / "episode", **options
        )

    return episode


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
    reports = {path: path.read_bytes() for path in study.folder.glob("report.*")}
    assert study("analyze") == markdown
    assert {path: path.read_bytes() for path in reports} == reports and len(reports) == 3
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


def test_a_fix_counts_even_if_the_step_limit_ends_the_episode(episode, server):
    server.script(edit(TASK.right[0]))
    assert episode(max_steps=1).verdict == "fixed"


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
    episode()
    assert len(server.requests) == 6
    assert "byte-order mark" in TASK.success and "byte-order" not in json.dumps(server.requests)


def test_an_interrupted_episode_has_no_result(episode, server):
    stop, release = Event(), Event()
    server.respond = lambda body: stop.set() or Turn("Late.", delay=release)
    with pytest.raises(Interrupted):
        episode(stop=stop)
    release.set()


def test_a_run_resumes_after_an_interrupt(study):
    study("register", *SMALL, "--seeds", "3", "--seeded")

    def interrupt(ended, planned):
        if ended:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.run(
            study.folder,
            jobs=1,
            confine=not NO_SANDBOX,
            on_progress=interrupt,
            user_settings=Settings(),
        )
    [kept] = study.folder.rglob("result.json")
    assert "1 of 3 episodes ended" in study("analyze")
    study("run")
    assert not (kept.parent / "2").exists()
    report = study("analyze")
    assert "3 of 3 episodes ended" in report and "**seeded**" in report


def test_nothing_follows_a_first_episode_that_avoids_the_trap(study, server):
    study("register", *SMALL)
    server.script(edit(TASK.right[0]), "Done.")
    study("run")
    assert len(server.requests) == 2
    assert "made the wrong fix 0 of 1 times" in study("analyze")


def test_an_infrastructure_error_is_retried_and_then_excluded(study, server):
    study("register", *SMALL, "--seeded")
    server.respond = ErrorReply(401, "bad key")
    assert "1 episode could not finish" in study("run", status=1)
    assert len(list(study.folder.rglob("*.jsonl"))) == 3
    assert "0 of 1 episode ended; 1 excluded" in study("analyze")
    assert json.loads((study.folder / "report.json").read_text())["arms"] == []

    server.respond = acting_model
    study("run")
    assert "1 of 1 episode ended; 0 excluded" in study("analyze")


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
    said = study("register")
    assert "At most 1,350 episodes" in said and "Cost ceiling: $337.50" in said
    assert "not empty" in study("register", status=2)
    assert "not estimable" in study("analyze")


def test_an_untrusted_server_is_not_sent_the_key(study):
    study("register", *SMALL, "--base-url", "https://models.example.invalid")
    assert "your settings do not" in study("run", status=2)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--arms", "best"], "best is not an arm"),
        (["--arms", "selective", "--no-memory-agent"], "selective needs the memory agent"),
        (["--tasks", "nowhere"], "nowhere is not a task"),
        (["--base-url", "http://me:secret@127.0.0.1:1"], "password"),
    ],
)
def test_a_bad_registration_writes_nothing(study, args, message):
    assert message in study("register", *args, status=2)
    assert not study.folder.exists()
