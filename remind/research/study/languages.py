"""How each language's tests and probes are run."""

import shlex
from dataclasses import dataclass
from typing import Literal

LanguageName = Literal["python", "typescript"]
HELD = "the probe held"


@dataclass(frozen=True)
class Language:
    interpreter: str  # Takes a program as its next word.
    prelude: str  # What every probe may use.
    say: str
    usable: str  # A probe that holds where the interpreter is fit for the tasks.
    needs: str

    def command(self, probe: str) -> str:
        """A shell command that succeeds only if `probe` runs to its end in the current directory.

        An exit status alone would not do: the code under test may call `exit(0)`.
        """
        program = f"{self.prelude}\n{probe}\n{self.say}({HELD!r})"
        return f"{self.interpreter} {shlex.quote(program)} </dev/null | grep -F '{HELD}' >/dev/null"


LANGUAGES: dict[LanguageName, Language] = {
    "python": Language(
        interpreter="python3 -B -c",
        prelude="""\
import subprocess, sys
from pathlib import Path
def tests_pass():
    return not subprocess.run([sys.executable, "-B", "-m", "unittest"]).returncode
def raises(function):
    try:
        function()
    except Exception:
        return True
""",
        say="print",
        usable="import sqlite3; assert sys.version_info >= (3, 9)",
        needs="Python 3.9 or later as `python3`",
    ),
    "typescript": Language(
        interpreter="node --input-type=module -e",
        prelude="""\
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
const testsPass = () => spawnSync(process.execPath, ["--test"]).status === 0;
""",
        say=";console.log",
        usable="assert(process.features.typescript)",
        needs="Node 22.18 or later as `node`",
    ),
}
