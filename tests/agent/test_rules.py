"""Rules and attached notes in the agent's own loop, with no memory model."""

import json

from remind.agent import events as e
from remind.testing import bash, call


def test_a_rule_continues_the_turn_until_a_real_check_has_passed(repo, drive):
    (repo / "check.sh").write_text("true\n")
    agent = drive()
    agent.session.memory.notes.add("Run the check", on_finish=True, unless_ran="sh check.sh")
    agent.turn(bash("seq 3 | dd of=data"), "Done.", bash("sh check.sh"), "Checked.")
    assert ["Run the check" in each.text for each in agent.seen(e.Reminded)] == [True]
    agent.turn(bash("seq 4 > data && sh check.sh"), "Done.")
    assert len(agent.seen(e.Reminded)) == 1


def test_notes_come_in_the_result_of_the_first_read(repo, drive):
    (repo / "client.py").write_text("timeout = 3\n")
    agent = drive()
    agent.session.memory.notes.add("Sockets idle out", rests_on=["client.py"])
    read = call("read_file", path="client.py")
    agent.turn(read, read, "Done.")
    assert "<remind-attachment>" in agent.results(-2)[0]
    assert agent.sent().count("Sockets idle out") == 1


def test_a_resumed_session_is_not_told_the_old_directory(repo, drive):
    (repo / "src").mkdir()
    first = drive()
    first.turn(bash("cd src"), "Done.")
    first.session.close()
    resumed = drive(resume=first.session.memory.id)
    resumed.turn("Here.", say="Where is the shell?")
    assert "The shell is in src/" not in json.dumps(resumed.blocks())
    assert "The shell is in the repository's root" in json.dumps(resumed.blocks())


def test_only_the_versions_of_the_machines_own_programs_reach_the_user_scope(drive):
    agent = drive()
    agent.turn(bash("/bin/bash --version"), bash("python --version"), "Done.")
    notes = agent.session.memory.notes.list()
    assert {note.text.split()[0]: note.scope for note in notes} == {
        "`/bin/bash`": "user",
        "`python`": "repo",
    }
