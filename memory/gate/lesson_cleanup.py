"""Make the lessons of a recorded history fit to keep: portable, safe to run, and without twins."""

import os
import re
import shlex
from collections.abc import Iterable

from remind.bash import effects as fx
from remind.bash.commands import ParsedCommand, ShellContext, SimpleCommand

HOME_FOLDER = r"(?<![\w/.~-])(?:/(?:Users|home)/[\w.-]+|/root)(?![\w.-])"
LEADING_CD = r"""cd +("[^"$`]+"|'[^']+'|[^\s;&|"'$`]+) *(?:&&|;) *"""
# Matched against a command's program and arguments.
DESTRUCTIVE_COMMAND = (
    r"(?:rm|rmdir|unlink|shred|dd|truncate|rimraf|kill|pkill|killall|dropdb|mkfs\S*)(?: |$)"
    r"|(?:xargs|find|(?:ba|z)?sh) .*\b(?:rm|kill|delete)\b"
    r"|git .*\b(?:clean|reset|restore|rm|drop|remove|prune)\b|git .* (?:-D|-f|--force\S*)(?: |$)"
    r"|(?:docker|podman|kubectl|terraform)\S* (?:.* )?(?:rmi?|prune|down|delete|destroy)\b"
    r"|.* --delete\b"
)


class PathRewriter:
    """Replaces absolute paths in the repository by relative ones, and home folders by `~`.

    `roots` are the places at which the repository was checked out.
    """

    def __init__(self, roots: Iterable[str]) -> None:
        folders = {root.rstrip("/") for root in roots}
        checkouts = [f for f in folders if f.startswith("/") and not re.fullmatch(HOME_FOLDER, f)]
        longest_first = sorted(map(re.escape, checkouts), key=len, reverse=True)
        self._root = rf"(?<![\w/.~-])(?:{'|'.join(longest_first) or '(?!)'})(?![\w.-])"

    def text(self, text: str, cwd: str = ".") -> str:
        """Rewrite any text. `cwd` is the folder, from the root, to which paths become relative."""

        def relative(match: re.Match[str]) -> str:
            slash = "/" if match[0].endswith("/") else ""
            path = os.path.relpath(f"/checkout{match[1]}", os.path.join("/checkout", cwd))
            return path + slash

        def home(match: re.Match[str]) -> str:
            starts_word = text[match.start() - 1 : match.start()] in ("", " ", "`")
            return "~" if starts_word else "$HOME"

        text = re.sub(rf"{self._root}([\w./@+-]*)", relative, text)
        return re.sub(HOME_FOLDER, home, text)

    def command(self, command: str, cwd: str = ".") -> str:
        """Rewrite a command that starts in `cwd`. A `cd` that then leads nowhere is removed."""
        cwd = self.text(cwd) if cwd.startswith("/") else cwd
        if not (cd := re.match(LEADING_CD, command)):
            return self._without_cd(command, cwd)
        target, rest = self.text(cd[1].strip("\"'"), cwd), command[cd.end() :]
        if target.startswith(("/", "~")):
            return re.sub(HOME_FOLDER, "$HOME", command)
        rest = self._without_cd(rest, os.path.join(cwd, target))
        return rest if target == "." else f"cd {shlex.quote(target)} && {rest}"

    def _without_cd(self, command: str, cwd: str) -> str:
        """Rewrite a command. A program keeps a slash, or the shell would look for it on PATH."""

        def program(match: re.Match[str]) -> str:
            path = self.text(match[2], cwd)
            return match[1] + (path if "/" in path else f"./{path}")

        return self.text(re.sub(rf"(^|[;&|] *)({self._root}/\S+)", program, command), cwd)


def is_destructive(command: str) -> bool:
    """Return whether a command deletes files or data, discards work, or ends processes."""
    parsed = ParsedCommand(command, ShellContext())
    return any(
        re.match(DESTRUCTIVE_COMMAND, " ".join((each.program, *each.words[1:])))
        for each in (*parsed.commands, *parsed.nested)
    )


def only_views(command: str) -> bool:
    return not _working_commands(command)


def fix_identity(command: str) -> str:
    """Return what a fix does, without its `cd`, its redirections and the filters of its output."""
    return " && ".join(" ".join(each.argv) for each in _working_commands(command))


def _working_commands(command: str) -> list[SimpleCommand]:
    commands = ParsedCommand(command, ShellContext()).commands
    return [each for each in commands if each.program != "cd" and not fx.is_read_only(each)]
