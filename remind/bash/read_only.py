"""Prove that a strictly parsed command only reads. Approval relies on the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from remind.bash import programs
from remind.bash.read_only_forms import ReadOnlyForm
from remind.bash.strict_parser import ShellWord

HARMLESS_GIT_OPTIONS = ("-P", "--no-pager", "--no-optional-locks")


@dataclass(frozen=True)
class Invocation:
    """A program's arguments, with the read-only form that the table of programs gives for it."""

    form: ReadOnlyForm | None
    arguments: Sequence[ShellWord]  # The words after the program and any git subcommand.
    git_folders: list[ShellWord] = field(default_factory=list)  # The values of `git -C`.

    @classmethod
    def of(cls, words: Sequence[ShellWord]) -> "Invocation":
        name, arguments = words[0].text, words[1:]
        if name == "git":
            return cls._of_git(arguments)
        if " " in name:  # A program that is named `git log` is not git.
            return cls(None, arguments)
        return cls(programs.lookup(name).read_only, arguments)

    @classmethod
    def _of_git(cls, arguments: Sequence[ShellWord]) -> "Invocation":
        folders = []
        while len(arguments) > 1:
            if arguments[0].text == "-C":
                folders.append(arguments[1])
                arguments = arguments[2:]
            elif arguments[0].text in HARMLESS_GIT_OPTIONS:
                arguments = arguments[1:]
            else:
                break
        if arguments and (form := programs.lookup(f"git {arguments[0].text}").read_only):
            return cls(form, arguments[1:], folders)
        return cls(programs.lookup("git").read_only, arguments, folders)

    @property
    def only_reads(self) -> bool:
        """Whether the arguments fit the read-only form, whatever their globs expand to."""
        if self.form is None:
            return False
        globs = [word.text for word in self.arguments if word.has_glob]
        if globs and self.form.check:  # A glob may match more files than the check counted.
            return False
        may_expand_to_flag = any(pattern[0] in "*?[-" for pattern in globs)
        if may_expand_to_flag and self.form.unsafe_flags:
            return False
        return self.form.accepts([word.text for word in self.arguments])
