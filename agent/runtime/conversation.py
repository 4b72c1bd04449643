"""What lasts from one turn to the next."""

from collections import deque
from dataclasses import dataclass, field

from agent.engines import Message
from agent.language.secrets import redact
from agent.orchestrator.decisions import Confirm, Question, Topic

_KEPT_EXCHANGES = 6
# In seconds.
_STALE_AFTER = 120.0
_CONFIRM_WITHIN = 30.0


@dataclass(eq=False)
class Conversation:
    """The room has one, and so has each typing client. None can answer another's question."""

    typed: bool = False
    dry_run: bool = False
    topic: Topic | None = None
    _question: Question | None = None
    _history: deque[Message] = field(default_factory=lambda: deque(maxlen=2 * _KEPT_EXCHANGES))
    _last_active: float = 0.0

    def resume(self, now: float) -> Question | None:
        """Opens a turn. Returns the question that this turn, and no later one, may answer."""
        idle = now - self._last_active
        if idle > _STALE_AFTER:
            self.forget()
        question, self._question = self._question, None
        return None if isinstance(question, Confirm) and idle > _CONFIRM_WITHIN else question

    def suspend(self, now: float, question: Question | None) -> None:
        self._last_active, self._question = now, question

    def remember(self, asked: str, answered: str) -> None:
        self._history += Message("user", redact(asked)), Message("assistant", answered)

    def forget(self) -> None:
        self.topic = self._question = None
        self._history.clear()

    def prompt(self, text: str) -> tuple[Message, ...]:
        return (*self._history, Message("user", redact(text)))
