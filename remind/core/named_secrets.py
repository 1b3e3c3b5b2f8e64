"""Find a secret by the name that it is assigned to, as in `API_KEY=…` or `<password>…</password>`.

The name says how likely a secret is, and the value must not look like code or a placeholder.
"""

import re
from collections.abc import Iterator
from typing import Literal

# A password can be any words. Any literal that is assigned to a key's name is a secret. A
# vague name, such as `token` in a parser, is taken for a secret only if the value looks random.
NameKind = Literal["password", "key", "vague"]

KEYWORDS = ("secret", "token", "pass", "credential", "key", "pwd", "auth", "sig", "psk", "salt")
NAME_KINDS: tuple[tuple[NameKind, str], ...] = (
    (
        "password",
        r"[a-z]*pass_?(?:word|wd|phrase|code)|(?:db|user|admin|root|smtp|mail)_?p(?:ass|wd)",
    ),
    (
        "key",
        r"[a-z]*secret|[a-z]*(?:api|access|private|account|secret|signing|encryption|master"
        r"|licen[cs]e|shared|subscription|auth|client|app)_?key"
        r"|(?:api|access|auth|refresh|bearer|session|bot|private|oauth|github|gh|npm)_?token",
    ),
    ("vague", r"[a-z]*token|credentials?|pass|pwd|auth|sig|signature|psk|salt"),
)
# After these words, a name describes a secret and does not hold it, as in `PASSWORD_FILE`.
DESCRIPTIVE_WORDS = frozenset(
    "file filename path dir url uri endpoint host port name id ids arn ref type types kind len "  # noqa: SIM905
    "length size count limit min max ttl timeout expiry expires expiration age field header env "
    "var prefix suffix pattern regex re format algorithm method mode version policy prompt label "
    "message msg error err text help required enabled user username index class manager provider "
    "store command helper hash reset stdin param attr encoding".split()
)
CODE_WORDS = frozenset(
    "none null nil true false yes no undefined str string bytes int bool boolean any optional "  # noqa: SIM905
    "required self this await new not if else or and lambda function async".split()
)

CALL = r"[A-Za-z_][\w.:]*[(\[<]"  # Or a subscript.
NAME = r"(?<![\w.-])(?P<name>[\w.-]{3,100}+)"
VALUE = (
    r"""(?:[bu]?(?P<quote>\\?["'])(?P<quoted>[^\n]{0,4000}?)(?<!\\)(?P=quote)"""
    r"""|["']?(?P<bare>[^\s"'`$<=(\[{*&|>\\][^\s"'`;&|,)]*+))"""
)
# Each syntax, after a string that the text must contain. The value is matched by a lookahead, so
# that an assignment inside a harmless value is found too.
SYNTAXES = (
    (
        "",
        rf"""{NAME}(?=(?:\\?["'])?\]?(?:: ?(?:str|string|String)(?= =))?"""
        rf"""(?P<operator>[ \t]*+(?::=|=>|[=:])[ \t]*+| is |(?<=["']), (?=["'])){VALUE})""",
    ),
    ("--", rf"(?<!\S)(?P<name>--[\w-]{{3,100}}+)(?=(?P<operator> ){VALUE})"),
    ("ENV ", rf"\bENV {NAME}(?=(?P<operator> ){VALUE})"),
    ("config", rf"\bconfig(?:ure)? (?:set|--global) (?:\S*:)?{NAME}(?=(?P<operator> ){VALUE})"),
    # A pair of fields, as in Kubernetes manifests, JSON lists of variables and .NET settings.
    (
        "alue",
        rf"""(?i:name|key)["']?\s?[:=]\s?["']?{NAME}"""
        rf"""(?=["']?,?[\s\d+-]{{1,80}}["']?[Vv]alue["']?(?P<operator>\s?[:=]\s?){VALUE})""",
    ),
    (
        "</",
        r"<(?:\w+:)?(?P<name>[\w.-]{3,100}+)(?: [^<>]{0,200})?>"
        r"\s*+(?:<!\[CDATA\[)?(?P<quoted>[^<>\n]{1,4000}?)(?:\]\]>)?\s*+</",
    ),
    # A YAML block scalar, and a pair of fields with the value first.
    (": |", rf"{NAME}: \|-?\r?\n *+(?P<quoted>[^\r\n]++)"),
    ("- value:", rf"- value(?P<operator>: ){VALUE}\s++name: {NAME}"),
)


def name_kind(name: str) -> NameKind | None:
    """Return the kind of secret that a variable, field or flag of this name holds, if any."""
    words = "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    for kind, pattern in NAME_KINDS:
        if found := re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", words):
            rest = words[found.end() :].split("_")[1:]
            if not DESCRIPTIVE_WORDS.isdisjoint(rest):
                return None
            return "vague" if rest and not name.isupper() and rest != ["key"] else kind
    return "vague" if name.isupper() and "key" in words.split("_")[1:] else None


