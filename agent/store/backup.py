"""A home's state, settings, contexts and plug-ins as one zip file, and back again."""

import re
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from agent.errors import DeskvoiceError
from agent.files import make_shared_folder, replacing, write_shared
from agent.store import FILE_NAME, connect, schema
from agent.store.rescue import is_sound

MAX_BYTES = 1_000_000_000  # unpacked
_OWN_FILE = re.compile(r"config\.toml|(?:contexts|plugins)/[^./][^/]*")
# These stay as the device has them: a backup must not open its microphone, nor let back in a
# browser that has been locked out.
_OF_THE_DEVICE = "FROM preferences WHERE name IN ('console token', 'muted by command')"


def write(home: Path, target: Path, *, with_words: bool = True) -> None:
    """Safe beside a running service. The state keeps its format, so that a rollback can read it."""
    with closing(connect(home / FILE_NAME)) as live, closing(connect(None)) as copy:
        live.backup(copy)
        copy.execute("PRAGMA secure_delete = ON")
        if not schema.version(copy):  # nothing has been stored yet
            schema.migrate(copy)
        copy.execute(f"DELETE {_OF_THE_DEVICE}")
        if not with_words and "turns" in schema.tables(copy):
            copy.execute("UPDATE turns SET words = NULL")
        state = copy.serialize()
    with replacing(target) as draft:
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(FILE_NAME, state, compresslevel=1)
            for name in _own_files(home):
                archive.write(home / name, name)


class Backup:
    """Read and checked whole, before anything is changed."""

    def __init__(self, path: Path) -> None:
        self._state = connect(None)
        try:
            self._files = _unpack(path)
            self._state.deserialize(self._files.pop(FILE_NAME))
            if not (is_sound(self._state) and schema.version(self._state)):
                raise ValueError
            schema.migrate(self._state)
        except sqlite3.NotSupportedError:
            raise DeskvoiceError(f"{path}: made by a newer deskvoice; upgrade first") from None
        except (zipfile.BadZipFile, zlib.error, sqlite3.Error, ValueError, RuntimeError, EOFError):
            raise DeskvoiceError(f"{path}: damaged, or not a deskvoice backup") from None

    def restore(self, home: Path) -> None:
        """The state changes in one transaction, under SQLite's locks."""
        with closing(self._state) as state, closing(connect(home / FILE_NAME)) as live:
            state.execute(f"DELETE {_OF_THE_DEVICE}")
            if schema.version(live):
                kept = live.execute(f"SELECT name, value {_OF_THE_DEVICE}")
                state.executemany("INSERT INTO preferences VALUES (?, ?)", kept)
            state.backup(live)
        for name, content in self._files.items():
            make_shared_folder((home / name).parent)
            write_shared(home / name, content)
        for name in set(_own_files(home)) - self._files.keys():
            (home / name).unlink()


def _unpack(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise DeskvoiceError(f"{path}: unpacks to more than the limit of {MAX_BYTES:,} bytes")
        if not any(member.filename == FILE_NAME and member.file_size for member in members):
            raise ValueError
        return {
            name: archive.read(name)
            for name in archive.namelist()
            if name == FILE_NAME or _OWN_FILE.fullmatch(name)
        }


def _own_files(home: Path) -> list[str]:
    paths = sorted([*home.glob("*"), *home.glob("contexts/*"), *home.glob("plugins/*")])
    names = (path.relative_to(home).as_posix() for path in paths if path.is_file())
    return list(filter(_OWN_FILE.fullmatch, names))
