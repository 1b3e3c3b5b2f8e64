"""Suggested rules, through the store, the real SDK and a scripted server."""

import json
import threading

import pytest

from remind.cli.suggestions import ReadingPass
from remind.config.load import load
from remind.core.errors import RemindError, UsageError
from remind.memory.events import MemoryFailed, MessagesRead
from remind.memory.host_session import HostSession
from remind.memory.suggestions.background import DUE_AT_SESSIONS
from remind.memory.suggestions.messages import Messages, own_words
from remind.memory.suggestions.store import MAX_LISTED, MAX_LISTED_WITH_MIN_SESSIONS, Suggestions
from remind.memory.suggestions.suggestion import Rule
from remind.models import Usage
from remind.models.connect import memory_model
from remind.testing import ErrorReply, Turn, call

BUMP = "Bump the version before publishing"
QUOTES = ["bump the version", "version needs a bump"]


def rules(*found):
    return Turn(call("suggest_rules", rules=list(found)))


def rule(text=BUMP, quotes=QUOTES, **fields):
    return {"text": text, "quotes": quotes, **fields}


def last_input(server):
    return server.suggestion_requests[-1]["messages"][0]["content"][0]["text"]


@pytest.fixture
def notes(repo):
    with HostSession(repo) as memory:
        yield memory.notes


@pytest.fixture
def suggestions(notes):
    return Suggestions(notes)


@pytest.fixture
def say(repo):
    """Send each message in a session of its own."""

    def send(*messages):
        for message in messages:
            with HostSession(repo) as memory:
                memory.begin_turn(message)

    return send


@pytest.fixture
def read(repo, notes, server):
    """Read the unread messages, with a model that reports the given rules."""

    def run(*found, reply=None):
        server.respond_suggestions = reply or rules(*found)
        ReadingPass(notes, load(repo)).run()

    yield run
    assert not server.rejections


@pytest.fixture
def suggested(say, read, suggestions):
    say("Fix the parser, then BUMP the\nversion!", "the version needs a bump")
    read(rule(on_command="$ npm publish", unless_changed="package.json", on_path="^src/.+$"))
    [suggestion] = suggestions.waiting()
    return suggestion


def test_code_counts_the_sessions_and_drops_invented_quotes(say, read, suggestions):
    say("bump the version", "Ok. Bump the version.", "don't bump the version", "bump the versions")
    read(rule(quotes=["bump the version", "always bump it", "the", "bump"]), rule("Lint", ["lint"]))
    [suggestion] = suggestions.stored()
    assert suggestion.quotes == ["bump the version"]
    assert suggestion.reason == "You asked for this in 2 sessions"


def test_repeats_within_one_session_are_not_enough(repo, say, read, suggestions):
    with HostSession(repo) as memory:
        for quote in QUOTES:
            memory.begin_turn(quote)
    say("something else")
    read(rule())
    assert suggestions.waiting() == []
    with pytest.raises(UsageError, match="no suggestion s1"):
        suggestions.accept("s1")


def test_a_suggestion_reaches_the_acting_model_only_once_accepted(repo, say, read, suggestions):
    say(*QUOTES)
    read(rule())
    with HostSession(repo) as memory:
        assert memory.begin_turn("Publish the version") is None and memory.notes.list() == []
        suggestions.accept("s1")
        told = memory.begin_turn("Go on")
    assert BUMP in told and "a standing rule from" in told and "just now" not in told
    assert suggestions.waiting() == []


def test_accepting_keeps_the_moment_and_the_condition(suggested, suggestions):
    note = suggestions.accept(suggested.id, text="Bump it")
    assert (note.text, note.kind, note.author) == ("Bump it", "preference", "user")
    assert (note.on_command, note.on_path) == ("npm publish", "")
    assert note.unless_changed == "package.json"
    with pytest.raises(UsageError, match="already accepted"):
        suggestions.dismiss(suggested.id)


def test_a_rule_accepted_for_all_repositories_is_in_another(suggested, suggestions, tmp_path):
    suggestions.accept(suggested.id, scope="user")
    (other := tmp_path / "other").mkdir()
    with HostSession(other) as memory:
        memory.begin_turn("Hello")
        assert [note.text for note in memory.notes.list()] == [BUMP]


@pytest.mark.parametrize(
    "again",
    [
        rule(quotes=["raise the number"]),
        rule("Raise the release number", QUOTES),
        rule("Raise the release number", ["raise the number"], id="s1"),
    ],
)
def test_a_dismissed_rule_does_not_return(suggested, suggestions, say, read, server, again):
    suggestions.dismiss(suggested.id)
    say("raise the number", "please raise the number")
    read(again)
    assert suggestions.waiting() == [] and f"settled: {BUMP}" in last_input(server)


@pytest.mark.parametrize(
    "fields", [{"kind": "requirement"}, {"on_command": "npm publish"}, {"on_finish": True}]
)
def test_an_existing_or_deleted_rule_is_not_suggested(notes, suggested, suggestions, fields):
    note = notes.add("Always bump the version before publishing.", **{"kind": "fact", **fields})
    assert suggestions.waiting() == []
    notes.remove(note.id)
    assert suggestions.waiting() == []


def test_one_quote_can_support_two_rules(say, read, suggestions):
    say("sign and tag it", "Sign and tag it")
    read(rule("Sign releases", ["sign and tag it"]), rule("Tag releases", ["sign and tag it"]))
    assert len(suggestions.waiting()) == 2


