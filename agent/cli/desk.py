"""Reaches the running service, or else does its work in this process."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from agent import paths
from agent.service.client import Client, Desk
from agent.service.ownership import owning


@contextmanager
def open_desk(context: Path | None = None) -> Iterator[Desk]:
    """With `context`, always in this process: the service knows only the installed ones."""
    home = paths.home()
    with ExitStack() as stack:
        if context is None:
            if client := Client.connect(home):
                yield stack.enter_context(closing(client))
                return
            stack.enter_context(owning(home))
        from agent.assembly import Kit
        from agent.clock import RealClock
        from agent.service.counter import Counter

        kit = stack.enter_context(closing(Kit(home, context=context)))
        yield Counter(stack.enter_context(kit.start(RealClock(), None, scratch=bool(context))))
