"""What lasts from one turn to the next."""

from collections import deque
from dataclasses import dataclass, field

from agent.engines import Message
from agent.orchestrator.decisions import Question

_KEPT_EXCHANGES = 3
_STALE_AFTER = 120.0  # seconds


@dataclass(eq=False)
class Conversation:
    """The room has one, and so has each typing client. None can answer another's question."""

    typed: bool = False
    dry_run: bool = False
    _question: Question | None = None
    _history: deque[Message] = field(default_factory=lambda: deque(maxlen=2 * _KEPT_EXCHANGES))
    _last_active: float = 0.0

    def resume(self, now: float) -> Question | None:
        """Opens a turn. Returns the question that this turn, and no later one, may answer."""
        if now - self._last_active > _STALE_AFTER:
            self._question = None
            self._history.clear()
        question, self._question = self._question, None
        return question

    def suspend(self, now: float, question: Question | None) -> None:
        self._last_active, self._question = now, question

    def remember(self, asked: str, answered: str) -> None:
        self._history += Message("user", asked), Message("assistant", answered)

    def prompt(self, text: str) -> tuple[Message, ...]:
        return (*self._history, Message("user", text))
