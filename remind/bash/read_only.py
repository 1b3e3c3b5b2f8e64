"""The programs that only read, and the arguments with which they do more."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from remind.bash.strict_parser import Word


@dataclass(frozen=True)
class Reader:
    """A program that only reads, within these bounds. Flags are listed with spaces between."""

    never: str = ""  # Flags that make it write or run something.
    check: Callable[[list[str]], bool] | None = None  # What else its arguments must meet.
    deep: bool = False  # It may read all that lies under a folder.
    strays: str = ""  # Flags that lead it to files that its arguments do not name.
    dual: bool = False  # It has forms whose very job is a change, which the user may allow.

    def accepts(self, arguments: Sequence[Word]) -> bool:
        # A glob can match a file that is named like a flag, or more files than `check` counted.
        loose = any(w.glob and (self.check or w.text[0] in "*?[-") for w in arguments)
        if loose and (self.never or self.check):
            return False
        texts = [word.text for word in arguments]
        return not has_flag(texts, self.never) and (self.check is None or self.check(texts))


def has_flag(arguments: Sequence[str], flags: str) -> bool:
    """Whether any of `flags` may be meant, be it in a cluster (`-ro`) or cut short (`--out`)."""
    for argument in arguments:
        name = argument.partition("=")[0]
        for flag in flags.split():
            if flag.startswith("--"):
                if len(name) > 2 and flag.startswith(name):
                    return True
            elif len(flag) > 2:
                if argument.startswith(flag):
                    return True
            elif re.match(f"-(?!-).*{flag[1]}", argument, re.DOTALL):
                return True
    return False


def _each(pattern: str) -> Callable[[list[str]], bool]:
    return lambda arguments: all(re.fullmatch(pattern, each, re.DOTALL) for each in arguments)


def _first(*verbs: str) -> Callable[[list[str]], bool]:
    return lambda arguments: bool(arguments) and arguments[0] in verbs


def _lists(arguments: list[str]) -> bool:
    """`git branch` and `git tag` create the name they are given, unless a flag makes them list."""
    selects = r"-l|--list|--(no-)?(contains|merged)|--points-at"
    shows = r"-[arv]+|-n\d*|--(all|remotes|verbose|show-current|no-color|(sort|format)=.*)"
    flags = [each for each in arguments if each.startswith("-")]
    listing = flags == arguments or any(re.fullmatch(selects, flag) for flag in flags)
    return listing and _each(f"{selects}|{shows}")(flags)


def _gets(arguments: list[str]) -> bool:
    rest = [each for each in arguments if each not in ("--global", "--local", "--show-origin")]
    verbs = ("--get", "--get-all", "--get-regexp", "--list", "-l")
    if rest and rest[0] in verbs:
        return _each(r"[^-].*")(rest[1:])
    return len(rest) == 1 and bool(re.fullmatch(r"\w+\.[\w.-]+", rest[0]))


def _no_output_file(arguments: list[str]) -> bool:
    """`uniq` and `xxd` write to their second operand."""
    return _each(r"-\w+")(arguments[:-1])


# Brackets hide a delimiter from some seds and not from others, so a pattern has no `/` in them.
PATTERN = r"(?:[^/\\\n[]|\\[^\n]|\[\^?(?:[^]/\\\n[^]|\[:\w+:\])(?:[^]/\\\n[]|\[:\w+:\])*\])*"
ADDRESS = rf"(?:\d+|\$|/{PATTERN}/)"
SED_COMMAND = re.compile(
    rf" *+(?:{ADDRESS}(?:,(?:{ADDRESS}|\+\d+))?!? *)?"
    rf"(?:[pdq=]|s/{PATTERN}/(?:[^/\\\n]|\\[^\n])*/[gpI\d]*) *(?:;|\Z)"
)


def _sed_prints(arguments: list[str]) -> bool:
    """One script that selects, substitutes and prints: no `w`, `e` or `r`, and no `-i` or `-f`."""
    flags = [each for each in arguments if each.startswith("-")]
    script = next((each for each in arguments if not each.startswith("-")), "")
    at = 0
    while at < len(script) and (command := SED_COMMAND.match(script, at)):
        at = command.end()
    return at == len(script) and _each(r"-[nErsz]+|--quiet")(flags)


ANY = Reader()
LISTED = "--files0-from"
HISTORY = Reader("--output --ext-diff --help", deep=True)
VERSION = Reader(check=lambda arguments: arguments == ["--version"], dual=True)
BUILTINS = {
    **dict.fromkeys(("cd", "echo", "false", "pwd", "true", "type", ":"), ANY),
    # Naming a variable evaluates its subscript, which may hold a command.
    **dict.fromkeys(("test", "["), Reader("-v -R")),
    "printf": Reader("-v", _each(r"(?!.*%[^a-zA-Z%]*+[hjlLtz]*+n).*")),
    "command": Reader(check=_first("-v", "-V")),
}
READERS = {
    **BUILTINS,
    **dict.fromkeys(("basename", "dirname", "readlink", "realpath", "stat", "which"), ANY),
    **dict.fromkeys(("cat", "cmp", "column", "comm", "cut", "fold", "head", "hexdump"), ANY),
    **dict.fromkeys(("ls", "nl", "od", "paste", "rev", "seq", "tac", "tail", "tr"), ANY),
    **dict.fromkeys(("df", "id", "nproc", "printenv", "sleep", "uname", "whoami"), ANY),
    **dict.fromkeys(("cksum", "md5sum", "sha1sum", "sha256sum", "shasum"), Reader(strays="-c")),
    **dict.fromkeys(
        ("grep", "egrep", "fgrep"), Reader(deep=True, strays="-R -S --dereference-recursive")
    ),
    **dict.fromkeys(("uniq", "xxd"), Reader(check=_no_output_file)),
    **dict.fromkeys(("env", "hostname"), Reader(check=lambda arguments: not arguments)),
    **dict.fromkeys(("gcc", "git", "make", "node", "python", "python3", "uv"), VERSION),
    "date": Reader(check=_each(r"\+.*|-[uR]|-I\w*")),
    "diff": Reader(deep=True, strays="-r --recursive"),
    "du": Reader(deep=True, strays=f"-L --dereference {LISTED}"),
    "file": Reader("-C --compile -z -Z --uncompress --uncompress-noreport", strays="-f"),
    "find": Reader("-exec -ok -delete -fprint -fls", deep=True, strays="-L -follow -files0-from"),
    "jq": ANY,
    "rg": Reader("--pre --hostname-bin -z --search-zip", deep=True, strays="-L --follow"),
    "sed": Reader(check=_sed_prints),
    "sort": Reader("-o --output -T --temporary-directory --compress-program", strays=LISTED),
    "tree": Reader("-o -R", deep=True, strays="-l"),
    "wc": Reader(strays=LISTED),
    **{
        f"git {verb}": HISTORY
        for verbs in (
            "blame cat-file check-ignore describe diff diff-tree for-each-ref log ls-files",
            "ls-tree merge-base rev-list rev-parse shortlog show show-ref status",
        )
        for verb in verbs.split()
    },
    "git grep": Reader("-O --open-files-in-pager --help", deep=True),
    "git branch": Reader(check=_lists, dual=True),
    "git tag": Reader(check=_lists, dual=True),
    "git config": Reader(check=_gets),
    "git reflog": Reader(HISTORY.never, _each(r"show|HEAD|-\d+|-n|\d+|--oneline"), dual=True),
    "git remote": Reader(check=lambda a: a in ([], ["-v"]) or a[0] == "get-url", dual=True),
    "git stash": Reader(HISTORY.never, _first("list", "show"), dual=True),
    "git worktree": Reader("--help", _first("list"), dual=True),
}


def find_reader(call: Sequence[Word]) -> tuple[Reader | None, Sequence[Word], list[Word]]:
    """The table's entry for a call, the arguments that it judges, and the folders of `git -C`."""
    name, rest, folders = call[0].text, call[1:], []
    if name == "git":
        while len(rest) > 1 and rest[0].text in ("-C", "-P", "--no-pager", "--no-optional-locks"):
            if rest[0].text == "-C":
                folders.append(rest[1])
            rest = rest[2:] if rest[0].text == "-C" else rest[1:]
        if rest and f"git {rest[0].text}" in READERS:
            return READERS[f"git {rest[0].text}"], rest[1:], folders
    return None if " " in name else READERS.get(name), rest, folders
