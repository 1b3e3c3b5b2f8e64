"""Remove secrets from text before a stored key or fingerprint is computed from it.

These rules are part of the store's format and must never change: a hash cannot be migrated, so
other rules would stop stored notes from matching. New rules belong in `remind.core.redact`.
"""

import re

MASK = "[redacted]"

SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private)[_-]?key)"
)
# A value that begins with `$` or `<` only refers to a secret.
QUOTED_VALUE = r"""(?<=")[^"\n$<][^"\n]{0,999}(?=")|(?<=')[^'\n$<][^'\n]{0,999}(?=')"""
UNQUOTED_VALUE = r"""[^\s"'`$<=(\[{-][^\s"'`;&|,)]*+"""
SECRET_VALUE = rf"""["']?(?P<secret>{QUOTED_VALUE}|{UNQUOTED_VALUE})"""
# In code and prose `token = lexer.next()` is not a secret, so an unquoted value needs a digit.
OPAQUE_TOKEN = r"(?=[\w+/.~-]{0,99}\d)[\w+/.~=-]{6,}+(?![(\[])"

# A pattern is compiled and run only if one of its keywords is in the lower-cased text.
SECRET_PATTERNS = (
    (
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z))",
    ),
    (("://",), r"://[^\s/:@]{0,200}:(?P<secret>[^\s/$][^\s/]{0,199})@"),
    (
        ("sk-", "k_live", "k_test", "xox", "glpat-", "pypi-", "aiza", "github_pat_"),
        r"(?<![\w-])(?P<secret>(?:sk-|[sr]k_(?:live|test)_|xox[a-z]-|glpat-|pypi-|AIza|github_pat_)"
        r"(?=[\w-]{0,99}[\dA-Z])[\w-]{16,})",
    ),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "hf_", "akia", "asia"),
        r"\b(?P<secret>(?:gh[pousr]|npm|hf)_[A-Za-z0-9]{20,}|A[KS]IA[A-Z0-9]{16})",
    ),
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
    (
        ("hooks.slack.com",),
        r"hooks\.slack\.com/services/(?P<secret>[\w/]+)",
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
        ("secret", "token", "pass", "credential", "key", "pwd"),
        rf"(?:(?:(?i:{SECRET_NAME})|_KEY|_PASS|_PWD)(?:_[A-Z]{{0,9}}KEY|_BASE)?="
        rf"|--(?i:{SECRET_NAME}) ){SECRET_VALUE}",
    ),
    (
        ("secret", "token", "pass", "credential", "key"),
        rf"""(?i:{SECRET_NAME}(?:_?key)?)["']?(?: ?:| =| is) ?["']?"""
        rf"(?P<secret>(?=\S{{4}})(?:{QUOTED_VALUE})|{OPAQUE_TOKEN})",
    ),
    (("passw",), r"(?im)passw(?:or)?d: (?P<secret>[^\s\"'$<]{6,})$"),
)


def redact_for_key(text: str) -> str:
    """Replace each secret in `text` with `MASK`."""
    lowered = text.lower()
    for keywords, pattern in SECRET_PATTERNS:
        if any(map(lowered.__contains__, keywords)):
            text = re.sub(pattern, _mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
