"""The base of each part of the settings."""

import msgspec


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, and never a setting that silently does nothing."""
