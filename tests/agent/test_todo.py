from remind.testing import call


def todo(*items):
    return call("todo", items=[{"text": text, "status": status} for text, status in items])


def test_the_list_is_replaced_but_the_users_items_stay(drive):
    agent = drive(sandbox__approve="ask")
    agent.session.memory.notes.add("Ring the bank", kind="todo", session=agent.session.id)
    first, second = todo(("Parse", "doing"), ("Print", "open")), todo(("Parse", "done"))
    agent.turn(first, second, "Done.")
    assert agent.results(1) == ["[open] Ring the bank\n[doing] Parse\n[open] Print"]
    assert agent.results(2) == ["[open] Ring the bank\n[done] Parse"]


def test_a_new_item_does_not_displace_a_similar_one(drive):
    agent = drive()
    old, new = (f"Add tests for the date parser of the {x} importer" for x in ("CSV", "XML"))
    agent.turn(todo((old, "open")), todo((new, "doing"), (old, "open")), "Done.")
    assert agent.results() == [f"[open] {old}\n[doing] {new}"]


def test_rewinding_the_conversation_takes_back_the_agents_to_dos(drive):
    earlier = drive()
    earlier.turn(todo(("Left over", "open")), "Done.")
    earlier.session.close()
    agent = drive()
    agent.session.memory.notes.add("Ring the bank", kind="todo", session=agent.session.id)
    agent.turn(todo(("Parse", "doing"), ("Print", "open")), "Done.")
    agent.turn(todo(("Parse", "done"), ("Deploy", "open"), ("Left over", "done")), "Done.")
    agent.choose("c")
    agent.session.rewind(2)
    assert {note.text: note.status for note in agent.session.memory.todos()} == {
        "Left over": "open",
        "Ring the bank": "open",
        "Parse": "doing",
        "Print": "open",
    }


def test_a_reworded_item_keeps_its_id_and_its_place(drive):
    agent = drive()
    agent.turn(todo(("Add a --json flag to the list command", "open"), ("Write docs", "open")))
    before = [note.id for note in agent.session.memory.todos()]
    agent.turn(todo(("Add --json to list in cli.py", "done"), ("Write docs", "doing")))
    assert agent.results() == ["[done] Add --json to list in cli.py\n[doing] Write docs"]
    assert [note.id for note in agent.session.memory.todos()] == before
