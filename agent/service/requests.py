"""What a client may ask of the service."""

import msgspec


class Ask(msgspec.Struct, tag=True):
    text: str
    source: str
    fresh: bool
    dry_run: bool


class Status(msgspec.Struct, tag=True):
    pass


class Probe(msgspec.Struct, tag=True):
    """The status, with the sound card measured."""


class SetMute(msgspec.Struct, tag=True):
    on: bool


class Restart(msgspec.Struct, tag=True):
    """Starts afresh from the settings."""


class Log(msgspec.Struct, tag=True):
    """The latest `count` turns, or else `turn` and those that led up to it."""

    count: int
    turn: int | None


class ReadDocuments(msgspec.Struct, tag=True):
    pass


class Stats(msgspec.Struct, tag=True):
    pass


class News(msgspec.Struct, tag=True):
    pass


class Pair(msgspec.Struct, tag=True):
    """The console's address, perhaps with a new token."""

    renew: bool


Request = Ask | Log | ReadDocuments | Stats | News | Pair | Status | Probe | SetMute | Restart
