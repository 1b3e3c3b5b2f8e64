"""What a call depends on. A failure is blamed on a need, and any action with that need matches."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from remind.bash import programs
from remind.bash.commands import Expansion, ParsedCommand, SimpleCommand
from remind.bash.effects import family, git_verb, is_test, written

Reader = Callable[[str], str | None]
SCRIPT = r"[\w./~@-]+\.(py|[cm]?[jt]sx?|sh|rb|pl|go)"
ELSEWHERE = ("-C", "--directory", "--manifest-path", "--prefix", "--git-dir", "--cwd", "--dir")
LOCALE = ("LANG", "LC_ALL", "LC_CTYPE", "PYTHONUTF8", "PYTHONIOENCODING")


class Dependency(NamedTuple):
    """Two needs are the same if kind, subject and scope agree."""

    kind: str
    name: str  # As an error message would spell it.
    subject: str
    scope: object = ""
    file: str = ""  # Writing a file of this name may meet it.
    call: SimpleCommand | None = None


def call_needs(call: SimpleCommand, read: Reader) -> Iterator[Dependency]:
    if call.words and not isinstance(call.words[0], Expansion):
        for find in (_programs, _files, _project, _options, _input):
            yield from (need._replace(call=call) for need in find(call))
        if family(call) in programs.INTERPRETERS:
            yield from (need._replace(call=call) for need in _code(call, read))


def form_needs(command: ParsedCommand) -> Iterator[Dependency]:
    """Slips in the way that a command is written, which the shell rejects whatever it does."""
    if command.malformed and "<<" in command.text:
        if stray := re.search(r"(?m)^(\w+)\n[ \t]*(&&|\|\|?|;)", command.text):
            yield Dependency("stray operator", stray[2], "")
        for end in re.findall(r"""(?<!<)<< ?["']?(\w+)""", command.text)[:20]:
            if f"\n{end}\n" not in f"{command.text}\n":
                yield Dependency("open here-document", end, "")


def file_need(name: str, path: str) -> Dependency:
    return Dependency("file", name, path, file=posixpath.basename(path))


def script_of(call: SimpleCommand) -> str | None:
    """The file of the project's own that `call` runs."""
    if not call.words:
        return None
    if (
        "/" in call.words[0]
        and "bin/" not in call.words[0]
        or call.runner
        and _script(call.words[0])
    ):
        return call.words[0]
    if family(call) not in (*programs.INTERPRETERS, "go") or {"-c", "-e", "-m"} & {
        *call.words[1:3]
    }:
        return None
    return next(filter(_script, call.operands[:2]), None)


def runs_code(call: SimpleCommand) -> bool:
    return bool(script_of(call)) or family(call) in programs.INTERPRETERS


def _script(word: str) -> bool:
    return bool(re.fullmatch(SCRIPT, word[:300]))


def _setting(call: SimpleCommand, *variables: str) -> object:
    """What decides which program runs, and with what libraries."""
    values = [call.variables.get(name) for name in ("PATH", *variables)]
    return (call.place.environment, call.runner, values)


def _programs(call: SimpleCommand) -> Iterator[Dependency]:
    for name in call.launchers[:1]:
        yield Dependency("program", name, name, call.place.environment, name)
    name = call.words[0]
    if "/" in name:
        path = call.place.resolve(name)
        yield file_need(name, path)
        yield Dependency("access", name, path, ("run", call.runner), call.program)
    elif call.runner or "PATH" in call.variables:
        yield Dependency("tool", name, name, (_setting(call), call.place.cwd), name)
    else:
        yield Dependency("program", name, name, call.place.environment, name)


def _files(call: SimpleCommand) -> Iterator[Dependency]:
    names = [target for sign, target in call.redirects if sign == "<"]
    if call.program in programs.READERS:
        names += [operand for operand in call.operands if not operand.lstrip("+").isdigit()]
    elif call.program in ("cp", "mv") and "-t" not in call.flags:
        names += call.operands[:-1]
    elif call.program == "rm" and not any("f" in flag for flag in call.flags):
        names += call.operands
    elif call.program in ("sed", "awk", "grep", "rg"):
        names += call.operands[1:][-1:]
    elif call.program != "go" and is_test(call):
        names += [o.partition("::")[0] for o in call.operands if "/" in o or _script(o)]
    if script := script_of(call):
        names.append(script)
        path = call.place.resolve(script)
        scope = (call.words[0], call.flags, _setting(call))
        yield Dependency("interpreter", script, path, scope, posixpath.basename(path))
    for how, paths in (("read", names), ("write", written(call))):
        for name in paths:
            if name and not isinstance(name, Expansion) and "[" not in name:
                need = file_need(name, call.place.resolve(name))
                if how == "read":
                    yield need._replace(scope="cd") if call.program == "cd" else need
                if name != call.words[0]:
                    yield need._replace(kind="access", scope=(how, call.runner))


