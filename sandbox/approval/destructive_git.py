"""The git commands that discard history, uncommitted changes or untracked files."""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from remind.bash.commands import SimpleCommand
from remind.bash.read_only_forms import has_flag
from remind.core.git import run_git
from remind.sandbox.approval.destructive_words import unquote
from remind.sandbox.snapshots.git_index import modified_files

OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree")
# For each subcommand: a pattern that its arguments contain, and what it then does. A rebase and
# `commit --amend` are absent, because they keep the work in new commits.
LOST_HISTORY = {
    "push": (
        r" (-\w*[fd]\w*|--force\S*|--delete|--mirror|--prune|[+:]\S+) ",
        "overwrites or deletes a remote branch",
    ),
    "stash": (r"^ (drop|clear) ", "deletes stashed changes"),
    "branch": (r" (-\w*[DMf]\w*|--force) ", "may discard a branch's commits"),
    "checkout": (r" -B \S+ (?!-)\S", "may discard a branch's commits"),
    "switch": (r" (-C|--force-create) \S+ (?!-)\S", "may discard a branch's commits"),
    "reset": (r"^(?=.* --hard ).* (?!-|HEAD |@ )\S", "may discard commits"),
    "reflog": (r"^ (expire|delete|drop) ", "deletes the record of earlier commits"),
    "gc": (r" --prune=(now|all) ", "deletes unreferenced commits"),
    "prune": (r"", "deletes unreferenced commits"),
    "update-ref": (r" -d ", "deletes a ref"),
    "filter-branch": (r"", "rewrites history"),
    "filter-repo": (r"^(?!.* --analyze )", "rewrites history"),
    "worktree": (r"^ remove .*(-f|--force) ", "deletes a worktree with its changes"),
    "submodule": (r"^ deinit .*(-f|--force) ", "deletes a submodule's changes"),
}


class GitCommand(NamedTuple):
    folder: Path
    subcommand: str
    arguments: list[str]

    @classmethod
    def of(cls, command: SimpleCommand) -> "GitCommand":
        folder, words = Path(command.context.cwd), command.words[1:]
        while words and words[0].startswith("-"):
            if words[0] == "-C":
                folder = folder.joinpath(*words[1:2])
            words = words[2 if words[0] in OPTIONS_WITH_VALUE else 1 :]
        return cls(folder, "".join(words[:1]), words[1:])

    def lost_history(self) -> str:
        """Return a phrase that says how the command loses history, or an empty string."""
        if self.subcommand not in LOST_HISTORY or self._is_dry_run:
            return ""
        pattern, effect = LOST_HISTORY[self.subcommand]
        return effect if re.search(pattern, f" {' '.join(self.arguments)} ") else ""

    def discarded_paths(self) -> list[Path]:
        """Return the files whose uncommitted changes the command discards. Raises RemindError."""
        pathspecs = [unquote(word) for word in self.arguments if word[:1] != "-"]
        is_forced = has_flag(self.arguments, "-f --force --discard-changes --hard")
        only_unstages = has_flag(self.arguments, "-S --staged") and not has_flag(
            self.arguments, "-W --worktree"
        )
        match self.subcommand:
            case "reset" | "switch" | "checkout" if is_forced and "--" not in self.arguments:
                return modified_files(self.folder, [":/"])
            case "checkout" | "restore" if pathspecs and not only_unstages:
                return modified_files(self.folder, pathspecs)
            case "rm" if is_forced and "--cached" not in self.arguments:
                return modified_files(self.folder, pathspecs)
        return []

    def cleaned_paths(self) -> list[Path]:
        """Return what the command deletes if it is `git clean`. Raises RemindError."""
        if self.subcommand != "clean" or self._is_dry_run:
            return []
        words = list(map(unquote, self.arguments))
        pairs = list(pairwise(["", *words]))
        excluded = [f"--exclude={word}" for flag, word in pairs if flag in ("-e", "--exclude")]
        excluded += [word for word in words if word.startswith("--exclude=")]
        paths = [it for flag, it in pairs if it[:1] != "-" and flag not in ("-e", "--exclude")]
        if has_flag(words, "-X"):
            selection = ["--ignored", "--exclude-standard", "--directory"]
        else:
            selection = [
                *excluded,
                "--directory" if has_flag(words, "-x") else "--exclude-standard",
            ]
        # `git clean --dry-run` would say the same, but in quoted and translated text.
        arguments = ("ls-files", "-z", "--others", *selection, "--", *paths)
        names = os.fsdecode(run_git(self.folder, *arguments, user_config=True).stdout).split("\0")
        removes_folders = bool(paths) or has_flag(words, "-d")
        force = sum(word.count("f") for word in words if re.fullmatch(r"-\w+|--force", word))
        return [
            self.folder / name
            for name in names[:-1]
            if removes_folders or not name.endswith("/")
            if force > 1 or not (self.folder / name / ".git").exists()
        ]

    @property
    def _is_dry_run(self) -> bool:
        return has_flag(self.arguments, "-n") or "--dry-run" in self.arguments
