import pytest

from remind.core.actions import Action
from remind.memory.host_session import HostSession
from remind.memory.user_store import user_store_path


@pytest.fixture
def here(repo):
    with HostSession(repo) as session:
        yield session


@pytest.fixture
def there(tmp_path, events):
    (tmp_path / "other").mkdir()
    with HostSession(tmp_path / "other", on_event=events.append) as session:
        yield session


def texts(session):
    session.notes.refresh()
    return [note.text for note in session.notes.list()]


def test_a_user_rule_is_recalled_in_every_repository(here, there):
    here.notes.add("Use British spelling", kind="preference", scope="user")
    here.notes.add("Use tabs", kind="preference")
    recalled = there.begin_turn("hello")
    assert "British" in recalled and "tabs" not in recalled


def test_a_user_rule_holds_an_action_elsewhere_and_its_counts_are_shared(here, there):
    note = here.notes.add("Ask first", kind="preference", scope="user", on_command="git push")
    assert "Ask first" in there.propose(Action.bash("git push")).advisory.text
    here.notes.refresh()
    assert here.notes.get(note.id).warned == 1


def test_edits_deletions_and_changes_of_scope_reach_every_repository(here, there):
    note = here.notes.add("one", scope="user")
    assert texts(there) == ["one"]
    [copy] = there.notes.list()
    there.notes.update(copy.id, text="two")
    here.notes.update(note.id, pinned=True)  # This must not bring the old text back.
    assert texts(here) == texts(there) == ["two"]
    there.notes.remove(copy.id)
    assert texts(here) == []
    there.notes.restore(copy.id)
    assert texts(here) == ["two"]
    here.notes.update(note.id, scope="repo")
    assert (texts(here), texts(there)) == (["two"], [])


def test_a_running_session_is_told_of_a_user_rule_added_elsewhere(here, there):
    there.begin_turn("hello")
    here.notes.add("Use British spelling", kind="preference", scope="user")
    assert "British" in there.before_model().note_changes
    assert not there.before_model().text


def test_the_user_store_is_created_only_when_it_is_needed(here):
    here.remember("Use tabs")
    here.begin_turn("hello")
    assert not user_store_path().exists()


def test_a_corrupt_user_store_is_reported_and_repository_notes_still_work(there, events):
    there.remember("Use tabs")
    user_store_path().write_bytes(b"not a database" * 100)
    assert "tabs" in there.begin_turn("hello")
    assert "corrupt" in events[0].message


def test_a_write_does_not_cause_the_users_notes_to_be_read_again(here, there):
    here.notes.add("one", scope="user")
    here.notes.refresh()
    here.notes.add("two", scope="user")
    changes = here.notes.db.rows("SELECT total_changes()")[0][0]
    here.notes.refresh()
    assert here.notes.db.rows("SELECT total_changes()")[0][0] == changes

    there.notes.add("three", scope="user")
    here.notes.add("four", scope="user")  # This must not hide the other repository's change.
    assert sorted(texts(here)) == sorted(texts(there)) == ["four", "one", "three", "two"]
