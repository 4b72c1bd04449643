"""Watches the turns in which a brief is given: times them, and keeps the brief for correction."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from agent.clock import Clock
from agent.jobs.foreman import Foreman
from agent.jobs.ledger import Asking, How, Place
from agent.runtime.actions import Report
from agent.runtime.conversation import Conversation

_DRAFT_LASTS = 600.0  # seconds


class Draft(NamedTuple):
    """A brief that has been read back, and not accepted."""

    turn: int
    fields: dict[str, Any]
    began: float
    captured: float
    how: How


class Clerk:
    def __init__(self, foreman: Foreman, clock: Clock) -> None:
        self.console: Conversation | None = None
        self.typing = 0.0  # seconds that the console's next request took to type
        self.admitting: Draft | None = None  # set while the console submits it
        self._draft: Draft | None = None
        self._foreman = foreman
        self._clock = clock
        # When each conversation's request began, and when all its words were in.
        self._times: WeakKeyDictionary[Conversation, list[float]] = WeakKeyDictionary()

    @property
    def draft(self) -> Draft | None:
        draft = self._draft
        return draft if draft and self._clock.now() - draft.captured < _DRAFT_LASTS else None

    def drop_draft(self) -> None:
        self._draft = None

    def watch(self, report: Report) -> None:
        conversation, event, now = report.conversation, report.fields, self._clock.now()
        times = self._times.setdefault(conversation, [now, now, now])  # and when this turn began
        about_job = str(event.get("handler")).startswith(("job.start", "job.research", "goal.next"))
        if event["event"] == "wake" or (conversation.typed and event.get("state") == "thinking"):
            times[2] = now - self.typing * (conversation is self.console)
        elif event["event"] == "intent" and about_job:
            times[:2] = times[2], now
        elif event["event"] == "confirm" and event["handler"] == "job.start" and not self.admitting:
            self._draft = Draft(
                event["turn"], event["args"], times[0], times[1], _how(conversation)
            )
        elif event["event"] == "call" and (about_job or event["handler"] == "memory.erase"):
            self._foreman.asking, self._draft = self._asking(conversation, times, now), None

    def _asking(self, conversation: Conversation, times: list[float], now: float) -> Asking:
        place: Place = (
            "console" if conversation is self.console else "ask" if conversation.typed else "room"
        )
        began, captured, how = times[0], times[1], _how(conversation)
        if self.admitting and conversation is self.console:
            _, _, began, captured, how = self.admitting
        return Asking(place, how, captured - began, now - captured)


def _how(conversation: Conversation) -> How:
    return "typed" if conversation.typed else "spoken"