def _project(call: SimpleCommand) -> Iterator[Dependency]:
    tool, operands = family(call), call.operands
    place = call.place
    if tool == "make" and (folder := call.value_of("-C")):
        place, operands = place.enter(folder), [o for o in operands if o != folder]
    elif any(flag.startswith(ELSEWHERE) for flag in call.flags):
        return
    verb = git_verb(call) or next(iter(operands), "")
    installs = verb in ("install", "i", "ci", "add") or call.words[1:4] == ["-m", "pip", "install"]
    if installs:
        options = [flag for flag in call.flags if flag not in ("-q", "-U", "--quiet", "--upgrade")]
        yield Dependency(
            "manager", call.program, call.words[0], (_setting(call), options), "package.json"
        )
    if tool not in programs.PROJECT_FILES or {"-f", "-g", "--version", "--help"} & {*call.words}:
        return
    marker = programs.PROJECT_FILES[tool][0]
    anywhere = verb in programs.WORKS_ANYWHERE or installs and len(operands) > 1 and tool != "git"
    if not anywhere and (verb or tool == "make"):
        # Only some of what `go` and `uv` do needs a project.
        yield Dependency("project", tool, place.cwd, (tool, verb * (tool in ("go", "uv"))), marker)
    if tool in programs.PACKAGE_RUNNERS:
        others = {"-w", "--workspace", "--filter", "-F", "-r", "--if-present"} & {*call.words}
        operands = [] if others else operands[verb in ("run", "run-script") :][:1]
    elif tool not in ("make", "just"):
        return
    for target in operands:
        if "=" not in target and not target.isdigit():
            yield Dependency("target", target, target, (tool, place.cwd), marker)


def _options(call: SimpleCommand) -> Iterator[Dependency]:
    """Flags and subcommands, each under the words that select the parser which reads it."""
    head, words = call.words[:1], call.words[1:]
    if script := script_of(call):
        head, words = [call.place.resolve(script)], call.words[call.words.index(script) + 1 :]
    elif words[:1] == ["-m"]:
        head, words = call.words[:3], words[2:]
    elif (verb := git_verb(call)) and words[0] in ("-C", "-c", "--no-pager"):
        words = words[words.index(verb) :]
    own = "own " if script or _runs_own_code(call) else ""
    setting = _setting(call)
    depth = 0 if call.program in programs.LOOKERS else 1 if call.program == "git" else 2
    for word in words[:depth]:
        if not re.fullmatch(r"[a-z][a-z:_-]*", word):
            break
        head = [*head, word]
        yield Dependency(f"{own}subcommand", word, " ".join(head), setting)
    for word in words:
        if word == "--":
            head = [*head, word]
        elif word[:1] == "-" and word.strip("-"):
            flag = word.partition("=")[0]
            yield Dependency(f"{own}flag", flag, " ".join([*head, flag]), setting, flag)


def _runs_own_code(call: SimpleCommand) -> bool:
    """Whether any edit might change which arguments it takes."""
    compiles = call.program in programs.COMPILERS and call.words[1:2] == ["run"]
    launched = bool(call.runner) or "/" in call.words[0] or call.words[1:2] == ["-m"]
    return compiles or call.program in programs.TASK_RUNNERS or launched and not is_test(call)


def _input(call: SimpleCommand) -> Iterator[Dependency]:
    if call.stdin and (call.program == "patch" or git_verb(call) == "apply"):
        if call.stdin.lstrip().startswith("*** Begin Patch"):
            yield Dependency(
                "patch", "`*** Begin Patch` is not unified diff", "envelope", call.program
            )
        elif re.search(r"(?m)^@@(?! -\d)", call.stdin):
            yield Dependency("patch", "`@@` has no line numbers", "bare hunk", call.program)
        else:
            yield Dependency("patch", "it is the same text", call.stdin, call.words)


def _code(call: SimpleCommand, read: Reader) -> Iterator[Dependency]:
    """The modules and encodings that a script or a piece of inline code relies on."""
    from remind.memory.gate import sources

    python = family(call) == "python"
    script = script_of(call)
    path = call.place.resolve(script) if script else ""
    code = read(path) if script else call.value_of("-c" if python else "-e") or call.stdin
    folder = posixpath.dirname(path) or "." if script else call.place.cwd
    scope = (call.words[0], folder, _setting(call, "PYTHONPATH", "NODE_PATH"))
    if python and "-m" in call.words[1:4] and (module := call.value_of("-m")):
        modules = dict.fromkeys(sources.packages(f"{module}.__main__"), "")
    elif not code:
        return
    else:
        modules = sources.python_modules(code) if python else sources.node_modules(code)
        locale = (call.words[0], _setting(call, *LOCALE))
        for name in sources.read_in_locale(code) if python else ():
            yield Dependency(
                "decoding", name, call.place.resolve(name), locale, posixpath.basename(name)
            )
        if python and sources.prints_unicode(code):
            yield Dependency("encoding", call.program, "", locale)
    for module, how in modules.items():
        file = module.rpartition("." if python else "/")[2]
        # What a setting names is the project's own, so it is missing for any interpreter.
        yield Dependency("module", module, module, (scope[bool(how) :], how), file)
