"""Makes calls, and keeps the latest few so that they can be undone."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from agent.clock import Clock
from agent.orchestrator.decisions import Call
from agent.orchestrator.handler import DeclinedError, Done, Effect
from agent.store import Store

_KEPT = 10
_UNDO_WITHIN = 600.0  # seconds


class _Deed(NamedTuple):
    text: str
    time: float
    inverse: list[str]  # statements that put the store back
    undo: Callable[[], object] | None


class Deeds:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._deeds: deque[_Deed] = deque(maxlen=_KEPT)
        self._said_in = 0
        self.last_said = ""

    def overhear(self, event: dict[str, Any]) -> None:
        """Keeps the words of the latest turn that had any."""
        if event["event"] == "say":
            before = self.last_said * (event["turn"] == self._said_in)
            self._said_in, self.last_said = event["turn"], f"{before} {event['text']}".strip()

    def perform(self, world: object, call: Call) -> Done:
        with self._store.recording() as inverse:
            result = call.handler.function(world, **call.arguments)
        done = Done(result) if isinstance(result, str) else result
        if not isinstance(done, Done):
            raise TypeError("a handler returns what to say")
        if done.erased:
            self._deeds.clear()
        elif call.effect is not Effect.READ and not call.handler.retracts:
            self._deeds.append(_Deed(done.text, self._clock.now(), inverse, done.undo))
        return done

    def undo(self) -> str:
        """Returns what was said of the deed at the time."""
        if not self._deeds or self._clock.now() - self._deeds[-1].time > _UNDO_WITHIN:
            raise DeclinedError("There's nothing to undo.")
        deed = self._deeds[-1]
        if not (deed.inverse or deed.undo):
            raise DeclinedError("I can't undo that.")
        if deed.undo:
            deed.undo()
        with self._store.transaction():
            for statement in reversed(deed.inverse):
                self._store.run(statement)
        return self._deeds.pop().text
