"""Opens a home's state. Whatever would be lost in doing so is first put in `backups/`."""

import fcntl
import itertools
import logging
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agent.files import locked, make_shared_folder, replacing
from agent.store import FILE_NAME, Store, StoreError, backup, connect, rescue, schema

log = logging.getLogger(__name__)

FOLDER = "backups"
_DAMAGED = "damaged"


def open_state(home: Path) -> Store:
    with explained(home):
        rescued = rescue_if_damaged(home)
        with closing(connect(home / FILE_NAME)) as db:
            version = schema.version(db)
        if 0 < version < schema.latest():
            copy = keep_copy(home, f"format-{version}")
            log.warning("the state is moving to a new format; the old one is in %s", copy)
    store = Store(home / FILE_NAME)
    store.rescued = rescued
    return store


def rescue_if_damaged(home: Path) -> bool:
    """The damaged file is kept as it is, and what can be read of it takes its place."""
    path = home / FILE_NAME
    if _is_sound(path):
        return False
    with locked(make_shared_folder(home / FOLDER), fcntl.LOCK_EX):
        if _is_sound(path):  # another command got there first
            return False
        aside = _new_name(home, _DAMAGED, ".db")
        with replacing(path) as draft:
            rescue.salvage(path, draft)
            shutil.copymode(path, draft)
            aside.hardlink_to(path)
    log.warning(
        "%s was damaged, and is kept as %s. What could be read of it is in use; "
        "`deskvoice restore` takes a backup instead",
        *(path, aside),
    )
    return True


def keep_copy(home: Path, reason: str) -> Path:
    """Without the words of the turns, which could not expire there."""
    make_shared_folder(home / FOLDER)
    backup.write(home, target := _new_name(home, reason, ".zip"), with_words=False)
    target.chmod(0o660)
    return target


def damaged_files(home: Path) -> list[Path]:
    return sorted(home.glob(f"{FOLDER}/{_DAMAGED}-*"))


@contextmanager
def explained(home: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"{home / FILE_NAME}: {error}") from None
    except OSError as error:
        raise StoreError(f"{error.filename or home}: {error.strerror}") from None


def _is_sound(path: Path) -> bool:
    with closing(connect(path)) as db:
        return rescue.is_sound(db)


def _new_name(home: Path, reason: str, suffix: str) -> Path:
    stem = f"{reason}-{time.strftime('%Y-%m-%d')}"
    paths = (home / FOLDER / f"{stem}-{number}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
