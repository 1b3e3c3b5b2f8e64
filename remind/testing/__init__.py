"""A scripted model, served on loopback, that validates requests as strictly as the real APIs.

The demo, the tests and the benchmarks use it. It exercises remind's own code, and shows nothing
about what a real model would do.
"""

from remind.testing.dialects import DIALECTS, Dialect
from remind.testing.script import ErrorReply, Turn, bash, call, thinking
from remind.testing.server import ScriptedServer

__all__ = [
    "DIALECTS",
    "Dialect",
    "ErrorReply",
    "ScriptedServer",
    "Turn",
    "bash",
    "call",
    "thinking",
]
