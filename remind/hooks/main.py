"""`remind-hook HOST`: read one event from stdin, and print at most one reply.

Hosts treat a non-zero exit status as a refusal or an error, so errors are logged and the status is
0. The host waits for this program before every action, so it imports as little as possible.
"""

import gc
import json
import sys
from typing import Any

from remind.core.errors import UsageError
from remind.hooks.error_log import log_error

PAYLOAD_LIMIT = 64_000_000  # Bytes.
USAGE = "usage: remind-hook {} < EVENT\nThe host agent runs this program. See: remind install -h"


def main() -> int:
    """Handle one event, and return the exit status."""
    gc.disable()  # The process ends before garbage collection would pay off.
    from remind.hosts import all_hosts

    hosts, installation = all_hosts(), " ".join(sys.argv[1:])
    name = installation.removesuffix(" --user")
    if name not in hosts:
        wants_help = name in ("-h", "--help")
        print(USAGE.format("|".join(hosts)), file=sys.stdout if wants_help else sys.stderr)
        return 0 if wants_help else 1
    root = None
    try:
        payload = _read_payload()
        senders = (host for host in hosts.values() if host.recognises_payload(payload))
        host = next(senders, hosts[name])
        if hook_input := host.parse(payload):
            root = hook_input.root
            from remind.hooks.handlers import handle  # Loads memory, which is slow.

            if reply := handle(host, hook_input, installation):
                print(json.dumps(host.format_reply(payload, reply)), flush=True)
    except Exception as error:
        log_error(root, error)
    gc.freeze()  # Skips the collection at exit.
    return 0


def _read_payload() -> dict[str, Any]:
    data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    if len(data) > PAYLOAD_LIMIT:
        raise UsageError(f"The hook's input is larger than the limit of {PAYLOAD_LIMIT:,} bytes.")
    payload = json.loads(data.decode("utf-8-sig", "replace"))
    if not isinstance(payload, dict):
        raise UsageError("The hook's input should be a JSON object.")
    return payload
