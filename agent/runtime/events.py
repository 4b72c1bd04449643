"""What the state machine is told. A worker's news carries its turn, so late news is dropped."""

from dataclasses import dataclass

from agent.engines import Wake
from agent.grammar import Match
from agent.orchestrator.decisions import Call, Proposal
from agent.orchestrator.handler import Done
from agent.runtime.announcements import Notice
from agent.runtime.conversation import Conversation


@dataclass(frozen=True)
class Button:
    down: bool


@dataclass(frozen=True)
class Woke:
    wake: Wake
    frame: int  # how many frames the listener had taken by then


@dataclass(frozen=True)
class Talk:
    """Someone in the room, whoever it is, has begun or ceased to talk."""

    going_on: bool


@dataclass(frozen=True)
class Interjected:
    """A voice about as loud as the owner's, and not the device's own, has begun to speak."""


@dataclass(frozen=True)
class Typed:
    conversation: Conversation
    text: str | Call  # a call is one that the owner has written out and approved on a form
    source: str


@dataclass(frozen=True)
class Withdraw:
    """The room's question is being dealt with elsewhere."""


@dataclass(frozen=True)
class Mute:
    on: bool


@dataclass(frozen=True)
class Due:
    notice: Notice


@dataclass(frozen=True)
class Tick:
    """The machine's deadline has come."""


@dataclass(frozen=True)
class News:
    turn: int


@dataclass(frozen=True)
class Paused(News):
    """The speaker may have finished, and `text` is no command."""

    text: str


@dataclass(frozen=True)
class Heard(News):
    match: Match | None
    text: str


@dataclass(frozen=True)
class HeardNothing(News):
    outcome: str


@dataclass(frozen=True)
class Proposed(News):
    proposal: Proposal


@dataclass(frozen=True)
class Ran(News):
    call: Call
    done: Done
    ok: bool = True
    missing: str | None = None  # the parameter that the handler asks for
    error: str | None = None


@dataclass(frozen=True)
class Loading(News):
    """The next news may be long in coming, as when a model must first be downloaded."""


@dataclass(frozen=True)
class Clause(News):
    text: str


@dataclass(frozen=True)
class Answered(News):
    pass


@dataclass(frozen=True)
class Sounded(News):
    text: str
    seconds: float = 0.0  # that its first clause lasts


@dataclass(frozen=True)
class Drained(News):
    """All of the turn's sound has been played."""


@dataclass(frozen=True)
class Failed(News):
    message: str


Event = Button | Woke | Talk | Interjected | Typed | Withdraw | Mute | Due | Tick | News
