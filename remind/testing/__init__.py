"""A model that follows a script, served on loopback and as strict as the real API.

The demo, the tests and the benchmarks use it. It shows that the plumbing works, and nothing about
what a real model would do.
"""

from remind.testing.script import Fault, Turn, bash, call, thinking
from remind.testing.server import ScriptedServer

__all__ = ["Fault", "ScriptedServer", "Turn", "bash", "call", "thinking"]
