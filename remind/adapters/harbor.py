"""remind as an agent for Harbor: `harbor run --agent remind.adapters.harbor:Remind`.

It copies the package that Harbor imported into the task's container, and runs a turn there.
"""

import asyncio
import json
import secrets
import shlex
import shutil
import tempfile
from importlib.metadata import requires
from pathlib import Path, PurePosixPath
from typing import Any

from remind import __version__
from remind.adapters.arguments import checked, model_settings
from remind.agent import session_log
from remind.agent.export import as_atif
from remind.core.errors import MissingExtra, UsageError
from remind.models import Usage
from remind.models.providers import providers

try:
    from harbor.agents.agent_auth_resolution import ModelConnectionSpec
    from harbor.agents.capabilities import AgentCapabilities
    from harbor.agents.installed import base
    from harbor.agents.options import InstalledAgentOptions
    from harbor.environments.base import BaseEnvironment
    from harbor.models.agent.context import AgentContext
except ModuleNotFoundError:
    raise MissingExtra("harbor") from None

PACKAGE_DIR = Path(__file__).parents[1]
NOT_UPLOADED = ("__pycache__", "tui", "train", "study")  # `study` contains the tasks' solutions.
HOME = PurePosixPath("/installed-agent/remind")
CONTAINER_SETTINGS = {
    "sandbox.confine": False,
    "sandbox.approve": "all",
}  # The container is the sandbox.
STOP_SECONDS = 30


class Options(InstalledAgentOptions, extra="allow"):  # type: ignore[call-arg, unused-ignore]
    """Any of remind's settings, by its dotted name: `--ak memory.gate=false`."""

    def model_post_init(self, _: object) -> None:
        try:
            checked(self.model_extra)
        except UsageError as error:
            raise ValueError(error) from None


class Remind(base.BaseInstalledAgent):
    """Installs remind in a task's container, and runs the task as one unattended turn."""

    capabilities = AgentCapabilities(atif=True)
    options_model = Options
    MODEL_CONNECTION = ModelConnectionSpec(
        base_url_destination_names={
            name: each.base_url_variable for name, each in providers().items()
        }
    )
    # Harbor does not score a trial whose model server failed. The last match in the output wins.
    ERROR_PATTERNS = [
        base.ErrorPattern(r"^remind:", base.UnknownApiError),
        base.ErrorPattern(r"The model refused", base.AgentSafetyRefusalError),
        base.ErrorPattern(r"does not fit in the context", base.ContextWindowExceededError),
        base.ErrorPattern(r"gave no usable reply", base.NonZeroAgentExitCodeError),
    ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._settings = (
            CONTAINER_SETTINGS | model_settings(self.model_name) | self.options.model_extra
        )

    @staticmethod
    def name() -> str:
        return "remind"

    def version(self) -> str:
        return __version__

    async def install(self, environment: BaseEnvironment) -> None:
        await self.ensure_system_dependencies(environment, ("bash", "curl", "git"))
        with tempfile.TemporaryDirectory() as scratch:
            ignore = shutil.ignore_patterns(*NOT_UPLOADED)
            shutil.copytree(PACKAGE_DIR, Path(scratch, "remind"), ignore=ignore)
            shutil.copy(Path(__file__).with_name("install.sh"), scratch)
            await self.exec_as_root(environment, f"mkdir -p {HOME}")
            await environment.upload_dir(scratch, str(HOME))
        install = shlex.join(["sh", f"{HOME}/install.sh", *_requirements()])
        await self.exec_as_root(environment, f"{install} && chmod -R a+rX {HOME}")

    async def run(
        self, instruction: str, environment: BaseEnvironment, context: AgentContext
    ) -> None:
        run = HOME / "work" / secrets.token_hex(4)
        await self.exec_as_root(environment, f"mkdir -p {run} && chmod 777 {run} {run.parent}")
        request = {"task": self.render_instruction(instruction), "settings": self._settings}
        await self._upload_config_text(
            environment,
            content=json.dumps(request),
            remote_path=f"{run}/request.json",
            filename="request",
        )
        logs = shlex.quote(str(self.environment_logs_dir))
        python = f"{HOME}/venv/bin/python -I -X utf8"
        trial = f"{python} -m remind.adapters.trial {run} {run.parent}/state {logs}/sessions"
        # Job control gives the trial its own process group, and keeps Ctrl-C working in its shell.
        start = f"set -m; ({trial}; echo $? >{run}/status) </dev/null >{logs}/remind.txt 2>&1 &"
        wait = f"until [ -s {run}/status ]; do sleep 0.2; done"
        report = f"cat {logs}/remind.txt; exit $(cat {run}/status)"
        try:
            await self.exec_as_agent(environment, f"{start} {wait}; {report}", env=self._environ())
        except asyncio.CancelledError:  # Timed out: stop the agent before the verifier runs.
            await environment.exec(f"touch {run}/stop; {wait}", timeout_sec=STOP_SECONDS)
            raise

    def populate_context_post_run(self, context: AgentContext) -> None:
        """Report usage from the session log, which survives a timeout."""
        if not (logs := sorted(self.logs_dir.glob("sessions/*.jsonl"))):
            return
        trajectory = as_atif(session_log.read(logs[-1]))
        (self.logs_dir / "trajectory.json").write_text(trajectory)
        context.metadata = figures = json.loads(trajectory)["extra"]
        total = Usage(**figures["agent"]) + Usage(**figures["memory"])
        context.n_input_tokens = total.tokens - total.output
        context.n_cache_tokens = total.cache_read
        context.n_output_tokens = total.output
        context.cost_usd = total.cost

    def _environ(self) -> dict[str, str]:
        """Return the key and server variables of only the providers that the trial uses."""
        environ = dict(self.model_connection.env)
        if provider := providers().get(self._settings.get("memory.provider", "")):
            names = (*provider.key_variables, provider.base_url_variable)
            environ = {name: value for name in names if (value := self._get_env(name))} | environ
        return environ


def _requirements() -> list[str]:
    """Return the packages that remind needs without any extra."""
    lines = (line.partition(";") for line in requires("remind-agent") or ())
    return [name for name, _, marker in lines if not marker]
