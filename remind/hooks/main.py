"""`remind-hook HOST`: read one event from stdin, and print at most one reply.

The host agent waits for this program before and after every action, and loading memory takes
several times as long as starting Python. So the program passes the event to the hook server if
that is running and idle, and loads memory only otherwise.
"""

import gc
import sys

from remind.hooks import client

PAYLOAD_LIMIT = 64_000_000  # Bytes.
USAGE = "usage: remind-hook {} < EVENT\nThe host agent runs this program. See: remind install -h"


def main() -> int:
    """Handle one event, and return the exit status. It is 0 even if the event cannot be handled."""
    gc.disable()  # The process ends before garbage collection would pay off.
    installation = " ".join(sys.argv[1:])
    if not installation or installation.startswith("-"):
        return _print_usage(requested=installation in ("-h", "--help"))
    payload = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    if (reply := client.forward(installation, payload)) is None:
        from remind.hooks import dispatch

        if not dispatch.named_host(installation):
            return _print_usage(requested=False)
        reply = dispatch.reply_to(installation, payload)
        client.start_server()
    sys.stdout.write(reply)
    gc.freeze()  # Skips the collection at exit.
    return 0


def _print_usage(*, requested: bool) -> int:
    from remind.hosts import all_hosts

    print(USAGE.format("|".join(all_hosts())), file=sys.stdout if requested else sys.stderr)
    return 0 if requested else 1
