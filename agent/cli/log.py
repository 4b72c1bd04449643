"""`deskvoice log` and `deskvoice documents`."""

import json
import sys
from argparse import Namespace
from datetime import datetime

from agent.audit import Entry
from agent.cli.desk import open_desk
from agent.cli.views import TerminalView, turn_view
from agent.errors import DeskvoiceError


def log(arguments: Namespace) -> int:
    with open_desk() as desk:
        request = desk.request("Log", count=arguments.count, turn=arguments.replay)
        entries = [Entry(*each) for each in request["entries"]]
        if arguments.replay is None:
            _show(entries, arguments.json)
            return 0
        if not entries or entries[-1].expired or not entries[-1].request:
            cause = "has no words to replay" if entries else "is not in the log"
            raise DeskvoiceError(f"turn {arguments.replay} {cause}")
        view = turn_view(as_json=arguments.json, headings=True)
        for entry in entries:
            for event in desk.ask(entry.request, f"turn {entry.id}", False, dry_run=True):
                if entry is entries[-1]:
                    view.show(event)
        return view.failed


def documents(arguments: Namespace) -> int:
    with open_desk() as desk:
        report = desk.request("ReadDocuments")
    print(f"{report['folder']}: {report['files']} files, {report['passages']} passages")
    for trouble in report["troubles"]:
        print(trouble, file=sys.stderr)
    return bool(report["troubles"])


def _show(entries: list[Entry], as_json: bool) -> None:
    view = None if as_json else TerminalView(headings=True)
    for entry in entries:
        if view is None:
            print(json.dumps(entry._asdict()))
            continue
        heading = f"turn {entry.id}, {datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M:%S}"
        view.show_turn(heading, entry.events)
        view.check_open()
