"""A host agent whose hooks are shell commands in a JSON settings file."""

from pathlib import Path

from remind.hosts.common.hook_files import FINISH_TIMEOUT, HOOK_TIMEOUT
from remind.hosts.common.host import Host
from remind.hosts.common.layouts import Layout


class SettingsHost(Host):
    layout: Layout
    events: tuple[str, ...]  # The host agent's names for the events that get a hook.
    finish_event: str  # The one of these that ends a turn.

    def install(self, file: Path, command: list[str]) -> bool:
        from remind.hosts.common import json_settings

        timeouts = dict.fromkeys(self.events, HOOK_TIMEOUT) | {self.finish_event: FINISH_TIMEOUT}
        return json_settings.install(file, self.layout, timeouts, command)

    def uninstall(self, file: Path) -> bool:
        from remind.hosts.common import json_settings

        return json_settings.uninstall(file, self.layout)

    def installed_programs(self, file: Path) -> set[str]:
        from remind.hosts.common import json_settings

        return json_settings.installed_programs(file, self.layout)
