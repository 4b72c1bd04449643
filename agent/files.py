"""Reading the owner's files, and replacing ours so that a power cut leaves the old or the new."""

import fcntl
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agent.errors import DeskvoiceError


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise DeskvoiceError(f"{path}: larger than the limit of {max_bytes:,} bytes")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise DeskvoiceError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DeskvoiceError(f"{path}:{line}: not UTF-8 text; save it as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)  # left by a power cut
    try:
        yield draft
        sync(draft)
        draft.replace(path)
        sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_shared(path: Path, content: bytes) -> None:
    """For a file in the home, which the owner and the service share through its group."""
    with replacing(path.resolve()) as draft:
        draft.touch(0o600)
        draft.write_bytes(content)
        draft.chmod(0o660)


def make_shared_folder(folder: Path) -> Path:
    """As open as the folder above it, whatever the umask."""
    with suppress(FileExistsError):
        folder.mkdir()
        shutil.copymode(folder.parent, folder)
    return folder


def find_files(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """In order, and at any depth. Not the hidden ones that editors and macOS leave about."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.suffix.lower() in suffixes)


@contextmanager
def locked(folder: Path, operation: int) -> Iterator[None]:
    """Locks the folder itself, so there is no lock file to go stale or to belong to someone."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)


def sync(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
