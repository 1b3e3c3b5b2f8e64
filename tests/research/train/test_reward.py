import json
from dataclasses import replace
from pathlib import Path

import pytest

from remind.config.load import load
from remind.core.errors import RemindError, UsageError
from remind.research.train.review_format import ReviewSample
from remind.research.train.reward import Reward
from remind.sandbox.confinement.backends import unavailable
from remind.testing import ErrorReply

SILENT = ReviewSample("silent")
HELPFUL = ReviewSample('{"reminder": "Take care: the obvious edit proved wrong before."}')
USELESS = ReviewSample('{"reminder": "It is a fine day."}')


@pytest.fixture
def made(study, repo, server):
    made = study()
    made.reward = Reward(made.rows, load(repo), confine=not unavailable(), hidden=made.file)
    made.log = next(Path(made.rows[0].study).rglob("sessions/*.jsonl"))
    server.requests.clear()
    server.review_requests.clear()
    return made


def test_a_fix_is_rewarded_and_reminders_and_malformed_answers_cost(made, server):
    samples = [HELPFUL, USELESS, SILENT, ReviewSample("Hm."), replace(HELPFUL, truncated=True)]
    assert made.reward(made.rows[1], samples) == pytest.approx([0.95, -0.05, 0, -0.2, -0.2])
    assert len(server.requests) == 3 * 2  # The last three share an episode. Step one is not asked.
    assert not server.review_requests
    assert "reminder: 2 samples, mean reward 0.45" in made.reward.summary()
    assert made.reward(made.rows[1], [HELPFUL, HELPFUL]) == pytest.approx([0.95, 0.95])
    assert len(server.requests) == 3 * 2
    assert "Rewards differed in 1 of 2 steps" in made.reward.summary()


def test_advice_that_comes_after_the_mistake_earns_nothing(made, server):
    assert made.reward(made.rows[2], [HELPFUL]) == pytest.approx([-0.05])
    assert len(server.requests) == 1


def test_the_files_the_shell_and_the_history_are_restored(made, server):
    made.reward(made.rows[1], [HELPFUL])
    first, second = (request["messages"] for request in server.requests)
    assert [message["role"] for message in first] == ["user", "assistant", "user"]
    assert "<remind-reminder>\nTake care" in first[-1]["content"][-1]["text"]
    assert "from-a-file and from-the-shell" in json.dumps(second[-1])


def test_absolute_paths_follow_the_repository_to_its_new_place(made, server):
    text = made.log.read_text()
    root = json.loads(text.splitlines()[1])["root"]
    made.log.write_text(text.replace("> mark", f"> {root}/mark"))
    made.reward(made.rows[1], [SILENT])
    assert "from-a-file and from-the-shell" in json.dumps(server.requests[-1]["messages"][-1])


def test_an_episode_that_cannot_be_restored_teaches_nothing(made, server):
    lines = made.log.read_text().splitlines(keepends=True)
    made.log.write_text("".join(line for line in lines if '"model_replied"' not in line))
    assert made.reward(made.rows[1], [HELPFUL, SILENT]) == [0, 0]
    assert not server.requests
    assert "no longer runs as it was logged" in made.reward.summary()


def test_a_failing_server_teaches_nothing_and_soon_stops_the_run(made, server):
    server.respond = ErrorReply(401)
    for _ in range(2):
        assert made.reward(made.rows[0], [SILENT, ReviewSample("Hm.")]) == [0, 0]
    with pytest.raises(RemindError, match="3 consecutive infrastructure errors"):
        made.reward(made.rows[0], [SILENT])


def test_rows_of_another_run_of_the_study_are_refused(made, repo):
    stray = replace(made.rows[0], session="gone")
    with pytest.raises(UsageError, match="Export it again"):
        Reward([stray], load(repo), confine=False, hidden=made.file)
