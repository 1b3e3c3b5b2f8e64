"""`remind learn` as a source of suggested rules: messages, cost, answers and memory files."""

import io
import re
import sys

import pytest
import zstandard

from remind.cli import main
from remind.memory.host_session import HostSession
from remind.memory.suggestions.messages import Messages
from remind.memory.suggestions.store import Suggestions
from remind.testing import ErrorReply, Turn, call
from tests.history.test_histories import MISSING, THEN, claude, iso, lines

ASKED = ["Fix it and bump the version", "Please bump the version"]
RULES = [
    {"text": "Bump the version", "quotes": ["bump the version"]},
    {"text": "Raise the release number", "quotes": ASKED},
]


def said(session, content, uuid=None, **flags):
    record = {"type": "user", "sessionId": session, "uuid": uuid, "timestamp": iso(THEN), **flags}
    return {**record, "message": {"role": "user", "content": content}}


@pytest.fixture
def memory(repo):
    with HostSession(repo, session="claude-code-a") as memory:
        yield memory


@pytest.fixture
def learn(repo, home, capsys, monkeypatch):
    """Run the command on transcripts with these contents, by default two with one request."""

    def run(*flags, contents=None, typed="", terminal=False):
        if contents is None:
            contents = [lines([said(*pair)]) for pair in zip("ab", ASKED, strict=True)]
            contents.append(claude([MISSING], repo))
        files = [home / f"{n}.jsonl" for n in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_text(content)
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: terminal)
        assert main(["learn", *flags, *map(str, files)]) == 0
        return "".join(capsys.readouterr())

    return run


def stored(memory):
    return sorted((each.session, each.text) for each in Messages(memory.notes.db).recent())


def test_each_message_is_stored_once_and_generated_text_is_not(learn, memory):
    memory.begin_turn("First\n")
    blocks = [{"type": "text", "text": text} for text in ("<ide_selection>x</ide_selection>", "Go")]
    parent = [
        said("a", "First", "1"),
        said("a", blocks, "2"),
        said("a", "A skill's body", isMeta=True),
        said("a", "A sub-agent's prompt", isSidechain=True),
        said("a", "A summary", isCompactSummary=True),
        said("a", "<task-notification>Done</task-notification>"),
        said("a", [{"type": "tool_result", "tool_use_id": "t", "content": "Output"}]),
    ]
    fork = [said("b", "First", "1"), said("b", "Forked", "3")]
    for _ in range(2):
        learn(contents=[lines(fork), lines(parent)])
    expected = [("claude-code-a", "First"), ("claude-code-a", "Go"), ("claude-code-b", "Forked")]
    assert stored(memory) == expected


@pytest.mark.parametrize("compressed", [False, True])
def test_codex_rollouts_of_this_repository_are_found(learn, memory, repo, home, compressed):
    item = {"type": "UserMessage", "content": [{"type": "text", "text": "Hello"}]}
    (folder := home / ".codex/sessions/2026/01/02").mkdir(parents=True)
    for name, cwd, source in (("a", repo, "cli"), ("b", home, "cli"), ("c", repo, {"subagent": 1})):
        records = [
            {"type": "session_meta", "payload": {"id": name, "cwd": str(cwd), "source": source}},
            {"type": "event_msg", "payload": {"type": "item_completed", "item": item}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": "Again"}},
        ]
        if compressed:
            frames = [zstandard.compress(f"{lines([record])}\n".encode()) for record in records]
            (folder / f"rollout-{name}.jsonl.zst").write_bytes(b"".join(frames))
        else:
            (folder / f"rollout-{name}.jsonl").write_text(lines(records))
    (folder / "rollout-damaged.jsonl.zst").write_text("not compressed")
    learn("--yes", contents=[])
    assert stored(memory) == [("codex-a", "Again"), ("codex-a", "Hello")]


def test_without_a_key_the_lessons_and_the_messages_are_kept(learn, memory):
    printed = learn("--yes")
    assert "Added 1 note" in printed and "need a model" in printed
    assert len(Messages(memory.notes.db).unread()) == 3


def test_a_model_error_loses_nothing(learn, memory, server):
    server.respond_suggestions = ErrorReply(403, "No credit.")
    assert "No credit" in learn("--yes")
    assert len(memory.notes.list()) == 1 and len(Messages(memory.notes.db).unread()) == 3


def test_the_cost_is_stated_and_a_refusal_also_stops_background_requests(learn, memory, server):
    printed = learn(typed="n\n", terminal=True)
    assert re.search(r"3 messages in 1 request: about [\d,]+ tokens, .?\$", printed)
    assert server.suggestion_requests == []
    assert Messages(memory.notes.db).unread(deferred=False) == []


def test_a_script_that_names_the_files_keeps_its_input_and_spends_nothing(learn, server):
    assert "Nothing was spent" in learn(typed="yes\n")
    assert sys.stdin.read() == "yes\n" and server.suggestion_requests == []


def test_yes_lists_the_suggestions_and_accepts_none(learn, memory, server):
    server.respond_suggestions = Turn(call("suggest_rules", rules=RULES))
    assert "You asked for this in 2 sessions" in learn("--yes", terminal=True)
    assert [note.kind for note in memory.notes.list()] == ["failure"]


def test_suggestions_and_lessons_are_answered_one_by_one(learn, memory, server):
    server.respond_suggestions = Turn(call("suggest_rules", rules=RULES))
    learn(typed="y\n?\ne\nBump it\nl\nd\ny\nd\n", terminal=True)
    assert [(note.text, note.scope) for note in memory.notes.list()] == [("Bump it", "user")]
    assert Suggestions(memory.notes).waiting() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_agents_memory_files_become_suggestions(learn, memory, repo, home, encoding):
    claude_memory = f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(repo))}/memory"
    files = {
        f"{claude_memory}/MEMORY.md": "- [Tabs](a.md) — indentation\n- Answer briefly",
        f"{claude_memory}/a.md": "---\nmetadata:\n  type: feedback\n---\nUse tabs.\n**Why:** habit",
        f"{claude_memory}/b.md": "---\ntype: reference\n---\nThe wiki is elsewhere.",
        f"{claude_memory}/c.md": "# Title\nNever squash.",
        ".codex/memories/MEMORY.md": (
            f"# Task Group: here\napplies_to: cwd={repo}; reuse_rule=any\n## User preferences\n"
            "- Sign commits [Task 1]\n- Use tabs\n## Reusable knowledge\n- It is old\n"
            f"# Task Group: other\napplies_to: cwd={repo}-web\n## User preferences\n- Use spaces"
        ),
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding, newline="\r\n")
    assert "From Codex's memory" in learn(contents=[])
    suggestions = Suggestions(memory.notes)
    suggestions.dismiss("s1")
    learn(contents=[])
    waiting = [each.rule.text for each in suggestions.waiting()]
    assert waiting == ["Use tabs.", "Never squash.", "Sign commits"] and memory.notes.list() == []
