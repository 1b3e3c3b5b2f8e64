"""Check whether a file still parses after a change, for the formats that are cheap to parse."""

import ast
import json
import re
import subprocess
import sys
import tomllib
import warnings
from collections.abc import Callable
from pathlib import Path
from xml.parsers import expat

from remind.core.text import one_line
from remind.sandbox.files.contents import decode_text

MAX_CHECKED_BYTES = 5_000_000
MAX_YAML_BYTES = 200_000  # PyYAML takes about a second for this much.
OTHER_SHELL = re.compile(rb"#!(?!.*\b(?:ba|da)?sh\b)")


def _parse_python(data: bytes) -> None:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(data)
        except SyntaxError as error:
            place = f" at line {error.lineno}" if error.lineno else ""
            raise ValueError(f"{error.msg}{place}") from None


def _parse_json_lines(data: bytes) -> None:
    for number, line in enumerate(_text(data).split("\n"), 1):
        try:
            json.loads(line.strip() or "null")
        except json.JSONDecodeError as error:
            raise ValueError(f"{error.msg} at line {number}") from None


def _parse_xml(data: bytes) -> None:
    try:
        expat.ParserCreate().Parse(_text(data), True)
    except expat.ExpatError as error:
        raise ValueError(error) from None


def _parse_yaml(data: bytes) -> None:
    import yaml

    try:
        # Composing constructs no objects, so it accepts an application's own tags.
        list(yaml.compose_all(_text(data), yaml.SafeLoader) if len(data) <= MAX_YAML_BYTES else ())
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{place}") from None
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _parse_shell(data: bytes) -> None:
    if OTHER_SHELL.match(data):
        return
    command = ["bash", "--norc", "-O", "extglob", "-n"]  # With `-n`, bash runs nothing.
    checked = subprocess.run(command, input=data, capture_output=True, env={}, check=False)
    if checked.returncode:
        raise ValueError(checked.stderr.decode(errors="replace").removeprefix("bash: "))


def _text(data: bytes) -> str:
    if (file := decode_text(data)) is None:
        raise ValueError("it contains binary data")
    return file.text


# Each format's name, its suffixes, and a function that raises ValueError for invalid contents.
FORMATS: tuple[tuple[str, str, Callable[[bytes], object]], ...] = (
    (f"Python {sys.version_info.major}.{sys.version_info.minor}", ".py .pyi", _parse_python),
    ("JSON", ".json .ipynb .geojson .webmanifest", lambda data: json.loads(_text(data))),
    ("JSON Lines", ".jsonl .ndjson", _parse_json_lines),
    ("TOML", ".toml", lambda data: tomllib.loads(_text(data))),
    ("YAML", ".yaml .yml", _parse_yaml),
    ("XML", ".xml .svg .xsd .xsl .xaml .csproj .props .resx", _parse_xml),
    ("bash", ".sh .bash", _parse_shell),
)


def syntax_warning(path: Path, old: bytes | None, new: bytes) -> str:
    """Return a warning if `new` does not parse, or "". `old` is None for a new file.

    There is no warning if `old` did not parse either: the file may be a template, or be written in
    a dialect that the parser does not know.
    """
    for name, suffixes, parse in FORMATS:
        if path.suffix.lower() in suffixes.split() and 0 < len(new) <= MAX_CHECKED_BYTES:
            error = _error(parse, new)
            if error and not (old and _error(parse, old)):
                verb = "no longer parses" if old else "does not parse"
                return f"Warning: the file {verb} as {name}: {error}"
    return ""


def _error(parse: Callable[[bytes], object], data: bytes) -> str:
    try:
        parse(data)
    except ValueError as error:
        return one_line(str(error), 300)
    except (RecursionError, MemoryError, OSError):
        pass  # The parser failed, which says nothing about the file.
    return ""
