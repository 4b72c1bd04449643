"""`deskvoice ask`."""

import io
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing

from agent import paths
from agent.assembly import Kit
from agent.cli.views import turn_view
from agent.clock import RealClock
from agent.runtime.keyboard import Keyboard
from agent.runtime.turn import MAX_TEXT
from agent.service.client import Client
from agent.service.ownership import owning

_NO_SERVICE = "deskvoice: timers ring, and outputs stay on, only while `deskvoice run` is running"


def ask(arguments: Namespace) -> int:
    view = turn_view(as_json=arguments.json, headings=False)
    changed = False
    with ExitStack() as stack:
        desk = _connect(arguments, stack)
        lines = [" ".join(arguments.text)] if arguments.text else _lines()
        for number, line in enumerate(lines, 1):
            text = line[: MAX_TEXT + 1].encode(errors="replace").decode()
            for event in desk.ask(text, f"line:{number}", arguments.each, arguments.dry_run):
                view.show(event)
                changed |= event["event"] == "call" and event["effect"] != "read"
            view.check_open()
    if changed and isinstance(desk, Keyboard) and not (arguments.dry_run or arguments.json):
        print(_NO_SERVICE, file=sys.stderr)
    return view.failed


def _connect(arguments: Namespace, stack: ExitStack) -> Client | Keyboard:
    """The service if there is one; else the same code in this process."""
    home = paths.home()
    scratch = arguments.context is not None  # the service knows only the installed contexts
    if not scratch:
        if client := Client.connect(home):
            return stack.enter_context(closing(client))
        stack.enter_context(owning(home, service=False))
    kit = stack.enter_context(closing(Kit(home, context=arguments.context)))
    return Keyboard(stack.enter_context(kit.start(RealClock(), None, scratch=scratch)).runtime)


def _lines() -> Iterator[str]:
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors="replace")
    while True:
        if lines.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        line = rest = lines.readline(MAX_TEXT + 1)
        if not line:
            return
        yield line.removesuffix("\n")
        while rest and not rest.endswith("\n"):  # what is past the limit is never held in memory
            rest = lines.readline(65_536)
