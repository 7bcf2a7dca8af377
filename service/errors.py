"""Errors that are the user's to mend. They are shown as a message, with no traceback."""


class UserError(Exception):
    """Says the cause and the remedy, in a sentence or two."""

    exit_status = 1


class UsageError(UserError):
    """A wrong option or setting."""

    exit_status = 2
