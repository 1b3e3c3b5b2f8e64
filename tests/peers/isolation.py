"""Run other coding agents (peers) so that they can reach only a scripted server.

A peer starts only in a network namespace that has nothing but loopback. The server must be in
there too, so the whole command is wrapped:

    REMIND_PEERS=FOLDER:FOLDER python -m tests.peers.isolation pytest -m peers

`REMIND_PEERS` lists the folders that hold the peers' programs. PATH is never searched:
an agent found there could be logged in to the developer's own account.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

FOLDERS = os.environ.get("REMIND_PEERS", "")  # Read at import, before tests clear it.
NODE = shutil.which("node")  # Several peers need it.


class Unavailable(Exception):
    """The peer cannot be run here; the message says why."""


def find(name: str) -> Path:
    program = shutil.which(name, path=FOLDERS) if FOLDERS else None
    if not program:
        raise Unavailable(f"REMIND_PEERS names no folder that holds {name}")
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        raise Unavailable(
            "the network is reachable: run this under python -m tests.peers.isolation"
        )
    return Path(program).absolute()


class Peer:
    """The program `name`, with a throw-away `home`, talking to `url`."""

    def __init__(self, name: str, home: Path, url: str) -> None:
        self.name, self.program, self.home, self.url = name, find(name), home, url
        self.environment = {
            "PATH": os.pathsep.join(
                [*([os.path.dirname(NODE)] if NODE else []), "/usr/bin", "/bin"]
            ),
            "HOME": str(home),
            "TMPDIR": str(home),
            "REMIND_HOME": str(home / "remind"),
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": url,
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{url}/v1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "MSWEA_CONFIGURED": "true",
            "MSWEA_COST_TRACKING": "ignore_errors",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            "PI_OFFLINE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }

    def configure(self, repository: Path) -> None:
        """Write the settings that trust `repository` and name the server, if the peer needs any."""
        api, key = f"{self.url}/v1", {"apiKey": "dummy"}
        for_pi = {"baseUrl": api, "api": "openai-completions", "models": [{"id": "m"}], **key}
        for_opencode = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": api, **key},
            "models": {"m": {}},
        }
        files = {
            "codex": (".codex/config.toml", f'projects."{repository}".trust_level = "trusted"'),
            "copilot": (".copilot/config.json", json.dumps({"trustedFolders": [str(repository)]})),
            "opencode": (
                ".config/opencode/opencode.json",
                json.dumps({"model": "s/m", "provider": {"s": for_opencode}}),
            ),
            "pi": (".pi/agent/models.json", json.dumps({"providers": {"s": for_pi}})),
        }
        if self.name in files:
            name, text = files[self.name]
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)

    def command(self, task: str, *flags: str) -> list[str]:
        """Return the command line that runs `task` non-interactively."""
        provider = f'{{name="scripted",base_url="{self.url}/v1",env_key="OPENAI_API_KEY"}}'
        # fmt: off
        words = {
            "claude": ["-p", task, "--permission-mode", "manual",
                       "--allowedTools", "Bash,Read,Edit,Write", *flags],
            "codex": ["exec", "--sandbox", "danger-full-access", "-c", "model_provider=scripted",
                      "-c", f"model_providers.scripted={provider}", *flags, task],
            "copilot": ["-p", task, "--allow-all-tools", *flags],
            "opencode": ["run", "--title", "Test", *flags, task],
            "pi": ["--provider", "s", "--model", "m", "--approve", *flags, "-p", task],
            "mini": ["--task", task, "--model", "openai/scripted", "--yolo", "--exit-immediately",
                     *flags],
        }
        # fmt: on
        return [str(self.program), *words[self.name]]

    def run(self, command: list[str], cwd: Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=cwd,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )


if __name__ == "__main__":
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--map-root-user", "--net", *inside])
