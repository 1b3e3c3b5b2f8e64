"""Turn a hook's input into its output, in the hook's own process or in the hook server."""

import json

from remind.core.errors import UsageError
from remind.hooks.error_log import log_error
from remind.hooks.main import PAYLOAD_LIMIT
from remind.hosts import all_hosts
from remind.hosts.common.host import Host, JsonObject


def named_host(installation: str) -> Host | None:
    """Return the host agent that a hook's arguments name, such as `codex --user`."""
    return all_hosts().get(installation.removesuffix(" --user"))


def reply_to(installation: str, data: bytes) -> str:
    """Return the text to print, which is empty if there is no reply. Errors are only logged."""
    root = None
    try:
        payload = _parse(data)
        senders = (host for host in all_hosts().values() if host.recognises_payload(payload))
        host = next(senders, None) or named_host(installation)
        if host and (hook_input := host.parse(payload)):
            from remind.hooks.handlers import handle  # Loads memory, which many events do not need.

            root = hook_input.root
            if reply := handle(host, hook_input, installation):
                return f"{json.dumps(host.format_reply(payload, reply))}\n"
    except Exception as error:
        log_error(root, error)
    return ""


def _parse(data: bytes) -> JsonObject:
    if len(data) > PAYLOAD_LIMIT:
        raise UsageError(f"The hook's input is larger than the limit of {PAYLOAD_LIMIT:,} bytes.")
    payload = json.loads(data.decode("utf-8-sig", "replace"))
    if not isinstance(payload, dict):
        raise UsageError("The hook's input should be a JSON object.")
    return payload
