"""The saved results of a study's episodes. An episode with no record has yet to be run."""

from dataclasses import dataclass, field
from pathlib import Path

from remind.core.errors import UsageError
from remind.research.study import records
from remind.research.study.checker import TaskVerdict
from remind.research.study.design import Design, EpisodeId
from remind.research.study.episode import EpisodeResult
from remind.research.study.known_mistake import KnownMistake

RESULT_FILE = "result.json"


@dataclass(frozen=True)
class StoredResult:
    """An `EpisodeResult` under the key names of format 1, which must not change."""

    verdict: TaskVerdict = "unfixed"
    repeated: bool = False
    lesson: KnownMistake = field(default_factory=KnownMistake)
    fault: str = ""


@dataclass(frozen=True)
class StoredEpisode:
    """The contents of an episode's result.json."""

    registration: str  # The hash of the registration that the episode ran under.
    attempt: int
    confined: bool
    result: StoredResult


@dataclass(frozen=True)
class EpisodeRecord:
    """The last attempt at an episode."""

    attempt: int  # Each attempt has its own folder, named by this number.
    confined: bool
    result: EpisodeResult


class EpisodeStore:
    """Loads and saves the results in a study's `folder`. `digest` is the registration's hash."""

    def __init__(self, folder: Path, design: Design, digest: str) -> None:
        self.folder, self.design, self.digest = folder, design, digest
        self.episodes: dict[EpisodeId, EpisodeRecord] = {}
        for episode_id in design.episode_ids():
            if (path := episode_id.folder(folder) / RESULT_FILE).exists():
                self.episodes[episode_id] = self._load(path)

    def save(self, episode_id: EpisodeId, record: EpisodeRecord) -> None:
        result = record.result
        stored = StoredResult(result.verdict, result.repeated, result.mistake, result.error)
        episode = StoredEpisode(self.digest, record.attempt, record.confined, stored)
        records.write(episode_id.folder(self.folder) / RESULT_FILE, episode)
        self.episodes[episode_id] = record

    def result(self, episode_id: EpisodeId) -> EpisodeResult | None:
        """Return the episode's result, or None if it has not run or had an infrastructure error."""
        record = self.episodes.get(episode_id)
        return record.result if record and not record.result.error else None

    def planned(self) -> list[EpisodeId]:
        """Return all episodes except those whose first episode made no mistake to repeat."""
        return [
            episode_id for episode_id in self.design.episode_ids() if self._is_needed(episode_id)
        ]

    def log(self, episode_id: EpisodeId) -> Path:
        """Return the path of the session log of the episode's last attempt."""
        attempt = episode_id.folder(self.folder) / str(self.episodes[episode_id].attempt)
        if not (logs := [*attempt.glob("sessions/*.jsonl")]):
            raise UsageError(
                f"{attempt} has no session log. Restore the log from a copy of the study."
            )
        return logs[0]

    def _is_needed(self, episode_id: EpisodeId) -> bool:
        first = self.result(episode_id.first)
        return episode_id.kind == "first" or first is None or bool(first.mistake.after)

    def _load(self, path: Path) -> EpisodeRecord:
        episode = records.read(path, StoredEpisode)
        if episode.registration != self.digest:
            raise UsageError(
                f"{path} belongs to another registration. "
                "Move that episode's folder out of this study."
            )
        stored = episode.result
        result = EpisodeResult(stored.verdict, stored.repeated, stored.lesson, stored.fault)
        return EpisodeRecord(episode.attempt, episode.confined, result)
