"""Remove secrets from text before it is stored or shown to the memory agent.

Secrets are recognised by their format or by the name next to them, never by entropy alone, because
commit ids and checksums must be kept.
"""

import re
from collections.abc import Iterable

from remind.core.named_secrets import KEYWORDS, find_named_secrets

MASK = "[redacted]"

KEY_PREFIXES = (  # noqa: SIM905
    "sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp- ghp_ "
    "gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- pypi- npm_ hf_ rubygems_ dckr_pat_ AIza "
    "GOCSPX- ya29. SG. dop_v1_ shpat_ shpss_ hvs. gsk_ xai- pplx- r8_ lin_api_ ntn_ sntrys_ glsa_ "
    "sbp_ tskey- PMAK- ATATT AGE-SECRET-KEY-"
).split()
# A value that begins with `$` or `<` only refers to a secret.
QUOTED_VALUE = r"""(?<=")[^"\n$<][^"\n]{0,999}(?=")|(?<=')[^'\n$<][^'\n]{0,999}(?=')"""
UNQUOTED_VALUE = r"""[^\s"'`$<=(\[{-][^\s"'`;&|,)]*+"""
SECRET_VALUE = rf"""["']?(?P<secret>{QUOTED_VALUE}|{UNQUOTED_VALUE})"""

# A pattern is compiled and run only if one of its keywords is in the lower-cased text.
SECRET_PATTERNS = (
    (
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z))",
    ),
    (("://",), r"://[^\s/:@]{0,200}:(?P<secret>(?!%[s(])[^\s/${<][^\s/]{0,199})@"),
    # A token in place of the user name.
    (("://",), r"://(?P<secret>(?=[\w-]{0,99}\d)[\w-]{16,200}+)(?::[\w-]{0,20}|:\[redacted\])?@"),
    # The prefix of a vendor's key. What follows must have a long part that is not a word.
    (
        tuple(prefix.lower() for prefix in KEY_PREFIXES),
        rf"(?<![\w-])(?P<secret>(?:{'|'.join(map(re.escape, KEY_PREFIXES))})"
        r"(?=[\w.-]{0,99}?(?:\d[A-Za-z\d]{7}|[A-Za-z\d]{7}\d|[a-z][A-Z]{2}|[A-Z]{12}))"
        r"[\w-]{16,}+(?:\.[\w-]{16,}+)*)",
    ),
    (("akia", "asia"), r"\b(?P<secret>A[KS]IA[A-Z0-9]{16})"),
    ((":aa",), r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{30,})"),  # A Telegram bot.
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
    (
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)",
    ),
    (
        ("authorization", "bearer"),
        r"""(?i)(?:authorization["']?: ?["']?(?:basic|token|bearer) |bearer (?=\S{0,99}\d))"""
        r"(?P<secret>[\w+/.~=-]{6,})",
    ),
    (("cookie:",), r"""(?i)cookie: (?P<secret>[\w.-]{1,99}=[^\n"']+)"""),
    (("curl",), r"""\s(?:-u|--user)[ =]["']?[^\s:"']{1,99}:(?P<secret>[^\s"'$]+)"""),
    # Other programs use `-u` for an owner, host or image, so the value must resemble a password.
    (
        (" -u", " --user"),
        r"""\s(?:-u|--user)[ =]["']?[\w.@-]{1,99}:"""
        r"""(?P<secret>(?=\S{0,99}\d)(?!\d+\b)[^\s"'$/]{6,})""",
    ),
    (
        ("-stdin", "--with-token"),
        rf"(?:echo (?:-n )?|printf (?:\S{{0,2}}%s\S{{0,4}} )?){SECRET_VALUE}"
        r"""(?=["']? ?\|[^\n|]{0,300}(?:(?:password|token)-stdin|--with-token))""",
    ),
    (
        ("mysql", "sshpass"),
        rf"(?:mysql\w{{0,9}} (?:[^\n]{{0,200}} )?-p|sshpass -p ?){SECRET_VALUE}",
    ),
    (
        ("redis-cli", "docker login"),
        rf"(?:redis-cli[^\n|;&]{{0,200}} -a|docker login[^\n|;&]{{0,200}} -p) {SECRET_VALUE}",
    ),
    (("machine ",), r"\bmachine \S+\s+login \S+\s+password (?P<secret>\S+)"),  # A .netrc file.
    (
        ("identified by", "password '"),
        r"(?:IDENTIFIED BY|identified by|PASSWORD|with password) '(?P<secret>[^'\n%{$]{3,200})'",
    ),
    (("$2", "$6$", "$y$", "$argon2"), r"(?P<secret>\$(?:2[aby]|6|y|argon2id?)\$[\w$./+=,]{40,})"),
)


def redact(text: str) -> str:
    """Replace each secret in `text` with `MASK`."""
    lowered = text.lower()
    for keywords, pattern in SECRET_PATTERNS:
        if any(map(lowered.__contains__, keywords)):
            text = _mask(text, (match.span("secret") for match in re.finditer(pattern, text)))
    if any(map(lowered.__contains__, KEYWORDS)):
        text = _mask(text, find_named_secrets(text))
    return text


def _mask(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, copied_to = [], 0
    for start, end in sorted(spans):
        if start >= copied_to:
            pieces += [text[copied_to:start], MASK]
        copied_to = max(copied_to, end)
    return "".join([*pieces, text[copied_to:]])
