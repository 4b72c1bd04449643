"""All that the device remembers, in one SQLite file. A write returns only once it is on disk."""

import json
import sqlite3
import threading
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
)


class StoreError(DeskvoiceError):
    """The state could not be read or saved, as on a full disk."""


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path, the state is scratch and lives in memory."""
        self._name = str(path or ":memory:")
        self._lock = threading.Lock()
        try:
            self._db = sqlite3.connect(self._name, isolation_level=None, check_same_thread=False)
            # Writes are rare, so the rollback journal costs little, and leaves no log of old text.
            self._db.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;")
            self._migrate()
        except sqlite3.Error as error:
            raise StoreError(f"{self._name}: {error}") from None

    def run(self, statement: str, *values: object) -> list[Any]:
        """Runs one statement as a transaction of its own, and returns its rows."""
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise StoreError(f"{self._name}: {error}") from None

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
