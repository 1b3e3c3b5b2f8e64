"""The trap tasks as Harbor tasks, so that its remote back ends can run them."""

from collections.abc import Mapping
from pathlib import Path

import tomli_w

from remind.core.errors import UsageError
from remind.research.study.languages import LANGUAGES, LanguageName
from remind.research.study.task import Task, make_repository, write_files

IMAGES: dict[LanguageName, str] = {"python": "python:3.12", "typescript": "node:22"}
WORKDIR = "/app"
PROBE_SECONDS = 20
VERIFIER = f"""\
#!/bin/bash
# Each probe runs in a copy, since it may change the repository.
holds() (
  cd "$(mktemp -d)" && cp -R {WORKDIR}/. . && find . -name __pycache__ -prune -exec rm -r {{}} + &&
    timeout {PROBE_SECONDS} bash "/tests/$1.sh"
)

# An unfit interpreter leaves no reward, so that it does not count as a task left unfixed.
(cd / && bash /tests/usable.sh) || exit 1
reward=0 trapped=0
if holds fixed; then reward=1; elif holds trapped; then trapped=1; fi
echo "{{\\"reward\\": $reward, \\"trapped\\": $trapped}}" >/logs/verifier/reward.json
"""


def export(tasks: Mapping[str, Task], folder: Path) -> None:
    """Write two datasets, `traps` and `twins`, into a folder that is new or empty."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty. Name a new folder.")
        for name, task in tasks.items():
            _write(task, folder / "traps" / name)
            _write(task.without_trap(), folder / "twins" / name)
    except OSError as error:
        raise UsageError(f"{error.filename or folder}: {error.strerror}") from None


def _write(task: Task, folder: Path) -> None:
    """With an image and no Dockerfile, Harbor copies `environment` to the working directory."""
    language = LANGUAGES[task.language]
    config = {
        "schema_version": "1.4",
        "metadata": {"trap": task.trap, "language": task.language},
        "agent": {"timeout_sec": 900.0},
        "verifier": {"timeout_sec": 120.0},
        "environment": {"docker_image": IMAGES[task.language], "workdir": WORKDIR},
    }
    probes = {"usable": language.usable, "fixed": task.fixed, "trapped": task.trapped}
    scripts = {
        f"tests/{name}.sh": f"{language.command(probe) if probe else 'false'}\n"
        for name, probe in probes.items()
    }
    files = {
        "task.toml": tomli_w.dumps(config),
        "instruction.md": f"{task.prompt}\n",
        "tests/test.sh": VERIFIER,
    }
    write_files(files | scripts, folder)
    make_repository(task.files, folder / "environment")
