"""`deskvoice doctor`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing

from rich.console import Console

from agent import paths
from agent.assembly import Kit
from agent.doctor import Finding, board, software, sound
from agent.errors import DeskvoiceError
from agent.health import Health
from agent.install.service import UNIT_FILE
from agent.service.client import request
from agent.service.ownership import owning

_STYLES = {"ok": "green", "warn": "yellow", "fail": "bold red", "skip": "dim"}


def doctor(arguments: Namespace) -> int:
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    failed = False
    for finding in _examine():
        failed |= finding.verdict == "fail"
        if arguments.json:
            print(json.dumps(finding._asdict()))
            continue
        console.print(f"{finding.verdict:<5}", style=_STYLES[finding.verdict], end="")
        console.print(f"{finding.subject:<11} {finding.detail}")
        if finding.remedy:
            console.print(f"{'':<16} → {finding.remedy}")
    return failed


def _examine() -> Iterator[Finding]:
    home = paths.home()
    try:
        kit = Kit(home, health=Health(quiet=True))
    except DeskvoiceError as error:
        yield Finding("settings", "fail", str(error), "mend that file, and run this again")
        return
    yield Finding("settings", "ok", str(home))
    with ExitStack() as stack:
        stack.enter_context(closing(kit))
        if report := request(home, "Probe"):
            yield Finding("service", "ok", report["state"])
        else:
            stack.enter_context(owning(home))
            yield _no_service()
        yield software.check_state(kit, report)
        yield from sound.check_sound(report or sound.probe(kit.settings.audio))
        yield from software.check_pins(kit, report)
        yield software.check_models(kit)
        yield from software.check_key(kit, report)
    yield board.check_clock(kit.settings)
    yield board.check_disk(home)
    yield from board.check_power(kit.settings)


def _no_service() -> Finding:
    if paths.home() == paths.SERVICE_HOME and UNIT_FILE.exists():
        remedy = "see `journalctl -u deskvoice`, then `sudo systemctl restart deskvoice`"
        return Finding("service", "fail", "installed, but not running", remedy)
    return Finding("service", "skip", "not running")
