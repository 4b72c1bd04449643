"""One process at a time owns a home's state, pins and sound card."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent.errors import DeskvoiceError


@contextmanager
def owning(home: Path, *, service: bool) -> Iterator[None]:
    """The service needs the home to itself. Other commands may share it while there is none."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = os.open(home, os.O_RDONLY)
    except OSError as error:
        raise DeskvoiceError(f"{home}: {error.strerror}") from None
    try:
        try:
            fcntl.flock(folder, (fcntl.LOCK_EX if service else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DeskvoiceError(f"{home}: another deskvoice is already using it") from None
        yield
    finally:
        os.close(folder)
