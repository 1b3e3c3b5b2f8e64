"""`remind-hook HOST`: one event on stdin, at most one answer on stdout.

A host reads exit status 2 as a veto and shows any other as an error, so a fault is logged and the
status is 0. This runs before every action: what it imports, the agent waits for.
"""

import gc
import sys

PAYLOAD_LIMIT = 64_000_000  # Bytes.
USAGE = "usage: remind-hook claude-code|codex < EVENT\nThe host runs this; see: remind install -h"


def main() -> int:
    gc.disable()  # The process is over before its garbage matters.
    from remind.hooks.error_log import log_error
    from remind.hooks.hosts import HOSTS

    host = HOSTS.get(" ".join(sys.argv[1:]))
    if not host:
        asked = sys.argv[1:] in (["-h"], ["--help"])
        print(USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 1
    root = None
    try:
        import json

        from remind.hooks.adapter import answer
        from remind.hooks.payload import Payload

        data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
        if len(data) > PAYLOAD_LIMIT:
            raise ValueError(f"the event is larger than the limit of {PAYLOAD_LIMIT:,} bytes")
        payload = Payload(host, json.loads(data.decode("utf-8-sig", "replace")))
        root = payload.root
        if reply := answer(payload):
            print(json.dumps(reply), flush=True)
    except Exception as error:
        log_error(root, error)
    gc.freeze()  # Spares the last collection too.
    return 0
