"""Failures that the owner can mend."""


class DeskvoiceError(Exception):
    """Shown as it is, with no traceback. The message names the file or setting, and the cause."""
