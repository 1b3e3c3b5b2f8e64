"""Offer Claude Code's `allow` rules to the user, who alone can turn them into grants."""

from remind.agent.questions import Option, OptionQuestion
from remind.agent.session import Session
from remind.core.errors import RemindError
from remind.core.files import write_atomically
from remind.core.paths import state_dir
from remind.core.text import plural
from remind.sandbox.grants import Grant

OPTIONS = (Option("y", "Allow these in this repository"), Option("n", "No"))
OFFERED_MARKER = "allow-rules-offered"


def importable(session: Session) -> dict[Grant, str]:
    """Return the grants that `allow` rules describe and the user lacks, each with its file."""
    held = session.grants.scopes()
    return {
        grant: rule.source
        for rule in session.conventions.catalog.permission_rules
        if rule.effect == "allow" and (grant := rule.as_grant()) and grant not in held
    }


def first_offer(session: Session) -> str:
    """Return a notice about the rules that can be imported, once for each repository, or ""."""
    marker = state_dir(session.root) / OFFERED_MARKER
    if marker.exists() or not (grants := importable(session)):
        return ""
    write_atomically(marker, b"")
    return (
        f"Claude Code's settings have {plural(len(grants), 'allow rule')} that remind does not "
        "use. To review them: /permissions import"
    )


def import_allow_rules(session: Session) -> None:
    if not (grants := importable(session)):
        raise RemindError("Claude Code's settings have no allow rule that could be imported.")
    answer = session.ask(_question(grants))
    if answer.by_user and answer.key == "y":
        session.allow(list(grants))


def _question(grants: dict[Grant, str]) -> OptionQuestion:
    sections = [
        f"From {source}, the agent may:\n"
        + "\n".join(f"- {grant}" for grant, origin in grants.items() if origin == source)
        for source in dict.fromkeys(grants.values())
    ]
    left_out = "Rules for one exact command, for paths and for whole tools are left out."
    return OptionQuestion("Import these allow rules?", "\n\n".join([*sections, left_out]), OPTIONS)
