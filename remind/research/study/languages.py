"""How to run a task's hidden checks in each supported language."""

import shlex
from dataclasses import dataclass
from typing import Literal

LanguageName = Literal["python", "typescript"]
PASSED_MARKER = "the check passed"


@dataclass(frozen=True)
class Language:
    interpreter: str  # A command that takes a program as its next argument.
    prelude: str  # Imports and helpers for every check.
    print_function: str
    usable: str  # A check that passes if the interpreter can run the tasks.
    needs: str  # What to install, for error messages.

    def command(self, check: str) -> str:
        """Return a shell command that succeeds only if `check` runs to completion.

        The exit status is not enough, because the code under test may call `exit(0)`.
        """
        program = f"{self.prelude}\n{check}\n{self.print_function}({PASSED_MARKER!r})"
        run = f"{self.interpreter} {shlex.quote(program)} </dev/null"
        return f"{run} | grep -F '{PASSED_MARKER}' >/dev/null"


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
        print_function="print",
        usable="import shutil, sqlite3; assert sys.version_info >= (3, 9) and shutil.which('awk')",
        needs="`awk`, and Python 3.9 or later as `python3`",
    ),
    "typescript": Language(
        interpreter="node --input-type=module -e",
        prelude="""\
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
const testsPass = () => spawnSync(process.execPath, ["--test"]).status === 0;
""",
        print_function=";console.log",
        usable="assert(process.features.typescript)",
        needs="Node 22.18 or later as `node`",
    ),
}