def find_named_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each secret value. The spans are in no order, and may overlap."""
    for required, syntax in SYNTAXES:
        for match in re.finditer(syntax, text) if required in text else ():
            name = match["name"]
            if name == "PASS" and text.startswith(":", match.end("name")):
                continue  # A test runner's verdict.
            is_candidate = any(map(name.lower().__contains__, KEYWORDS))
            if is_candidate and (kind := name_kind(name)):
                find = _bare_secret if match["quoted"] is None else _quoted_secret
                if span := find(match, kind):
                    yield span


def _quoted_secret(match: re.Match[str], kind: NameKind) -> tuple[int, int] | None:
    value, operator = match["quoted"], match.groupdict().get("operator", "=")
    if _is_placeholder(value):
        return None
    if _looks_random(value) or _is_shell_argument(match):
        return match.span("quoted")
    if kind == "vague" or operator == ", " or _names_a_secret(value):
        return None
    return match.span("quoted") if kind == "password" or " " not in value else None


def _bare_secret(match: re.Match[str], kind: NameKind) -> tuple[int, int] | None:
    (start, end), value, operator = match.span("bare"), match["bare"], match["operator"]
    is_flag = value.startswith("-") and operator != "="
    if is_flag or _is_placeholder(value) or operator == ", ":
        return None
    after = re.split(r"[\r\n]| #", match.string[end : end + 200])[0].rstrip()
    if kind != "vague" and _is_shell_argument(match) and not re.match(CALL, value):
        return start, end + len(re.split(r"""[\s"'`;&|]|[,)]+(?!\S)""", after)[0])
    if _is_expression(value):
        return None
    is_phrase = kind == "password" or match["name"].lower().endswith("secret")
    if is_phrase and _is_setting(match, value + after):
        return start, end + len(after)
    if _looks_random(value) or _is_shell_argument(match):
        return start, end
    is_argument = after.startswith((",", ")")) or _names_a_secret(value)
    is_likely = kind != "vague" or match["name"] == "token"
    return (start, end) if is_likely and operator == "=" and not is_argument else None


def _is_shell_argument(match: re.Match[str]) -> bool:
    """Return whether the syntax is `NAME=value` or `--name value`, which code seldom has."""
    name, operator = match["name"], match.groupdict().get("operator")
    if name.startswith("--"):
        return name.lower().endswith(("password", "passphrase", "secret", "token", "key"))
    return name.isupper() and operator == "=" and name not in ("PWD", "PASS")


def _is_setting(match: re.Match[str], value: str) -> bool:
    """Return whether the line is a setting in a config file, whose value may contain spaces."""
    before = match.string[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
    if "value" in match.string[match.end("name") : match.start("operator")].lower():
        return not re.search(r"[,}]", value)
    # Code is indented and config files are not, except for YAML. A line number may come first.
    margin = r"(?:\s*\d+[\t:])?[+-]?" + (r"[\s-]*" if match["operator"][0] == ":" else "")
    if match["operator"] != "=" and re.fullmatch(r"\w+(?: \w+)+", value):
        margin += r"\s*"  # Several bare words are not code.
    if match["operator"] in (" is ", " ") or not re.fullmatch(margin, before):
        return False
    is_code = re.search(r"[(\[{=|`]|[,;.:]$", value) or _names_a_secret(value)
    return not is_code and CODE_WORDS.isdisjoint(value.lower().split()[:2])


def _is_placeholder(value: str) -> bool:
    """Return whether the value is too short for a secret, or only stands for one."""
    reference = r"[$<%]\D|.*\{[\w.]*\}|\{\{|\[\w+\]|[*.x…\s]+$"
    return len(value) < 3 or value.lower() in CODE_WORDS or bool(re.match(reference, value))


def _is_expression(value: str) -> bool:
    """Return whether the value starts a call, a subscript or an attribute, or is a path."""
    attribute, path = r"(?:[A-Za-z_]+\d{0,2}\.)+[A-Za-z_]+:?$", r"[~.]*/[a-z._-]+(?:/|$)"
    return bool(re.match(f"{CALL}|{attribute}|{path}", value))


def _names_a_secret(value: str) -> bool:
    """Return whether the value is the name of a variable, or a label such as "New password"."""
    is_words = re.fullmatch(r"[A-Za-z_:' -]+", value)
    return bool(
        is_words and re.search(r"(?i)(?:pass(?:word|wd|phrase)|key|token|secret)(?![a-z])", value)
    )


def _looks_random(value: str) -> bool:
    """Return whether the value is one word of a form that names and counts seldom have."""
    if len(value) < 6 or re.search(r"[\s\\]", value):
        return False
    if value.isalpha():
        humps = len(re.findall(r"[a-z][A-Z]", value))
        return len(value) >= 16 and (not humps or humps * 4 > len(value))
    if value.isdigit():
        return len(value) >= 8
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
