"""What the state machine asks for."""

from dataclasses import dataclass
from typing import Any, Literal

from agent.engines import Message
from agent.orchestrator.decisions import Call
from agent.runtime.announcements import Notices
from agent.runtime.conversation import Conversation
from agent.runtime.events import Woke

Grip = Literal["held", "tapped", "released"]


@dataclass(frozen=True)
class Report:
    """A lifecycle event, as `--json` prints it."""

    conversation: Conversation
    fields: dict[str, Any]


@dataclass(frozen=True)
class Listen:
    turn: int
    woke: Woke | None = None  # without it, from the next frame on
    addressed: bool = True  # if not, from the start of any speech that is going on


@dataclass(frozen=True)
class Hold:
    """While the button is held no pause ends the utterance; its release does."""

    turn: int
    grip: Grip


@dataclass(frozen=True)
class Run:
    turn: int
    call: Call


@dataclass(frozen=True)
class Interpret:
    turn: int
    text: str


@dataclass(frozen=True)
class Answer:
    turn: int
    messages: tuple[Message, ...]
    evidence: tuple[str, ...] = ()  # passages to answer from


@dataclass(frozen=True)
class Prefill:
    """Lets the language model read a question that is likely to be put to it."""

    turn: int
    messages: tuple[Message, ...]


@dataclass(frozen=True)
class Speak:
    turn: int
    text: str
    alarm: bool = False
    filler: bool = False  # no part of the reply


@dataclass(frozen=True)
class Drain:
    """Nothing more will be said in this turn."""

    turn: int


@dataclass(frozen=True)
class Tone:
    name: str


@dataclass(frozen=True)
class Hush:
    """Stop all sound at once."""


@dataclass(frozen=True)
class Capture:
    on: bool


@dataclass(frozen=True)
class Settle:
    """The notices have been said or dismissed, or else have rung for as long as they may."""

    notices: Notices
    heard: bool


Action = (
    Report
    | Listen
    | Hold
    | Run
    | Interpret
    | Answer
    | Prefill
    | Speak
    | Drain
    | Tone
    | Hush
    | Capture
    | Settle
)
