"""All that the device remembers, in one SQLite file. A write returns only once it is on disk."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from agent.errors import DeskvoiceError
from agent.store import schema

FILE_NAME = "state.db"
_NOT_UNDONE = ("turns", "jobs", "dictations")
_NOT_ERASED = ("preferences",)
_inverse: ContextVar[list[str]] = ContextVar("inverse")


class StoreError(DeskvoiceError):
    """The state could not be read or saved."""


class DiskFullError(StoreError):
    pass


def connect(path: Path | None) -> sqlite3.Connection:
    db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
    # A damaged letter spoils only itself, and no error quotes the text around it.
    db.text_factory = partial(str, encoding="utf-8", errors="replace")
    return db


def is_damage(error: sqlite3.Error) -> bool:
    """As against a full disk, a lock or a lack of permission, which leave the file sound."""
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path, the state is scratch and lives in memory."""
        self.rescued = False  # whether this is what could be read of a damaged file
        self.on_damage: Callable[[], object] = lambda: None
        self._name = str(path or ":memory:")
        self._lock = threading.RLock()
        try:
            self._db = connect(path)
            # Writes are rare, so the rollback journal costs little, and leaves no log of old text.
            self._db.executescript(
                "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                "PRAGMA recursive_triggers = ON;"  # so that REPLACE counts as a deletion too
            )
            schema.migrate(self._db)
            self._record_inverses()
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def run(self, statement: str, *values: object) -> list[Any]:
        """Runs one statement, and returns its rows. Outside `transaction`, it is one itself."""
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise self._failure(error) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._db.rollback()

    @contextmanager
    def recording(self) -> Iterator[list[str]]:
        """Collects statements that, run last first, undo what is changed from here meanwhile."""
        token = _inverse.set(inverse := list[str]())
        try:
            yield inverse
        finally:
            _inverse.reset(token)

    def erase(self) -> None:
        """All but the preferences. Rebuilding the file leaves no trace in its unused pages."""
        with self.transaction():
            for table in self._tables(but=_NOT_ERASED):
                self.run(f"DELETE FROM {table}")
        self.run("VACUUM")

    def preference(self, name: str, default: Any) -> Any:
        rows = self.run("SELECT value FROM preferences WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def set_preference(self, name: str, value: object) -> None:
        self.run("REPLACE INTO preferences VALUES (?, ?)", name, json.dumps(value))

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _failure(self, error: sqlite3.Error) -> StoreError:
        if is_damage(error):
            self.on_damage()
        kind = DiskFullError if _code(error) == sqlite3.SQLITE_FULL else StoreError
        return kind(f"{self._name}: {error}")

    def _tables(self, but: tuple[str, ...]) -> list[str]:
        return [name for name in schema.tables(self._db) if name not in but]

    def _record_inverses(self) -> None:
        self._db.create_function("record", 1, lambda statement: _inverse.get([]).append(statement))
        for table in self._tables(but=_NOT_UNDONE):
            columns = ["rowid", *(row[1] for row in self.run(f"PRAGMA table_info({table})"))]
            old = " || ',' || ".join(f"quote(old.{column})" for column in columns)
            restore = f"'REPLACE INTO {table} ({', '.join(columns)}) VALUES (' || {old} || ')'"
            remove = f"'DELETE FROM {table} WHERE rowid = ' || new.rowid"
            for change, inverse in (("INSERT", remove), ("UPDATE", restore), ("DELETE", restore)):
                self.run(
                    f"CREATE TEMP TRIGGER {table}_{change} AFTER {change} ON {table} "
                    f"BEGIN SELECT record({inverse}); END"
                )
