"""The state that the shell reports after each command, from which a new shell can be restored."""

import codecs
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

BUILTINS = """
    . : [ [[ alias bg bind break builtin caller cd command compgen complete continue declare dirs
    disown echo enable eval exec exit export false fc fg getopts hash help history jobs kill let
    local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source
    test time times trap true type typeset ulimit umask unalias unset wait
""".split()  # noqa: SIM905
EXPORTED_VARIABLE = re.compile(
    rb"""^declare -\w+ (\w+)=(?:"((?:[^"\\]|\\.)*)"|\$'((?:[^'\\]|\\.)*)')$""", re.M | re.S
)
FUNCTION_OR_ALIAS = re.compile(rb"^(?:function )?(\S+) \(\) $|^alias (?:-- )?([^=\s]+)=", re.M)


@dataclass(frozen=True)
class ShellState:
    """A shell's state. Each field except `cwd` holds bash's own listing, as runnable code."""

    cwd: bytes
    exports: bytes
    options: bytes = b""
    variables: bytes = b""
    functions: bytes = b""
    aliases: bytes = b""

    @classmethod
    def initial(cls, cwd: os.PathLike[str], environ: Mapping[str, str]) -> "ShellState":
        """Return the state of a new shell with this working directory and environment."""
        exports = "".join(
            'declare -x {}="{}"\n'.format(name, re.sub(r'[\\"$`]', r"\\\g<0>", value))
            for name, value in environ.items()
            if name.isascii() and name.isidentifier()
        )
        return cls(os.fsencode(cwd), os.fsencode(exports))

    def with_variables(self, variables: Mapping[str, str | None]) -> "ShellState":
        """Return this state with `variables` exported. None unsets a variable."""
        values = {name: value for name, value in variables.items() if value is not None}
        unset = f"builtin unset {' '.join(variables)}\n".encode()
        return replace(self, exports=self.exports + unset + self.initial(Path(), values).exports)

    def script(self) -> bytes:
        """Return the commands that restore this state in a new shell."""
        # Options such as extglob decide how functions parse; aliases must not rewrite them.
        parts = (self.options, self.variables, self.exports, self.functions, self.aliases)
        folder = os.fsencode(shlex.quote(os.fsdecode(self.cwd)))
        return b"builtin cd -- %b || PWD=%b\n%b" % (folder, folder, b"".join(parts))

    @property
    def environ(self) -> Mapping[str, str]:
        return _environ(self.exports)

    @cached_property
    def definitions(self) -> frozenset[str]:
        """The names of the shell's functions and aliases."""
        found = FUNCTION_OR_ALIAS.findall(self.functions + self.aliases)
        return frozenset(os.fsdecode(function or alias) for function, alias in found)


@lru_cache(maxsize=8)  # Most commands leave the exports as they were.
def _environ(exports: bytes) -> Mapping[str, str]:
    return {
        name.decode(): os.fsdecode(re.sub(rb'\\([\\"$`])', rb"\1", quoted) or _unescape(escaped))
        for name, quoted, escaped in EXPORTED_VARIABLE.findall(exports)
    }


def _unescape(text: bytes) -> bytes:
    """Return the value of `$'text'`. Bash's escapes match Python's, except for ESC."""
    text = re.sub(rb"\\.", lambda match: rb"\033" if match[0] == rb"\E" else match[0], text)
    return codecs.decode(text, "unicode_escape").encode("latin-1")
