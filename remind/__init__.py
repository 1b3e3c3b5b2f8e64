"""A terminal coding agent that does not make the same mistake twice.

The names in `__all__` are the whole Python interface; every module below is private.
"""

__version__ = "0.1.0"
__all__ = ["Advice", "Advisory", "Memory"]

TYPE_CHECKING = False  # Importing `typing` for this would slow every start of the program.
if TYPE_CHECKING:
    from remind.memory.advice import Advice, Advisory
    from remind.memory.memory import Memory


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'remind' has no attribute {name!r}")
    from remind.memory import advice, memory

    return getattr(memory if name == "Memory" else advice, name)
