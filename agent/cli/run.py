"""`deskvoice run`."""

import contextlib
import itertools
import signal
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Callable

from agent import paths
from agent.assembly import Kit
from agent.audio.probe import sound_failure
from agent.cli.views import service_view
from agent.configuration import LAST_GOOD, Fault
from agent.errors import DeskvoiceError
from agent.service.appliance import Appliance, running
from agent.service.systemd import Notifier
from agent.settings import FILE_NAME, load_settings

_NEEDS_MENDING = 78  # EX_CONFIG: the unit does not restart on it
_TIDY_EVERY = 300.0  # seconds


def run(arguments: Namespace) -> int:
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(0))
    systemd = Notifier()
    taps: list[Callable[[], None]] = []
    if sys.stdin and sys.stdin.isatty():
        threading.Thread(target=_tap_on_enter, args=[taps], daemon=True).start()
    try:
        for count in itertools.count():
            _serve(systemd, taps, first_start=not count)
        return 0
    except DeskvoiceError as error:
        if not systemd.supervised:
            raise
        print(error, file=sys.stderr)
        systemd.send(STATUS=error)
        _sound_failure()
        return _NEEDS_MENDING
    except Exception:
        if systemd.supervised:
            _sound_failure()
        raise
    finally:
        systemd.send(STOPPING=1)


def _serve(systemd: Notifier, taps: list[Callable[[], None]], first_start: bool) -> None:
    """Until a client asks for a restart."""
    with contextlib.ExitStack() as stack:
        kit, appliance = _start(stack, first_start)
        taps[:] = [appliance.runtime.tap]
        kit.health.watch(lambda: systemd.send(STATUS=_summary(appliance)))
        appliance.runtime.watchers.append(lambda _: systemd.send(STATUS=_summary(appliance)))
        systemd.send(READY=1, STATUS=_summary(appliance))
        hint = f"Ready. Say “{kit.settings.wake.phrase}”, or press Enter. Ctrl-C quits."
        print(hint if sys.stdout.isatty() else "ready", flush=True)
        tidied = time.monotonic()
        while not appliance.restart.wait(systemd.feed_every or _TIDY_EVERY):
            appliance.runtime.ping(lambda: systemd.send(WATCHDOG=1))
            if time.monotonic() - tidied >= _TIDY_EVERY:
                tidied = time.monotonic()
                appliance.tidy()


def _start(stack: contextlib.ExitStack, first_start: bool) -> tuple[Kit, Appliance]:
    """Settings can be well formed and still not work, as when they name a model not to be had."""
    home = paths.home()

    def start(kit: Kit) -> tuple[Kit, Appliance]:
        stack.enter_context(contextlib.closing(kit))
        return kit, stack.enter_context(running(kit, service_view().show, first_start=first_start))

    kit = Kit(home)
    try:
        return start(kit)
    except DeskvoiceError as error:
        kept = home / LAST_GOOD
        if not kept.exists() or (earlier := load_settings(kept)) == kit.settings:
            raise
        stack.close()
        kit = Kit(home, settings=earlier)
        kit.health.report(FILE_NAME, str(Fault(str(error), replaced=True)))
        return start(kit)


def _summary(appliance: Appliance) -> str:
    status = appliance.status()
    troubles = [f"{part}: {trouble}" for part, trouble in status["troubles"].items()]
    return "; ".join([status["state"], *troubles])


def _sound_failure() -> None:
    """With no screen, silence would be the only sign."""
    speaker = ""
    with contextlib.suppress(DeskvoiceError):
        speaker = load_settings(paths.home()).audio.speaker
    sound_failure(speaker)


def _tap_on_enter(taps: list[Callable[[], None]]) -> None:
    # Unbuffered, as a thread that is waiting on a buffered file would hold up the exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        for _ in keys:
            for tap in taps:
                tap()
