"""The service from its start to its end: restarts, chores, and watching itself for a hang."""

import gc
import itertools
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from agent.assembly import Kit
from agent.audio.probe import sound_failure
from agent.configuration import LAST_GOOD, Fault
from agent.errors import DeskvoiceError
from agent.models.library import ModelError
from agent.service.appliance import Appliance, running
from agent.service.mender import Mender
from agent.service.ownership import owning_alone
from agent.service.server import Server
from agent.service.systemd import Notifier
from agent.settings import FILE_NAME, load_settings

log = logging.getLogger(__name__)

_NEEDS_MENDING = 78  # EX_CONFIG: the unit does not restart on it
# In seconds.
_LOOK_EVERY = 5.0
_TIDY_EVERY = 300.0
_FROZEN = 60  # without a look, after which the kernel ends the process


class Service:
    def __init__(self, home: Path, show: Callable[[dict[str, Any]], None]) -> None:
        self._home = home
        self._show = show
        self._systemd = Notifier()
        self._appliance: Appliance | None = None

    def run(self) -> int:
        """Until a signal ends it."""
        if sys.stdin and sys.stdin.isatty():
            threading.Thread(target=self._tap_on_enter, daemon=True).start()
        try:
            with owning_alone(self._home), closing(Server(self._home)) as control:
                for count in itertools.count():
                    self._serve(control, first_start=not count)
                    # The old engines are held in cycles, and must go before new ones are loaded.
                    self._appliance = None
                    gc.collect()
            return 0
        except Exception as error:
            if not self._systemd.supervised:
                raise
            self._systemd.send(STATUS=error if isinstance(error, DeskvoiceError) else "crashed")
            self._sound_failure()
            if not isinstance(error, DeskvoiceError):
                raise
            print(error, file=sys.stderr)
            return _NEEDS_MENDING
        finally:
            self._systemd.send(STOPPING=1)

    def _serve(self, control: Server, first_start: bool) -> None:
        """Until a restart is due."""
        signal.alarm(0)  # fetching the models may take any time
        with ExitStack() as stack:
            kit = stack.enter_context(closing(_load(self._home)))
            started = running(kit, self._show, first_start=first_start)
            self._appliance = appliance = stack.enter_context(started)
            stack.enter_context(control.serving(appliance.new_responder))
            kit.health.watch(lambda: self._systemd.send(STATUS=_summary(appliance)))
            appliance.runtime.watchers.append(
                lambda _: self._systemd.send(STATUS=_summary(appliance))
            )
            self._systemd.send(READY=1, STATUS=_summary(appliance))
            hint = f"Ready. Say “{kit.settings.wake.phrase}”, or press Enter. Ctrl-C quits."
            with suppress(OSError):  # as to a log on a full disk
                print(hint if sys.stdout.isatty() else "ready", flush=True)
            mender = stack.enter_context(closing(Mender(kit, appliance.restart.set)))
            self._watch(kit, appliance, mender)

    def _watch(self, kit: Kit, appliance: Appliance, mender: Mender) -> None:
        """A thread cannot be stopped, so a hang ends the process. Its supervisor starts another."""
        tidied = time.monotonic()
        mender.check()
        while not appliance.restart.wait(min(self._systemd.feed_every, _LOOK_EVERY)):
            signal.alarm(_FROZEN)
            if (stuck := appliance.runtime.stuck()) and not kit.library.busy:
                log.error("hung in %s; starting again", ", ".join(stuck))
                signal.raise_signal(signal.SIGALRM)
            self._systemd.send(WATCHDOG=1)
            if time.monotonic() - tidied >= _TIDY_EVERY:
                tidied = time.monotonic()
                appliance.tidy()
                mender.check()

    def _sound_failure(self) -> None:
        """With no screen, silence would be the only sign."""
        speaker = ""
        with suppress(DeskvoiceError):
            speaker = load_settings(self._home).audio.speaker
        sound_failure(speaker)

    def _tap_on_enter(self) -> None:
        # Unbuffered, as a thread that is waiting on a buffered file would hold up the exit.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
            for _ in keys:
                if self._appliance:
                    self._appliance.runtime.tap()


def _load(home: Path, kit: Kit | None = None) -> Kit:
    """Settings can be well formed and still not work, as when they name a model not to be had."""
    kit = kit or Kit(home)
    kit.library.mends_on_use = False  # no alarm waits on the network: that is the mender's job
    try:
        kit.load()
    except DeskvoiceError as error:
        kept = home / LAST_GOOD
        if kept.exists() and (earlier := load_settings(kept)) != kit.settings:
            kit.close()
            kit = Kit(home, settings=earlier)
            kit.health.report(FILE_NAME, str(Fault(str(error), replaced=True)))
            return _load(home, kit)
        if not isinstance(error, ModelError):
            raise
        kit.engines.do_without_ears(error)
    return kit


def _summary(appliance: Appliance) -> str:
    status = appliance.status()
    troubles = [f"{part}: {trouble}" for part, trouble in status["troubles"].items()]
    return "; ".join([status["state"], *troubles])
