"""Errors that the user can fix. Each is shown as one line, never as a traceback."""


class RemindError(Exception):
    """Something failed; the message names the cause and says what to do."""

    exit_status = 1


class UsageError(RemindError):
    """The command line, a setting or an input file is invalid."""

    exit_status = 2


class MissingExtra(UsageError):
    """A feature needs an optional dependency that is not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(
            f"This needs the '{extra}' extra. In remind's source folder, run: "
            f"uv tool install --force '.[{extra}]' (or pip install '.[{extra}]'), "
            "and list any other extras that you use in the brackets"
        )
