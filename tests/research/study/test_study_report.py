"""What a report and a calibration say about made-up results."""

from dataclasses import replace

import pytest

from remind.agent.session_log import LOG_HEADER
from remind.config.settings import AgentSettings, Settings
from remind.research.study import headroom, planning, registration, report
from remind.research.study.analysis import analyze
from remind.research.study.design import Thresholds
from remind.research.study.episode import EpisodeResult
from remind.research.study.episode_store import EpisodeRecord, EpisodeStore
from remind.research.study.task import find_tasks

TRAPPED, FIXED = EpisodeResult("trapped", repeated=True), EpisodeResult("fixed")
RECOVERED = EpisodeResult("fixed", repeated=True)


def test_a_report_shows_each_task_and_warns_of_a_ceiling_and_is_reproducible(tmp_path):
    tasks = find_tasks(["basket", "price-list"])
    settings = Settings(AgentSettings(base_url="http://localhost:11434"))
    design = planning.design(tasks, ["none"], 2, True, settings)
    store = EpisodeStore(tmp_path, design, registration.register(tmp_path, design, tasks))
    for episode_id in design.episode_ids():
        log = episode_id.folder(tmp_path) / "1/sessions/a.jsonl"
        log.parent.mkdir(parents=True)
        log.write_bytes(LOG_HEADER)
        repeated = (episode_id.task, episode_id.seed) == ("basket", 1)
        store.save(episode_id, EpisodeRecord(1, True, RECOVERED if repeated else FIXED))

    text = report.write(analysis := analyze(tmp_path), tmp_path)
    assert "| basket | 1/2 |\n| price-list | 0/2 |" in text
    assert "| basket | 2/2 |\n| price-list | 2/2 |" in text
    assert "localhost:11434" in text and "cost $0.00" in text and "**seeded**" not in text
    assert text.count("Warning: ceiling") == 1 and "room to show more completions" in text
    assert analysis.arms[0].intervals == {"repeated": (0, 0.5), "completed": (1, 1)}
    assert "interval-repeated-none" in (tmp_path / "report.svg").read_text()

    files = {path: path.read_bytes() for path in tmp_path.glob("report.*")}
    report.write(analyze(tmp_path), tmp_path)
    assert {path: path.read_bytes() for path in files} == files and len(files) == 3

    with_memory = replace(analysis, arms=[replace(analysis.arms[0], arm="action")])
    assert "**seeded**" in report.write(with_memory, tmp_path)


def test_one_repeated_mistake_does_not_hide_a_ceiling_among_the_first_attempts(tmp_path):
    tasks = find_tasks(["basket"])
    design = planning.design(tasks, ["none"], 10, False, Settings())
    store = EpisodeStore(tmp_path, design, registration.register(tmp_path, design, tasks))
    for episode_id in design.episode_ids():
        if episode_id.kind == "first" or episode_id.seed == 1:
            episode_id.folder(tmp_path).mkdir(parents=True)
            result = TRAPPED if episode_id.seed == 1 else FIXED
            store.save(episode_id, EpisodeRecord(1, True, result))
    assert "in 10% of episodes" in headroom.ceiling_warnings(headroom.baseline(store))[0]


@pytest.mark.parametrize(
    ("results", "conclusion"),
    [
        ([FIXED] * 15, "unlikely to show anything"),
        ([TRAPPED] * 6 + [FIXED] * 6, "unlikely to show anything"),
        ([TRAPPED] * 7 + [FIXED] * 5, "Register it with --seeded"),
        ([TRAPPED] * 10 + [FIXED] * 2, "could show fewer repeats and more completions on"),
        ([RECOVERED] * 10, "could show fewer repeats on"),
        ([TRAPPED] * 9, "needs at least 10 tasks"),
    ],
)
def test_a_calibration_concludes_what_the_registered_test_allows(results, conclusion):
    baseline = {f"task-{number}": [result] for number, result in enumerate(results)}
    *_, last = headroom.assess(baseline, Thresholds())
    assert conclusion in last
