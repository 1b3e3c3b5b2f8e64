"""One task under the rules of each service, and a session that moves between all of them."""

import json
import re

import pytest
from PIL import Image

from remind.agent import events as e
from remind.agent.commands import choices
from remind.config.load import load
from remind.core.errors import RemindError
from remind.testing import DIALECTS, Turn, bash, call, thinking

# For each dialect: the provider, a model, and the only rejections that remind may need to learn.
SERVICES = {
    "anthropic": ("anthropic", "claude-sonnet-5-6", None),
    "bedrock": ("bedrock", "claude-sonnet-5-6", None),
    "vertex": ("vertex", "claude-sonnet-5-6", None),
    "openai": ("openai", "gpt-6.2-sol", "use /v1/responses"),
    "gemini": ("openai", "gemini-3.8-flash", None),
    "deepseek": ("openai", "deepseek-v4-pro", "unknown variant `image_url`"),
    "mistral": ("openai", "mistral-large-latest", "Unexpected role 'user'"),
    "openrouter": ("openai", "anthropic/claude-sonnet-5.6", None),
}


@pytest.fixture(autouse=True)
def cloud_accounts(server, home, monkeypatch):
    """Point Bedrock and Vertex AI at the scripted server, with credentials that need no renewal."""
    credentials = dict.fromkeys(("client_id", "client_secret", "refresh_token", "token"), "dummy")
    credentials |= {"type": "authorized_user", "expiry": "2999-01-01T00:00:00Z"}
    (home / "google.json").write_text(json.dumps(credentials))
    variables = {
        "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": f"{server.url}/anthropic",
        "AWS_REGION": "us-east-1",
        "AWS_BEARER_TOKEN_BEDROCK": "dummy",
        "ANTHROPIC_VERTEX_BASE_URL": f"{server.url}/v1",
        "CLOUD_ML_REGION": "global",
        "GOOGLE_APPLICATION_CREDENTIALS": str(home / "google.json"),
        "GOOGLE_CLOUD_PROJECT": "project",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_whole_task_runs_under_the_rules_of_each_service(drive, server, repo, dialect):
    provider, model, learned_from = SERVICES[dialect]
    server.dialect = DIALECTS[dialect]
    settings = {"agent__provider": provider, "agent__model": model, "memory__agent": True}
    settings |= {"memory__schedule": "blocking", "anthropic__workspace_id": "wrkspc_1"}
    Image.new("RGB", (2400, 10)).save(repo / "shot.png")
    server.script_reviews(Turn(), call("update_notes", reminder="The header is missing."))
    agent = drive(**settings)

    several = [thinking("Plan."), "Looking.", bash("echo one"), call("read_file", path="shot.png")]
    assert agent.turn(several, bash("echo two"), [thinking(), "Seen."]).ending == "done"
    sent = json.dumps(server.requests[-1])
    assert "The header is missing." in sent and "shown at 2000x8" in sent
    assert ("iVBOR" in sent) == (dialect != "deepseek")

    running = agent.begin_turn([bash("echo started; sleep 60"), bash("echo skipped")])
    agent.wait_for(e.OutputStreamed, lambda event: "started" in event.text)
    agent.session.interrupt()
    assert running.result().ending == "interrupted"
    assert agent.turn("Stopped.", say="Stop there.").ending == "done"

    server.script("The summary.")
    agent.session.compact()
    assert agent.turn([thinking("More."), bash("echo three")]).ending == "done"
    agent.session.close()

    resumed = drive(resume=agent.session.id, **settings)
    assert resumed.turn(bash("echo four")).ending == "done"
    sent = json.dumps(server.requests[-1])
    assert all(text in sent for text in ("The summary.", "echo three", "echo four"))
    assert agent.session.stats.agent.cost and not agent.seen(e.ThinkingDropped | e.Retried)
    assert all(learned_from and learned_from in text for text in server.rejections)
    server.rejections.clear()


@pytest.mark.parametrize("resume", [False, True], ids=["command", "resumed"])
def test_a_session_moves_from_each_service_to_the_next(drive, server, resume):
    order = ["anthropic", "gemini", "openai", "deepseek", "openrouter", "mistral", "anthropic"]
    agent = drive(anthropic__workspace_id="wrkspc_1")
    for step, dialect in enumerate(order):
        provider, model, _ = SERVICES[dialect]
        server.dialect = DIALECTS[dialect]
        if resume and step:
            agent.session.close()
            settings = {"agent__provider": provider, "agent__model": model}
            agent = drive(agent.session.id, anthropic__workspace_id="wrkspc_1", **settings)
        else:
            choices.model(agent.session, f"{provider} {model}")
        command = bash(f"echo step-{step}") | ({"id": "functions.bash:0"} if step == 3 else {})
        assert agent.turn([thinking("Hm."), command], [thinking("So."), "Done."]).ending == "done"
        assert server.requests[-1]["model"] == model
    assert len(set(re.findall(r"step-\d", agent.sent()))) == len(order)
    assert not any(
        isinstance(each, e.ContentOmitted | e.Compacted) for each in agent.session.history
    )
    assert not agent.seen(e.ContentOmitted | e.Compacted)
    server.rejections.clear()


def test_the_model_menu_lists_what_the_server_offers(drive, server):
    server.models = ["own", "text-embedding-3", "claude-opus-5-6"]
    menu = choices.model(drive().session, "")
    assert [(item.label, item.detail[:5]) for item in menu.items] == [
        ("claude-sonnet-5-6", "$2 in"),
        ("claude-opus-5-6", "$4 in"),
        ("own", ""),
    ]


def test_a_change_of_provider_lasts_for_a_new_session_and_spares_the_memory_model(drive, repo):
    flags = {"memory.agent": True, "memory.model": "claude-haiku-4-5"}
    session = drive(memory__agent=True, memory__model="claude-haiku-4-5").session
    session.set_model("openai qwen")
    carried = session.carry_over(load(repo, flags))
    assert (carried.agent.provider, carried.agent.model) == ("openai", "qwen")
    assert (carried.memory.provider, carried.memory.model) == ("anthropic", "claude-haiku-4-5")


@pytest.mark.parametrize(
    ("text", "words"),
    [("openai", "Set OPENAI_API_KEY"), ("opnai gpt", "one of"), ("a b c", "Usage")],
)
def test_a_choice_that_cannot_work_keeps_the_current_model(drive, monkeypatch, text, words):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    session = drive().session
    with pytest.raises(RemindError, match=words):
        session.set_model(text)
    assert session.model.name == "claude-sonnet-5-6"


def test_a_model_name_that_looks_mistyped_is_warned_about(drive):
    agent = drive()
    for name in ("homespun", "claude-opus-5-6", "claude-haiku-4-5-20251001", "claude-sonet-typo"):
        agent.session.set_model(name)
    [warning] = [event.text for event in agent.events if isinstance(event, e.Warned)]
    assert "claude-sonet-typo is not a known model. Did you mean claude-sonnet-" in warning
