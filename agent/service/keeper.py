"""Where systemd is not there to do it, starts the service again after a crash or a hang."""

import ctypes
import logging
import os
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress

log = logging.getLogger(__name__)

_STARTS, _WITHIN = 10, 600.0  # seconds; as in the unit
_PR_SET_PDEATHSIG = 1
_STOPS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


def fork_and_keep() -> None:
    """Returns only in the child. Call it before there are threads."""
    lifeline, held = os.pipe()
    starts: deque[float] = deque(maxlen=_STARTS)
    while len(starts) < _STARTS or time.monotonic() - starts[0] > _WITHIN:
        starts.append(time.monotonic())
        if not (child := os.fork()):
            os.close(held)
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes it on, once
            _end_with_parent(lifeline)
            return
        log.error("ended by %s; starting again", _wait_for_crash(child).name)
    sys.exit(f"deskvoice: gave up after {_STARTS} crashes")


def _wait_for_crash(child: int) -> signal.Signals:
    """If it ends in any other way, so does this process."""
    received = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGTERM)

    for number in _STOPS:
        signal.signal(number, stop)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if received or code >= 0:
        sys.exit(130 if signal.SIGINT in received else max(code, 0))
    return signal.Signals(-code)


def _end_with_parent(lifeline: int) -> None:
    def wait() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    threading.Thread(target=wait, name="lifeline", daemon=True).start()
    if sys.platform == "linux":  # at once, even while a native call holds up every thread
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
