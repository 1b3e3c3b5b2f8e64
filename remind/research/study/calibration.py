"""Summarise a calibration: a study of the no-memory arm alone. Needs no extra."""

from remind.agent import events as e
from remind.agent import session_log
from remind.agent.stats import SessionStats
from remind.core.text import plural
from remind.models import Usage
from remind.research.study import headroom
from remind.research.study.episode_store import EpisodeStore
from remind.research.study.listing import columns


def summary(store: EpisodeStore) -> str:
    """Return each task's results, their cost, and whether a study could show anything."""
    results = headroom.baseline(store)
    rows = [
        (
            task,
            f"{sum(each.repeated for each in episodes)}/{len(episodes)}",
            f"{sum(each.verdict == 'fixed' for each in episodes)}/{len(episodes)}",
        )
        for task, episodes in results.items()
    ]
    return "\n\n".join(
        [
            columns([("TASK", "WRONG FIX", "COMPLETED"), *rows]),
            _describe_usage(store),
            "\n".join(headroom.assess(results, store.design.thresholds)),
        ]
    )


def _describe_usage(store: EpisodeStore) -> str:
    usage, steps, limited = Usage(), 0, 0
    for episode_id in store.episodes:
        stats = SessionStats()
        for _, event in session_log.read(store.log(episode_id)):
            stats.apply(event)
            limited += isinstance(event, e.TurnEnded) and event.ending == "limit"
        usage, steps = usage + stats.agent, steps + stats.steps
    text = f"{plural(len(store.episodes), 'episode')} took {plural(steps, 'step')} and {usage}."
    if limited:
        text += f" {limited} ended at --max-steps or --max-cost, which can look like failure."
    return text