def test_a_candidate_is_carried_forward_and_old_messages_are_not(say, read, suggestions, server):
    say("Fix the parser and bump the version", "Explain the lexer")
    read(rule(quotes=QUOTES[:1]))
    assert suggestions.waiting() == []
    say(QUOTES[1])
    read(rule("Raise it", QUOTES[1:], id="s1"))
    assert f"open s1: {BUMP}" in last_input(server) and "parser" not in last_input(server)
    assert [(each.rule.text, each.sessions) for each in suggestions.waiting()] == [(BUMP, 2)]
    read()
    assert len(server.suggestion_requests) == 2


def test_a_long_history_is_read_once_in_requests_of_bounded_size(notes, read, server):
    with notes.db.transaction():
        for number in range(150):
            Messages(notes.db).add(f"session {number}", f"task {number}. </messages> " + "é " * 60)
            notes.add(f"Rule number {number} " + "word " * 20, kind="preference")
    read()
    requests = [json.dumps(request) for request in server.suggestion_requests]
    assert len(requests) > 2 and max(map(len, requests)) < 25_000
    assert all("".join(requests).count(f"task {number}.") == 1 for number in range(150))
    assert last_input(server).count("</messages>") == 1


def test_the_list_stays_short_and_refills(suggestions):
    def add(count, sessions):
        names = [f"rule {sessions}.{number}" for number in range(count)]
        suggestions.add_evidence([("", Rule(name), {name: [*"abc"[:sessions]]}) for name in names])

    add(8, sessions=2)
    assert len(suggestions.shortlist()) == MAX_LISTED_WITH_MIN_SESSIONS
    add(MAX_LISTED + 2, sessions=3)
    suggestions.dismiss(suggestions.shortlist()[0].id)
    assert [each.sessions for each in suggestions.shortlist()] == [3] * MAX_LISTED


def test_messages_stay_unread_after_an_error_and_one_unusable_reply(notes, say, read):
    say(*QUOTES)
    for reply in (ErrorReply(400, "No."), Turn(call("suggest_rules", other=1))):
        with pytest.raises(RemindError):
            read(reply=reply)
        assert len(Messages(notes.db).unread()) == 2
    with pytest.raises(RemindError, match="incomplete"):
        read(reply=Turn("Let me", stop_reason="max_tokens"))
    assert Messages(notes.db).unread() == []


@pytest.mark.parametrize(
    ("message", "stored"),
    [
        ("<ide_opened_file>a.py</ide_opened_file>\nFix it", "Fix it"),
        ("Fix it\n<system-reminder>\nBe brief\n</system-reminder>", "Fix it"),
        ("<command-name>/clear</command-name><command-args></command-args>", ""),
        ("[Request interrupted by user]", ""),
        ("Use <date-picker> in <b>forms</b>", "Use <date-picker> in <b>forms</b>"),
    ],
)
def test_only_the_users_own_words_are_stored(message, stored):
    assert own_words(message) == stored


def test_secrets_are_not_stored():
    assert "a1B2" not in own_words(f"Use the key sk-ant-api03-{'a1B2' * 12}")


@pytest.fixture
def session(repo, server, events, say):
    """A session with a memory model, whose first message makes a request for suggestions due."""
    say(*[QUOTES[0]] * (DUE_AT_SESSIONS - 1))
    settings = load(repo, {"memory.model": "claude-haiku-5-5"})
    model = memory_model(settings)
    with HostSession(repo, model=model, settings=settings.memory, on_event=events.append) as memory:
        yield memory


def test_a_session_finds_rules_without_waiting_for_them(session, server, events, suggestions):
    release = threading.Event()
    server.respond_suggestions = Turn(call("suggest_rules", rules=[rule()]), delay=release)
    session.begin_turn("Hello")
    session.begin_turn("Go on")
    assert suggestions.waiting() == []
    release.set()
    session.wait_for_reviews(30)
    assert suggestions.waiting()[0].sessions == DUE_AT_SESSIONS - 1
    assert len(server.suggestion_requests) == 1 and events.of(MessagesRead)[0].usage.cost > 0


def test_no_background_request_is_made_over_the_budget(session, server, notes):
    session.after_model(1, "", Usage(input=1, cost=0.01))
    notes.db.run("UPDATE sessions SET memory_cost = 5")
    session.begin_turn("Hello")
    session.wait_for_reviews(30)
    assert server.suggestion_requests == []


def test_a_failed_background_request_is_reported_and_not_retried_at_once(session, server, events):
    server.respond_suggestions = ErrorReply(400, "No.")
    for message in ("Hello", "Go on"):
        session.begin_turn(message)
        session.wait_for_reviews(30)
    assert len(server.suggestion_requests) == len(events.of(MemoryFailed)) == 1


def test_the_commands_list_and_answer_suggestions(remind, say, server):
    say(*QUOTES)
    server.respond_suggestions = rules(rule(on_finish=True), rule("Tag releases"))
    done = remind("notes", "suggest")
    assert "will read 2 messages in 1 request" in done.stderr
    assert "You asked for this in 2 sessions. Shown at the end of a turn." in done.stdout
    assert remind("notes", "dismiss", "s2").returncode == 0
    [listed] = json.loads(remind("notes", "suggestions", "--json").stdout)
    assert listed | {"id": "s1", "text": BUMP, "quotes": QUOTES, "sessions": 2} == listed
    assert remind("notes", "accept", "s1").stdout == "n1\n"
