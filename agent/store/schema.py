"""The format of the state file, and the way from each older one."""

import sqlite3

# Entry n takes format n to n + 1. A released entry is never edited.
MIGRATIONS = (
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

# What every row of the present format satisfies. SQLite checks its own structure, but no values.
SOUND_ROWS = {
    "preferences": "json_valid(value)",
    "turns": "json_valid(facts) AND json_valid(coalesce(words, facts))",
    "jobs": "json_valid(CAST(brief AS TEXT)) AND json_valid(CAST(coalesce(result, 0) AS TEXT))",
    "alerts": "kind IN ('timer', 'alarm', 'reminder') AND days NOT GLOB '*[^0-6]*' "
    "AND iif(local IS NULL, due + iif(boot IS NULL, 0, due_uptime), datetime(local)) NOT NULL",
}


def latest() -> int:
    return len(MIGRATIONS)


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def tables(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
    return [name for (name,) in rows if not name.startswith("sqlite_")]


def migrate(db: sqlite3.Connection, to: int | None = None) -> None:
    """Each step is a transaction, so a power cut leaves one format or the next."""
    if version(db) > latest():
        raise sqlite3.NotSupportedError(
            "written by a newer deskvoice; upgrade, or restore a backup from this release"
        )
    while (found := version(db)) < (latest() if to is None else to):
        step = f"{MIGRATIONS[found]} PRAGMA user_version = {found + 1};"
        try:
            db.executescript(f"BEGIN IMMEDIATE; {step} COMMIT;")
        except sqlite3.OperationalError:
            db.rollback()
            if version(db) == found:  # or else another command got there first
                raise
