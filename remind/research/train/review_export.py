"""Convert the reviews logged in studies and repositories to training rows."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from remind.agent import events as e
from remind.agent import session_log
from remind.core.paths import state_dir
from remind.core.redact import redact
from remind.memory import activity
from remind.memory.database import FILE_NAME, Database
from remind.memory.events import Reviewed
from remind.memory.notes import Notes
from remind.memory.review.answer import normalize
from remind.research.study import registration
from remind.research.study.arms import ARMS
from remind.research.study.episode_store import EpisodeStore
from remind.research.train.corrections import UserCorrections
from remind.research.train.dataset import TrainingRow, is_held_out

# The other arms' reviews answer a prompt that the product never sends.
EXPORTED_ARMS = [name for name, arm in ARMS.items() if arm.shipped or arm.reviews == "selective"]
ReviewOutcomes = list[tuple[Reviewed, str]]


def from_study(folder: Path) -> Iterator[TrainingRow]:
    """Yield a row for each review in a study. A task and its twin count as one task."""
    store = EpisodeStore(folder, *registration.load(folder))
    for episode_id in store.episodes:
        if episode_id.arm in EXPORTED_ARMS and (result := store.result(episode_id)):
            path = store.log(episode_id)
            study = str(folder.resolve()) if ARMS[episode_id.arm].reviews else ""
            for _, event in session_log.read(path):
                if isinstance(event, Reviewed) and not event.error:
                    yield _row(event, episode_id.task, path.stem, result.verdict, study=study)


def from_repository(root: Path) -> Iterator[TrainingRow]:
    """Yield a row for each review in a repository's session logs and store.

    Reviews of other agents' sessions exist only in the store, until they are pruned.
    """
    store = state_dir(root) / FILE_NAME
    with closing(Database(store)) as db:
        corrections = UserCorrections(Notes(db))
        sessions = {id: _reviews_in_store(db, id) for id in activity.session_ids(db)}
    for path in session_log.log_dir(root).glob("*.jsonl"):
        sessions[path.stem] = _reviews_in_log([event for _, event in session_log.read(path)])
    for session, (request, reviews) in sorted(sessions.items()):
        task = f"request-{hashlib.sha256(ascii(request.split()).encode()).hexdigest()[:12]}"
        for review, outcome in reviews:
            if not review.error:
                revised = corrections.apply(review, session)
                corrected = revised.output != normalize(review.output)
                yield _row(revised, task, session, outcome, corrected=corrected)


def _reviews_in_store(db: Database, session: str) -> tuple[str, ReviewOutcomes]:
    messages = activity.ActivityLog(db, session).user_messages()
    reviews, _ = activity.reviews(db, session)
    return messages[0].text if messages else session, [(review, "") for review in reviews]


def _reviews_in_log(events: Sequence[e.Event]) -> tuple[str, ReviewOutcomes]:
    """Return the first request, and each review with the ending of its turn."""
    request = next((event.text for event in events if isinstance(event, e.MessageSent)), "")
    reviews: ReviewOutcomes = []
    waiting: list[Reviewed] = []
    ending = ""
    for event in events:
        match event:
            case e.MessageSent():
                ending = ""
            case e.TurnEnded():
                ending = event.ending
            case Reviewed():
                waiting.append(event)
        if ending:
            reviews += [(review, ending) for review in waiting]
            waiting.clear()
    return redact(request), reviews + [(review, "") for review in waiting]


def _row(
    review: Reviewed,
    task: str,
    session: str,
    outcome: str,
    *,
    study: str = "",
    corrected: bool = False,
) -> TrainingRow:
    """Build a row. The input is redacted again, in case rules were added since it was logged."""
    return TrainingRow(
        task=task,
        held_out=is_held_out(task),
        input=redact(review.input),
        output=normalize(review.output),
        teacher=review.model,
        corrected=corrected,
        outcome=outcome,
        session=session,
        review=review.review,
        study=study,
    )
