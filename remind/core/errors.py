"""Faults that the user can mend. Each is shown as one line, never as a traceback."""


class RemindError(Exception):
    """Something failed; the message names the cause and says what to do."""

    exit_status = 1


class UsageError(RemindError):
    """The command line, a setting or an input file is wrong."""

    exit_status = 2


class MissingExtra(UsageError):
    """An optional part is wanted but not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(
            f"This needs the '{extra}' extra. In remind's source folder, run: "
            f"uv tool install --force '.[{extra}]' (or pip install '.[{extra}]'), "
            "naming in the brackets any other extra that you use"
        )
