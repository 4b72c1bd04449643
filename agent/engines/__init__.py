"""One protocol for each stage. `local` and `picovoice` implement them all.

An engine belongs to one thread. The three that listen share theirs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from agent.audio import FRAME_SECONDS, Samples
from agent.errors import DeskvoiceError
from agent.grammar import Match
from agent.language.words import letters

if TYPE_CHECKING:
    from agent.audio.utterance import Utterance


class Wake(NamedTuple):
    """The wake phrase was heard. An engine that cannot tell where it ended hands it on."""

    lookback: int = 0  # frames, up to the latest, that belong to the turn
    lead: str = ""  # the phrase, if those frames begin with it
    lead_frames: int = 0  # how many of them are surely not the request


def phrase_frames(phrase: str) -> int:
    """Enough to hold the phrase, said slowly."""
    return round(max(1.55, 0.13 * len(letters(phrase))) / FRAME_SECONDS)


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


# Never varies, so the model keeps it cached from one question to the next.
INSTRUCTIONS = Message(
    "system",
    "You are a voice assistant with no internet, and you cannot perform actions. "
    "Answer in one or two short sentences of plain English.",
)
MAX_ANSWER_TOKENS = 120

Schema = dict[str, Any]


class TooLongError(DeskvoiceError):
    """The messages do not fit in the model's window."""


class Engine(Protocol):
    def close(self) -> None: ...


class WakeDetector(Engine, Protocol):
    def process(self, frame: Samples, speech: bool, hurry: bool) -> Wake | None:
        """Takes each frame between turns. `hurry` means that later frames are already waiting."""

    def reset(self) -> None:
        """Forgets the frames so far."""


class IntentEngine(Engine, Protocol):
    def follow(self, utterance: "Utterance") -> None:
        """Called as the utterance grows, so that a streaming engine can keep up."""

    def recognize(self, utterance: "Utterance") -> Match | None:
        """The command, if the utterance ended here. It may yet go on, and be asked about again."""


class Transcriber(Engine, Protocol):
    def follow(self, utterance: "Utterance") -> None: ...

    def transcribe(self, utterance: "Utterance") -> str:
        """The words so far, without the utterance's lead."""


class LanguageModel(Engine, Protocol):
    def answer(
        self, messages: Sequence[Message], take: Callable[[str], bool], schema: Schema | None = None
    ) -> None:
        """Hands each piece of the answer to `take`, and stops when that returns False.

        If it can, it holds the answer to JSON of that schema.
        """


class Speech(NamedTuple):
    seconds: float
    pieces: Iterable[Samples]  # at OUTPUT_RATE; each may be made only as it is asked for


class Voice(Engine, Protocol):
    def synthesize(self, text: str) -> Speech:
        """One clause."""


@dataclass(frozen=True)
class Ears:
    wake: WakeDetector
    intent: IntentEngine
    transcriber: Transcriber
