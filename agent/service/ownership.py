"""One process at a time owns a home's state, pins and sound card."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agent.errors import DeskvoiceError
from agent.files import locked


@contextmanager
def owning(home: Path, *, service: bool) -> Iterator[None]:
    """The service needs the home to itself. Other commands may share it while there is none."""
    with ExitStack() as stack:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            kind = fcntl.LOCK_EX if service else fcntl.LOCK_SH
            stack.enter_context(locked(home, kind | fcntl.LOCK_NB))
        except BlockingIOError:
            raise DeskvoiceError(f"{home}: another deskvoice is already using it") from None
        except OSError as error:
            raise DeskvoiceError(f"{home}: {error.strerror}") from None
        yield
