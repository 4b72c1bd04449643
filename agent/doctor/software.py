"""The models, the key, the state and the pins."""

import stat
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from agent.assembly import Kit
from agent.doctor import Finding
from agent.engines.selection import NAMES
from agent.errors import DeskvoiceError
from agent.hardware.panel import watch_switch
from agent.hardware.pins import PinBoard, PinError
from agent.store import FILE_NAME, StoreError, keeping

Report = dict[str, Any] | None  # the service's status, if it is running

_FOR_PINS = "see the pin table and troubleshooting in hardware.md"


def check_models(kit: Kit) -> Finding:
    names = kit.settings.models.in_use
    if bad := [name for name in names if not kit.library.is_intact(name)]:
        remedy = "run `deskvoice models fetch`, or `deskvoice models import` if never online"
        return Finding("models", "fail", f"missing or damaged: {', '.join(bad)}", remedy)
    return Finding("models", "ok", ", ".join(names))


def check_key(kit: Kit, report: Report) -> Iterator[Finding]:
    """Without a service, tries the key by building each engine that it is meant for."""
    key = kit.picovoice.key
    if key and key.file and key.file.stat().st_mode & stat.S_IROTH:
        yield Finding("key", "warn", f"anyone can read {key.file}", f"chmod 600 {key.file}")
    if report is None and key:
        try:
            kit.load()
        except DeskvoiceError as error:
            yield Finding("key", "fail", str(error), "see docs/picovoice.md")
        report = {"engines": kit.engines.in_use, "troubles": kit.health.troubles}
    engines, troubles = (report["engines"], report["troubles"]) if report else ({}, {})
    licensed = [name for name, _ in NAMES.values()]
    for name in troubles.keys() & licensed:
        yield Finding("key", "fail", f"{name}: {troubles[name]}", "see docs/picovoice.md")
    if working := [name for name in licensed if name in engines.values()]:
        yield Finding("key", "ok", f"accepted by {', '.join(working)}")
    elif not troubles.keys() & licensed:
        yield Finding("key", "ok", "none in use: every stage is keyless")


def check_state(kit: Kit, report: Report) -> Finding:
    """Opening the state checks it, which a service has already done."""
    try:
        if report is None:
            keeping.open_state(kit.home).close()
    except StoreError as error:
        return Finding("state", "fail", str(error), "see docs/upkeep.md")
    if damaged := keeping.damaged_files(kit.home):
        remedy = f"`deskvoice restore` a backup if anything is missing; then delete {damaged[-1]}"
        return Finding("state", "warn", "it was damaged, and has been rebuilt", remedy)
    return Finding("state", "ok", str(kit.home / FILE_NAME))


def check_pins(kit: Kit, report: Report) -> Iterator[Finding]:
    settings = kit.settings
    if not (used := settings.used_pins()):
        yield Finding("pins", "skip", "none are configured")
        return
    if report:
        parts = {"button", "LED", "mute switch", *settings.devices}
        faults = [f"{part}: {text}" for part, text in report["troubles"].items() if part in parts]
    else:
        faults = list(_try_pins(kit))
    yield from (Finding("pins", "fail", fault, _FOR_PINS) for fault in faults)
    if not faults:
        yield Finding("pins", "ok", ", ".join(f"{name} on {pin}" for name, pin in used.items()))


def _try_pins(kit: Kit) -> Iterator[str]:
    with closing(PinBoard()) as board:
        for owner, pin in kit.settings.used_pins().items():
            try:
                if owner != "pins.button":  # as a floating input, which switches nothing
                    board.open("InputDevice", pin, pull_up=None, active_state=True)
                elif watch_switch(board, pin, lambda _: None):
                    yield f"{owner}: reads as held down; it must be open at rest"
            except PinError as error:
                yield f"{owner}: {error}"
