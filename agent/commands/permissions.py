"""`/permissions`: list the sandbox's grants, and withdraw one."""

from remind.agent.commands.allow_import import import_allow_rules, importable
from remind.agent.commands.results import CommandResult, MenuItem, MenuResult, TextResult
from remind.agent.session import Session
from remind.core.errors import UsageError
from remind.sandbox.grants import SCOPE_LABELS

NO_GRANTS = "Nothing is granted. A command that needs a host, a port, a folder or your login asks."
USAGE = "Usage: /permissions, /permissions import, or /permissions withdraw VALUE from its list"


def permissions(session: Session, argument: str) -> CommandResult:
    scopes = session.grants.scopes()
    if argument == "import":
        import_allow_rules(session)
        return None
    if argument:
        verb, _, value = argument.partition(" ")
        matching = [grant for grant in scopes if grant.value == value.strip()]
        if verb != "withdraw" or not matching:
            raise UsageError(USAGE)
        for grant in matching:
            session.withdraw(grant)
        return None
    items = [
        MenuItem(f"/permissions withdraw {grant.value}", f"May {grant}", SCOPE_LABELS[scope])
        for grant, scope in scopes.items()
    ]
    if session.shell.confined and session.shell.network:
        items.append(MenuItem("/network off", "May use the whole network"))
    if importable(session):
        items.append(MenuItem("/permissions import", "Review Claude Code's allow rules for import"))
    if not items:
        return TextResult(NO_GRANTS)
    return MenuResult("Permissions: choose one to withdraw it", (MenuItem("", "Keep all"), *items))
