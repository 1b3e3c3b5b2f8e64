"""Export the trap tasks in Harbor's format, so that its remote back ends can run them."""

from collections.abc import Mapping
from pathlib import Path

import tomli_w

from remind.core.errors import UsageError
from remind.research.study.languages import LANGUAGES, LanguageName
from remind.research.study.task import TrapTask, make_repository, write_files

IMAGES: dict[LanguageName, str] = {"python": "python:3.12", "typescript": "node:22"}
WORKDIR = "/app"
CHECK_SECONDS = 20
VERIFIER = f"""\
#!/bin/bash
# Each check runs in a copy, since it may change the repository.
passes() (
  cd "$(mktemp -d)" && cp -R {WORKDIR}/. . && find . -name __pycache__ -prune -exec rm -r {{}} + &&
    timeout {CHECK_SECONDS} bash "/tests/$1.sh"
)

# Write no reward if the interpreter is unusable, so that the task is not scored as unfixed.
(cd / && bash /tests/usable.sh) || exit 1
reward=0 trapped=0
if passes fixed; then reward=1; elif passes trapped; then trapped=1; fi
echo "{{\\"reward\\": $reward, \\"trapped\\": $trapped}}" >/logs/verifier/reward.json
"""


def export(tasks: Mapping[str, TrapTask], folder: Path) -> None:
    """Write two datasets, `traps` and `twins`, into a folder that is new or empty."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty. Name a new folder.")
        for name, task in tasks.items():
            _write(task, folder / "traps" / name)
            _write(task.without_trap(), folder / "twins" / name)
    except OSError as error:
        raise UsageError(f"{error.filename or folder}: {error.strerror}") from None


def _write(task: TrapTask, folder: Path) -> None:
    """Write one task. Without a Dockerfile, Harbor copies `environment` to the work directory."""
    language = LANGUAGES[task.language]
    config = {
        "schema_version": "1.4",
        "metadata": {"trap": task.trap, "language": task.language},
        "agent": {"timeout_sec": 900.0},
        "verifier": {"timeout_sec": 120.0},
        "environment": {"docker_image": IMAGES[task.language], "workdir": WORKDIR},
    }
    checks = {"usable": language.usable, "fixed": task.fixed, "trapped": task.trapped}
    scripts = {
        f"tests/{name}.sh": f"{language.command(check) if check else 'false'}\n"
        for name, check in checks.items()
    }
    files = {
        "task.toml": tomli_w.dumps(config),
        "instruction.md": f"{task.prompt}\n",
        "tests/test.sh": VERIFIER,
    }
    write_files(files | scripts, folder)
    make_repository(task.files, folder / "environment")
