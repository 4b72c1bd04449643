"""`deskvoice ask`."""

import io
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from agent.cli.desk import open_desk
from agent.cli.views import turn_view
from agent.errors import DeskvoiceError
from agent.runtime import MAX_TEXT
from agent.service.client import Client

_NO_SERVICE = "deskvoice: timers ring, and outputs stay on, only while `deskvoice run` is running"
_LASTING = ("timer.", "alarm.", "reminder.", "device.")


def ask(arguments: Namespace) -> int:
    view = turn_view(as_json=arguments.json, headings=False)
    changed = False
    with open_desk(arguments.context) as desk:
        lines = [" ".join(arguments.text)] if arguments.text else _lines()
        for number, line in enumerate(lines, 1):
            text = line[: MAX_TEXT + 1].encode(errors="replace").decode()
            for event in desk.ask(text, f"line:{number}", arguments.each, arguments.dry_run):
                view.show(event)
                changed |= event["event"] == "call" and _needs_service(event)
            view.check_open()
            with suppress(DeskvoiceError):  # news can wait, and the turn is not the worse for it
                for news in [] if arguments.dry_run else desk.request("News")["news"]:
                    print(f"deskvoice: {news}", file=sys.stderr)
    if changed and not (isinstance(desk, Client) or arguments.dry_run or arguments.json):
        print(_NO_SERVICE, file=sys.stderr)
    return view.failed


def _needs_service(call: dict[str, str]) -> bool:
    return call["effect"] != "read" and call["handler"].startswith(_LASTING)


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
