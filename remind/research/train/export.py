"""From logged reviews to training rows."""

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
from remind.research.study.ledger import Ledger
from remind.research.train.corrections import Corrections
from remind.research.train.rows import Row, is_held_out

# The other arms' reviews answer a prompt that the product never sends.
AS_SHIPPED = [name for name, arm in ARMS.items() if arm.shipped or arm.reviews == "selective"]
Outcomes = list[tuple[Reviewed, str]]


def from_study(folder: Path) -> Iterator[Row]:
    """The reviews of a study's ended episodes. A task and its twin count as one task."""
    ledger = Ledger(folder, *registration.load(folder))
    for slot in ledger.entries:
        if slot.arm in AS_SHIPPED and (result := ledger.result(slot)):
            path = ledger.log(slot)
            study = str(folder.resolve()) if ARMS[slot.arm].reviews else ""
            for _, event in session_log.read(path):
                if isinstance(event, Reviewed) and not event.fault:
                    yield _row(event, slot.task, path.stem, result.verdict, study=study)


def from_repository(root: Path) -> Iterator[Row]:
    """The reviews of our own sessions here, and of other agents' while the store holds them."""
    store = state_dir(root) / FILE_NAME
    with closing(Database(store)) as db:
        corrections = Corrections(Notes(db))
        sessions = {id: _stored(db, id) for id in activity.session_ids(db)}
    for path in session_log.log_dir(root).glob("*.jsonl"):
        sessions[path.stem] = _logged([event for _, event in session_log.read(path)])
    for session, (request, reviews) in sorted(sessions.items()):
        task = f"request-{hashlib.sha256(ascii(request.split()).encode()).hexdigest()[:12]}"
        for review, outcome in reviews:
            if not review.fault:
                mended = corrections.apply(review, session)
                corrected = mended.output != normalize(review.output)
                yield _row(mended, task, session, outcome, corrected=corrected)


def _stored(db: Database, session: str) -> tuple[str, Outcomes]:
    messages = activity.ActivityLog(db, session).user_messages()
    reviews, _ = activity.reviews(db, session)
    return messages[0].text if messages else session, [(review, "") for review in reviews]


def _logged(events: Sequence[e.Event]) -> tuple[str, Outcomes]:
    """The first request, and each review with the ending of the turn in which it came."""
    request = next((event.text for event in events if isinstance(event, e.MessageSent)), "")
    reviews: Outcomes = []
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
) -> Row:
    """Redacted once more, since the rules may have grown since the review was logged."""
    return Row(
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
