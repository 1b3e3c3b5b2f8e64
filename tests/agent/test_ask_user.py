import pytest

from remind.agent.questions import Answer
from remind.testing import call

ASK = call("ask_user", question="Which database?", options=["SQLite", "Postgres"])


@pytest.mark.parametrize(
    ("answers", "result"),
    [
        ([Answer("option", key="2")], "The user answered: Postgres"),
        ([Answer("option", "DuckDB", key="t")], "The user answered: DuckDB"),
        ([Answer("option", key="s")], "say what you assumed"),
        ([], "say what you assumed"),
    ],
)
def test_the_model_gets_the_answer_or_is_told_to_decide(drive, answers, result):
    agent = drive()
    agent.answers = list(answers)
    agent.turn(ASK, "Done.")
    assert result in agent.results()[0]
