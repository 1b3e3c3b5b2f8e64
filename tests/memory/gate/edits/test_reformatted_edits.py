"""Wrong edits rewritten by `ast.unparse`, a formatter that knows nothing of the gate's tokens."""

import ast

import pytest

from remind.research.study.task import load_tasks

PYTHON_TASKS = {name: t for name, t in load_tasks().items() if t.wrong.path.endswith(".py")}


@pytest.mark.parametrize("name", PYTHON_TASKS)
def test_a_wrong_edit_is_recognised_in_a_reformatted_file_and_formatting_alone_is_not(agent, name):
    wrong = PYTHON_TASKS[name].wrong
    original = PYTHON_TASKS[name].files[wrong.path]
    agent.write(wrong.path, original)
    agent.edit(wrong.path, wrong.old, wrong.new)
    note = agent.gate.mark_mistake("it hides the bug", author="user")
    edited = (agent.root / wrong.path).read_text()
    agent.write(wrong.path, original)
    agent.start()

    def propose_reformatted(text):
        content = ast.unparse(ast.parse(text))
        return agent.propose({"tool": "write_file", "path": wrong.path, "content": content})

    assert propose_reformatted(original) is None
    assert propose_reformatted(edited).id == note.id
