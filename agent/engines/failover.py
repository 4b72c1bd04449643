"""A Picovoice engine, with the keyless one standing in whenever it cannot work."""

import math
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from agent.engines import Engine
from agent.engines.picovoice.errors import PicovoiceError, Policy, translated
from agent.errors import DeskvoiceError

# Seconds until the first retry. Each later one waits twice as long.
_FIRST_WAIT = {Policy.RETRY: 30.0, Policy.RETRY_SLOWLY: 900.0, Policy.REBUILD: 1.0}
_LONGEST_WAIT = 3600.0
_MAX_REBUILDS = 3


class Failover:
    """Passes on any method of the stage's protocol. A call that fails is made again, keyless."""

    def __init__(
        self,
        build: Callable[[], Engine],
        build_stand_in: Callable[[], Engine],
        report: Callable[[str | None], None],
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self._build = build
        self._build_stand_in = build_stand_in
        self._report = report
        self._now = now
        self._engine: Engine | None = None
        self._retry_at = math.inf
        self._failures = self._rebuilds = 0
        self._retry: threading.Thread | None = None
        self._closed = False
        self._try_to_build()
        if self._engine is None:
            self._stand_in  # noqa: B018  (loaded now, not in the middle of the first turn)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._call(lambda e: getattr(e, method)(*args, **kwargs))

    def close(self) -> None:
        self._closed = True
        for engine in (self._engine, self.__dict__.get("_stand_in")):
            if engine:
                engine.close()
        self._engine = None

    @cached_property
    def _stand_in(self) -> Engine:
        return self._build_stand_in()

    def _call(self, use: Callable[[Engine], Any]) -> Any:
        if self._now() >= self._retry_at:
            self._retry_at = math.inf
            # A licence check can wait long on the network, and listening must not.
            self._retry = threading.Thread(target=self._try_to_build, name="licence", daemon=True)
            self._retry.start()
        if engine := self._engine:
            try:
                with translated():
                    result = use(engine)
            except PicovoiceError as error:
                if error.policy is Policy.BAD_INPUT:
                    raise
                self._engine = None
                engine.close()
                self._give_way(error)
            else:
                self._failures = 0
                return result
        return use(self._stand_in)

    def _try_to_build(self) -> None:
        try:
            with translated():
                engine = self._build()
        except DeskvoiceError as error:
            self._give_way(error)
            return
        if self._closed:
            engine.close()
        else:
            self._engine = engine
            self._report(None)

    def _give_way(self, error: DeskvoiceError) -> None:
        policy = error.policy if isinstance(error, PicovoiceError) else Policy.REBUILD
        self._rebuilds += policy is Policy.REBUILD
        again = policy in _FIRST_WAIT and self._rebuilds <= _MAX_REBUILDS
        if again:
            wait = _FIRST_WAIT[policy] * 2 ** min(self._failures, 12)
            self._retry_at = self._now() + min(wait, _LONGEST_WAIT)
        self._failures += 1
        self._report(f"{error}. Using the keyless engine" + (" for now" if again else ""))
