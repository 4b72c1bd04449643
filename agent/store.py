"""All that the device remembers, in one SQLite file. A write returns only once it is on disk."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from agent.errors import DeskvoiceError

FILE_NAME = "state.db"

# Entry n takes format n to n + 1. A released entry is never edited.
_MIGRATIONS = (
    """
    CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE timers (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        duration INTEGER NOT NULL,  -- seconds
        due REAL NOT NULL           -- Unix time
    );
    """,
    """
    CREATE TABLE memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        text TEXT NOT NULL,
        vector BLOB NOT NULL,
        mentioned REAL NOT NULL
    );
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        follows INTEGER,
        facts TEXT NOT NULL,  -- its events as JSON, without anything that was said
        words TEXT            -- and with it, until that expires
    );
    CREATE INDEX turns_with_words ON turns (time) WHERE words IS NOT NULL;
    CREATE TABLE alerts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        duration INTEGER NOT NULL,  -- of a countdown, in seconds
        due REAL,                   -- its end in Unix time, for after a restart of the machine
        boot TEXT,
        due_uptime REAL,            -- and by the uptime of that boot
        paused REAL,                -- the seconds that it had left
        local TEXT,                 -- or else the next local time, as ISO 8601
        days TEXT NOT NULL          -- a digit for each day that it repeats on; Monday is 0
    );
    INSERT INTO alerts (kind, name, duration, due, days)
        SELECT 'timer', name, duration, due, '' FROM timers;
    DROP TABLE timers;
    CREATE TABLE lists (name TEXT PRIMARY KEY);
    CREATE TABLE items (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        list TEXT NOT NULL,
        text TEXT NOT NULL,
        key TEXT NOT NULL,  -- the same for "Eggs" and "an egg"
        UNIQUE (list, key)
    );
    CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        brief BLOB NOT NULL,  -- JSON, as is the result
        state TEXT NOT NULL,
        dispatch REAL,
        result BLOB,
        told INTEGER NOT NULL DEFAULT false,
        output TEXT NOT NULL DEFAULT '',
        diff TEXT NOT NULL DEFAULT '',
        checked TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE goals (name TEXT PRIMARY KEY);
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        goal TEXT NOT NULL,
        text TEXT NOT NULL,
        repository TEXT NOT NULL,
        done INTEGER NOT NULL,
        job INTEGER
    );
    CREATE TABLE dictations (name TEXT PRIMARY KEY, line TEXT NOT NULL);
    CREATE TABLE phrasings (said TEXT PRIMARY KEY, meant TEXT NOT NULL);
    """,
)
_NOT_UNDONE = ("turns", "jobs", "dictations")
_NOT_ERASED = ("preferences",)
_inverse: ContextVar[list[str]] = ContextVar("inverse")


class StoreError(DeskvoiceError):
    """The state could not be read or saved, as on a full disk."""


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path, the state is scratch and lives in memory."""
        self._name = str(path or ":memory:")
        self._lock = threading.RLock()
        try:
            self._db = sqlite3.connect(self._name, isolation_level=None, check_same_thread=False)
            # Writes are rare, so the rollback journal costs little, and leaves no log of old text.
            self._db.executescript(
                "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                "PRAGMA recursive_triggers = ON;"  # so that REPLACE counts as a deletion too
            )
            self._migrate()
            self._record_inverses()
        except sqlite3.Error as error:
            raise StoreError(f"{self._name}: {error}") from None

    def run(self, statement: str, *values: object) -> list[Any]:
        """Runs one statement, and returns its rows. Outside `transaction`, it is one itself."""
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise StoreError(f"{self._name}: {error}") from None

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

    def _migrate(self) -> None:
        [(version,)] = self.run("PRAGMA user_version")
        if version > len(_MIGRATIONS):
            raise StoreError(f"{self._name}: written by a newer deskvoice; upgrade to open it")
        for target, script in enumerate(_MIGRATIONS[version:], version + 1):
            self._db.executescript(f"BEGIN; {script} PRAGMA user_version = {target}; COMMIT;")

    def _tables(self, but: tuple[str, ...]) -> list[str]:
        rows = self.run("SELECT name FROM sqlite_schema WHERE type = 'table'")
        return [name for (name,) in rows if name not in but and not name.startswith("sqlite_")]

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
