"""Errors that the command line reports in one line."""


class LarderError(Exception):
    status = 1


class InvalidInput(LarderError):
    status = 65


class NotFound(LarderError):
    status = 66


class NotAllowed(LarderError):
    status = 77
