"""The error that users are meant to read."""


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause; no traceback is needed."""
