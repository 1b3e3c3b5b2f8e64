"""Turn a custom command or a skill, with the user's arguments, into the text for the model."""

import re
import shlex
from collections.abc import Iterator

from remind.agent.conventions.imports import find_import, import_names
from remind.agent.conventions.skills import NamedPrompt
from remind.agent.conventions.sources import Sources

PLACEHOLDER = re.compile(
    r"\$ARGUMENTS\[(?P<index>\d{1,3})\]"
    r"|\$\{(?P<braced>\w{1,64})(?::-(?P<default>[^}]*))?\}"
    r"|\$(?P<bare>\d{1,3}(?!\d)|[A-Za-z_]\w*|@)"
    r"|(?P<gemini>\{\{args\}\})"
)
EMBEDDED_COMMAND = re.compile(r"(?<!\S)!(?:`[^`\n]+`|\{[^\n]+\})|^\s*```!", re.MULTILINE)
EMBEDDED_COMMAND_NOTICE = (
    "Each shell command above that is marked with ! stands for its output, and has not been run. "
    "Run those commands first."
)


def expand(prompt: NamedPrompt, arguments: str, sources: Sources) -> str:
    """Fill in the arguments, and add the files that the text mentions.

    Shell commands in the text are left to the model, so that they pass the gate and approval.
    """
    text, used_arguments = _substitute(prompt, arguments, sources)
    origin = f"The user started /{prompt.name}. Follow its text, from {sources.name(prompt.path)}."
    if prompt.is_skill:
        origin += f" The files that it names are in {prompt.path.parent}."
    parts = [
        origin,
        text,
        f"Arguments: {arguments}" if arguments and not used_arguments else "",
        EMBEDDED_COMMAND_NOTICE if EMBEDDED_COMMAND.search(prompt.document.body) else "",
        *_mentioned_files(prompt, text, arguments, sources),
    ]
    return "\n\n".join(filter(None, parts))


def _substitute(prompt: NamedPrompt, arguments: str, sources: Sources) -> tuple[str, bool]:
    """Return the text, and whether it took an argument. An unknown placeholder stays as it is."""
    words = _split(arguments)
    names = " ".join(prompt.document.items("arguments")).split()
    given = {
        **dict.fromkeys(names, ""),
        **dict(zip(names, words, strict=False)),
        **{str(number): word for number, word in enumerate(words, prompt.first_argument)},
        "ARGUMENTS": arguments,
    }
    if prompt.first_argument:
        given["@"] = arguments
    folders = {"CLAUDE_SKILL_DIR": str(prompt.path.parent), "CLAUDE_PROJECT_DIR": str(sources.root)}
    used = False

    def value(match: re.Match[str]) -> str:
        nonlocal used
        name = match["index"] or match["braced"] or match["bare"] or "ARGUMENTS"
        used |= name in given
        default = match["default"] if name.isdecimal() else None
        return (given | folders).get(name, match[0] if default is None else default)

    return PLACEHOLDER.sub(value, prompt.document.body), used


def _split(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError:  # An apostrophe in a sentence.
        return arguments.split()


def _mentioned_files(
    prompt: NamedPrompt, text: str, arguments: str, sources: Sources
) -> Iterator[str]:
    typed = set(import_names(arguments))  # These are attached to the user's own message.
    for name in dict.fromkeys(name for name in import_names(text) if name not in typed):
        if path := find_import(name, [sources.start_dir, sources.root, prompt.path.parent]):
            restricted = prompt.restricted or path.is_relative_to(sources.root)
            if content := sources.text(path, restricted):
                yield f"The file {sources.name(path)}:\n\n{content}"
