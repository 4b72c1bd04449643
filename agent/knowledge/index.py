"""Passages in SQLite, found by their keywords and by their meaning together."""

import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent.knowledge.keywords import keywords
from agent.knowledge.passages import Passage
from agent.language.meaning import Vectors

# The index holds nothing that the documents do not, so one of another format is made afresh.
_FORMAT = 1
_SCHEMA = f"""
    CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, trouble TEXT);
    CREATE TABLE places (id INTEGER PRIMARY KEY, path TEXT NOT NULL, page INTEGER, vector BLOB);
    CREATE INDEX places_by_path ON places (path);
    CREATE VIRTUAL TABLE passages USING fts5 (heading, text, tokenize = 'porter unicode61');
    PRAGMA user_version = {_FORMAT};
"""
_CANDIDATES = 40  # by each of the two searches
_MAX_KEYWORDS = 24
_KEYWORD_WEIGHT = 0.4  # of the best keyword score, against a cosine


class Hit(NamedTuple):
    path: str
    passage: Passage
    score: float


class Index:
    def __init__(self, path: Path | None) -> None:
        self._lock = threading.Lock()
        self._vectors: tuple[list[int], Vectors] | None = None
        try:
            self._db = _open(path)
        except sqlite3.DatabaseError:
            assert path
            path.unlink()
            self._db = _open(path)

    def __len__(self) -> int:
        with self._lock:
            return int(self._db.execute("SELECT count(*) FROM places").fetchone()[0])

    def files(self) -> dict[str, tuple[str, str | None]]:
        """The stamp that each had when it was read, and why it could not be, if so."""
        with self._lock:
            return {
                path: (stamp, why) for path, stamp, why in self._db.execute("SELECT * FROM files")
            }

    def put(
        self, path: str, stamp: str, rows: Sequence[tuple[Passage, Vectors]], trouble: str | None
    ) -> None:
        with self._lock, self._db as db:
            self._remove(path)
            db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, stamp, trouble))
            for (heading, text, page), vector in rows:
                place = path, page, vector.astype(np.float16).tobytes()
                number = db.execute("INSERT INTO places VALUES (NULL, ?, ?, ?)", place).lastrowid
                words = number, heading, text
                db.execute("INSERT INTO passages (rowid, heading, text) VALUES (?, ?, ?)", words)

    def remove(self, path: str) -> None:
        with self._lock, self._db:
            self._remove(path)

    def search(self, question: str, vector: Vectors, count: int) -> list[Hit]:
        terms = [f'"{word}"' for word in keywords(question)[:_MAX_KEYWORDS]]
        with self._lock:
            numbers, vectors = self._all_vectors()
            if not numbers:
                return []
            cosines = vectors @ vector
            by_words = dict(self._matching(" OR ".join(terms))) if terms else {}
            nearest = np.argsort(-cosines)[:_CANDIDATES]
            rows = {*nearest.tolist(), *np.searchsorted(numbers, list(by_words)).tolist()}
            weight = _KEYWORD_WEIGHT / max(by_words.values(), default=1)
            scores = {r: float(cosines[r]) + weight * by_words.get(numbers[r], 0) for r in rows}
            best = sorted(rows, key=lambda row: -scores[row])[:count]
            return [self._hit(numbers[row], scores[row]) for row in best]

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _remove(self, path: str) -> None:
        self._vectors = None
        owned = "SELECT id FROM places WHERE path = ?"
        self._db.execute(f"DELETE FROM passages WHERE rowid IN ({owned})", (path,))
        self._db.execute("DELETE FROM places WHERE path = ?", (path,))
        self._db.execute("DELETE FROM files WHERE path = ?", (path,))

    def _all_vectors(self) -> tuple[list[int], Vectors]:
        if self._vectors is None:
            rows = self._db.execute("SELECT id, vector FROM places ORDER BY id").fetchall()
            flat = np.frombuffer(b"".join(row[1] for row in rows), np.float16).astype(np.float32)
            self._vectors = [row[0] for row in rows], flat.reshape(len(rows) or 1, -1)
        return self._vectors

    def _matching(self, query: str) -> sqlite3.Cursor:
        return self._db.execute(
            "SELECT rowid, -rank FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?",
            (query, 5 * _CANDIDATES),
        )

    def _hit(self, number: int, score: float) -> Hit:
        path, *passage = self._db.execute(
            "SELECT path, heading, text, page FROM places JOIN passages ON passages.rowid = id "
            "WHERE id = ?",
            (number,),
        ).fetchone()
        return Hit(path, Passage(*passage), score)


def _open(path: Path | None) -> sqlite3.Connection:
    db = sqlite3.connect(path or ":memory:", check_same_thread=False)
    db.execute("PRAGMA secure_delete = ON")
    [(version,)] = db.execute("PRAGMA user_version")
    if version == 0:
        db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
    elif version != _FORMAT:
        raise sqlite3.DatabaseError("another format")
    return db
