"""What the orchestrator is told, and what it can decide."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from agent.grammar import Match
from agent.orchestrator.handler import Arguments, Effect, Handler

Route = Literal["grammar", "text", "llm"]


@dataclass(frozen=True)
class Call:
    handler: Handler
    arguments: Arguments
    effect: Effect


@dataclass(frozen=True)
class Perform:
    """Make the calls in order, until one fails."""

    calls: tuple[Call, ...]


@dataclass(frozen=True)
class Confirm:
    """Ask `question`; make exactly these calls on a yes."""

    calls: tuple[Call, ...]
    question: str


@dataclass(frozen=True)
class Fill:
    """Ask `question`; the answer is the missing `parameter`."""

    handler: Handler
    arguments: Arguments
    parameter: str
    question: str
    retried: bool = False
    guessed: bool = False  # the handler is the LLM's choice, so the call is to be read back


@dataclass(frozen=True)
class Ringing:
    """An alarm's unspoken question: stop, or snooze?"""


@dataclass(frozen=True)
class Reply:
    """End the turn, saying `text` if there is any."""

    text: str
    outcome: str


@dataclass(frozen=True)
class Interpret:
    """No pattern fits. Let the models make a proposal."""

    text: str


@dataclass(frozen=True)
class Consult:
    """Let the LLM answer."""

    text: str


Question = Confirm | Fill | Ringing
Step = Perform | Confirm | Fill | Reply | Interpret | Consult


@dataclass(frozen=True)
class Proposal:
    """What the models make of `text`. With no matches, it asks for none of the handlers."""

    text: str
    matches: tuple[Match, ...] = ()
    route: Route = "text"
    sure: bool = False  # every word is accounted for, so it is no guess
    unmet: bool = False  # it is for that handler, but asks for more than the handler can do


class Topic(NamedTuple):
    """The last call, and the arguments that name what "it" now means."""

    call: Call
    subject: Arguments


class Voice(Enum):
    """Whose words they are, as far as can be told."""

    OWNER = auto()  # after the wake phrase or the button, or typed
    AFTERTHOUGHT = auto()  # hard on the heels of a request, before it was answered
    ANYONE = auto()  # perhaps the radio's


class Situation(NamedTuple):
    pending: Question | None = None  # asked just before
    topic: Topic | None = None
    voice: Voice = Voice.OWNER


@dataclass(frozen=True)
class Intent:
    match: Match
    handler: str | None
    route: Route


@dataclass(frozen=True)
class Decision:
    step: Step
    intents: tuple[Intent, ...] = ()


class Outlook(Enum):
    COMPLETE = auto()  # a command that nothing can be added to
    EXTENDABLE = auto()  # a command that more words might change
    UNKNOWN = auto()  # no command
    UNFINISHED = auto()
