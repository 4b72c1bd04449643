"""What the orchestrator can decide."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from agent.grammar import Match
from agent.orchestrator.handler import Arguments, Effect, Handler


@dataclass(frozen=True)
class Call:
    handler: Handler
    arguments: Arguments
    effect: Effect


@dataclass(frozen=True)
class Confirm:
    """Ask `question`; make exactly this call on a yes."""

    call: Call
    question: str


@dataclass(frozen=True)
class Fill:
    """Ask `question`; the answer is the missing `parameter`."""

    handler: Handler
    arguments: Arguments
    parameter: str
    question: str
    retried: bool = False


@dataclass(frozen=True)
class Reply:
    """End the turn, saying `text` if there is any."""

    text: str
    outcome: str


@dataclass(frozen=True)
class Consult:
    """Let the LLM answer."""

    text: str


Question = Confirm | Fill
Step = Call | Question | Reply | Consult


@dataclass(frozen=True)
class Intent:
    match: Match
    handler: str | None
    route: Literal["grammar", "text"]


@dataclass(frozen=True)
class Decision:
    step: Step
    intent: Intent | None = None


class Outlook(Enum):
    COMPLETE = auto()  # a command that nothing can be added to
    EXTENDABLE = auto()  # a command that more words might change
    UNKNOWN = auto()  # no command
    UNFINISHED = auto()
