"""What the state machine is told. A worker's news carries its turn, so late news is dropped."""

from dataclasses import dataclass

from agent.engines import Wake
from agent.grammar import Match
from agent.runtime.conversation import Conversation


@dataclass(frozen=True)
class Button:
    down: bool


@dataclass(frozen=True)
class Woke:
    wake: Wake
    frame: int  # how many frames the listener had taken by then


@dataclass(frozen=True)
class Typed:
    conversation: Conversation
    text: str
    source: str


@dataclass(frozen=True)
class Mute:
    on: bool


@dataclass(frozen=True)
class Due:
    """Something stored, such as a timer, must be announced."""

    text: str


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
class Ran(News):
    ok: bool
    text: str
    missing: str | None = None  # the parameter that `text` asks for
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


@dataclass(frozen=True)
class Drained(News):
    """All of the turn's sound has been played."""


@dataclass(frozen=True)
class Failed(News):
    message: str


Event = Button | Woke | Typed | Mute | Due | Tick | News
