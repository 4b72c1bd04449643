"""`deskvoice run`."""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing

from agent import paths
from agent.assembly import Kit
from agent.cli.views import service_view
from agent.service.appliance import running


def run(arguments: Namespace) -> None:
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(0))
    with closing(Kit(paths.home())) as kit, running(kit, service_view().show) as appliance:
        if sys.stdin and sys.stdin.isatty():
            print(f"Ready. Say “{kit.settings.wake.phrase}”, or press Enter. Ctrl-C quits.")
            threading.Thread(
                target=_tap_on_enter, args=[appliance.runtime.tap], daemon=True
            ).start()
        else:
            print("ready", flush=True)
        threading.Event().wait()


def _tap_on_enter(tap: Callable[[], None]) -> None:
    # Unbuffered, as a thread that is waiting on a buffered file would hold up the exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
        for _ in keys:
            tap()
