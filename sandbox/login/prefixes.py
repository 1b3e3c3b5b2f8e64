"""The commands that need the user's login, and the prefix that the user is asked to allow."""

import re
from collections.abc import Sequence
from itertools import takewhile

from remind.bash import programs
from remind.bash.traits import Trait

# A command that starts with one of these needs the login. The number is how many words its prefix
# has.
LOGIN_COMMANDS = {
    **dict.fromkeys(("gh", "glab", "aws", "az", "gcloud"), 3),
    **dict.fromkeys(("docker compose", "docker container", "docker image"), 3),
    **dict.fromkeys(("gh api", "glab api", "gh browse", "gh status", "gh search"), 2),
    **dict.fromkeys(("docker", "docker-compose", "podman", "kubectl"), 2),
    **dict.fromkeys(("git push", "git fetch", "git pull", "git ls-remote", "git clone"), 2),
    **dict.fromkeys(("ssh", "scp"), 1),
}
# These print the login itself, write anywhere or run any program, so each use is a question.
TOO_BROAD = re.compile(
    r"git clone|scp|(gh|glab) (auth|alias|config|ext\w*|codespace|cs|\w+ (clone|fork|download))\b.*"
    r"|(docker|podman)([ -]compose| container| image)? (run|exec|create|up|cp|save|export)"
    r"|aws (configure|sts|s3)\b.*|gcloud (auth|config)\b.*|az account\b.*|kubectl (config|cp)"
)
HELP_WORDS = {"--help", "--version", "help"}
SUBCOMMAND = re.compile(r"[a-z][a-z0-9-]*")


def login_prefix(words: Sequence[str]) -> list[str]:
    """Return the prefix to ask for, or an empty list if the command needs no login."""
    length = LOGIN_COMMANDS.get(" ".join(words[:2])) or LOGIN_COMMANDS.get(words[0])
    if not length or len(words) == 1 or words[1] in HELP_WORDS or words[-1] == "--help":
        return []
    return [words[0], *takewhile(SUBCOMMAND.fullmatch, words[1:length])]


def is_too_broad(prefix: Sequence[str]) -> bool:
    """Return whether allowing `prefix` for good would amount to turning the sandbox off."""
    text = " ".join(prefix)
    is_cut_short = len(prefix) < (LOGIN_COMMANDS.get(text) or LOGIN_COMMANDS.get(prefix[0], 0))
    return (
        is_cut_short
        or bool(TOO_BROAD.fullmatch(text))
        or programs.lookup(text).has(Trait.NO_PREFIX)
    )
