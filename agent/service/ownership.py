"""One process at a time owns a home's state, pins and sound card."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agent.errors import DeskvoiceError
from agent.files import locked

log = logging.getLogger(__name__)


@contextmanager
def owning(home: Path) -> Iterator[None]:
    """For a command. Several may share the home while there is no service."""
    with ExitStack() as stack:
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(locked(home, fcntl.LOCK_SH | fcntl.LOCK_NB))
        except BlockingIOError:
            raise DeskvoiceError(f"{home}: another deskvoice is already using it") from None
        except OSError as error:
            raise DeskvoiceError(f"{home}: {error.strerror}") from None
        yield


@contextmanager
def owning_alone(home: Path) -> Iterator[None]:
    """For the service, which gives way to another, but outwaits a command."""
    with owning(home):
        pass
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(home, fcntl.LOCK_EX | fcntl.LOCK_NB))
        except BlockingIOError:
            log.warning("%s: waiting for another command to finish with it", home)
            stack.enter_context(locked(home, fcntl.LOCK_EX))
        yield
