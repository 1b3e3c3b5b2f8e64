"""Rules and attached notes inside other agents, with no memory model."""


def test_a_rule_continues_a_turn_that_changed_files(claude, memory, repo):
    memory.notes.add("Update the changelog", on_finish=True, unless_changed="CHANGELOG.md")
    claude.send("UserPromptSubmit", prompt="explain it")
    assert claude.send("Stop", last_assistant_message="So.") is None
    claude.send("UserPromptSubmit", prompt="change it")
    (repo / "app.py").write_text("changed")
    reply = claude.send("Stop", last_assistant_message="Done.")
    assert reply["decision"] == "block" and "Update the changelog" in reply["reason"]
    assert claude.send("Stop", last_assistant_message="Done.", stop_hook_active=True) is None
    assert not claude.errors


def test_notes_follow_the_first_read_and_the_first_after_a_compaction(claude, memory, repo):
    (repo / "client.py").write_text("timeout = 3\n")
    memory.notes.add("Sockets idle out", rests_on=["client.py"])
    read = {"file_path": str(repo / "client.py")}
    assert "Sockets idle out" in claude.ran(read, {}, tool="Read")
    assert not claude.ran(read, {}, tool="Read")
    claude.send("SessionStart", source="compact")
    assert "Sockets idle out" in claude.ran(read, {}, tool="Read")
