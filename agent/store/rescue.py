"""Tells whether a state file is damaged, and copies out all that can still be read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from agent.store import connect, is_damage, schema

_UNREADABLE = sqlite3.DatabaseError, UnicodeDecodeError  # the second from a message about it


def is_sound(db: sqlite3.Connection) -> bool:
    """Reads the whole file."""
    try:
        if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            return False
        return not any(db.execute(f"SELECT 1 {rows}").fetchone() for rows in _unsound_rows(db))
    except _UNREADABLE as error:
        if isinstance(error, sqlite3.Error) and not _is_the_files_fault(error):
            raise
        return False


def salvage(damaged: Path, target: Path) -> None:
    """Makes a sound file at `target`. `damaged` is only read."""
    with closing(connect(damaged)) as source, closing(connect(target)) as fresh:
        version = 0
        with suppress(*_UNREADABLE):
            source.execute("PRAGMA writable_schema = ON")  # which admits a file that is cut short
            version = schema.version(source)
        schema.migrate(fresh, to=version if 0 < version < schema.latest() else None)
        fresh.execute("BEGIN")
        for table in schema.tables(fresh):
            for row in _rows(source, table):
                with suppress(sqlite3.IntegrityError):
                    marks = ", ".join("?" * len(row))
                    fresh.execute(f"INSERT INTO {table} VALUES ({marks})", row)
        for rows in _unsound_rows(fresh):
            fresh.execute(f"DELETE {rows}")
        fresh.commit()


def _is_the_files_fault(error: sqlite3.Error) -> bool:
    """Our statements are sound, so a plain error means that a table or column has gone."""
    return is_damage(error) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR


def _unsound_rows(db: sqlite3.Connection) -> list[str]:
    rules = schema.SOUND_ROWS if schema.version(db) == schema.latest() else {}
    return [f"FROM {table} WHERE ({rule}) IS NOT true" for table, rule in rules.items()]


def _rows(source: sqlite3.Connection, table: str) -> Iterator[tuple[object, ...]]:
    """From each end as far as the damage. A row may come twice."""
    for order in ("ASC", "DESC"):
        with suppress(*_UNREADABLE):
            yield from source.execute(f"SELECT * FROM {table} ORDER BY rowid {order}")
