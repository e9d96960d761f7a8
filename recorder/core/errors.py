"""The failures that we expect."""


class RecorderError(Exception):
    """One line for the user: the cause, the file or setting, and the next step."""
