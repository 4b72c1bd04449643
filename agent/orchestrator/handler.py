"""A handler is one typed function. Its signature is the schema for slots, checks and the LLM."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, TypedDict, Unpack, get_args, get_origin

import msgspec

from agent.language.words import spoken

Arguments = Mapping[str, Any]


class Effect(StrEnum):
    READ = "read"
    REVERSIBLE = "reversible"
    CONSEQUENTIAL = "consequential"  # read back, and run only after a yes


class DeclinedError(Exception):
    """The request was understood, but cannot be met. The message is spoken."""


class UnclearError(Exception):
    """The handler did nothing, and needs the owner to supply one argument."""

    def __init__(self, parameter: str, question: str) -> None:
        super().__init__(question)
        self.parameter = parameter


@dataclass(frozen=True)
class Done:
    """What a handler returns when it has more to tell than what to say."""

    text: str
    subject: Arguments = field(default_factory=dict)  # what "it" means in a follow-up
    undo: Callable[[], object] | None = None  # changes to the store are undone without one
    evidence: tuple[str, ...] = ()  # passages from which the LLM goes on to answer the request
    quiets: bool = False  # whatever is ringing stops
    erased: bool = False  # the conversation is forgotten too


@dataclass(frozen=True, eq=False)
class Slot:
    """Put in `Annotated[...]` to say how speech fills a parameter."""

    question: str = ""  # asked when it is missing
    # Takes the words and the world. Raises ValueError for words that are no such value at all,
    # and UnclearError for ones that only stand in for it, such as "something".
    read: Callable[[str, Any], object] | None = None
    # Other slots that go before it, each in its own wording: {"minutes": "{} minutes"}.
    parts: Mapping[str, str] = field(default_factory=dict)
    free: bool = False  # almost any words will do, so their form cannot pick them out
    quotes: bool = False  # its words may well be a command, which is not to be obeyed
    # In a paraphrase, it is looked for only after one of these words, or between "my" and one.
    after: tuple[str, ...] = ()
    before: tuple[str, ...] = ()


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any
    slot: Slot

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def question(self) -> str:
        return self.slot.question or f"Which {self.name.replace('_', ' ')}?"

    def words_in(self, slots: Mapping[str, str]) -> str:
        parts = [
            form.format(slots[part]) for part, form in self.slot.parts.items() if part in slots
        ]
        return " ".join([*parts, slots.get(self.name, "")]).strip()

    def read(self, words: str, world: object) -> object:
        """The typed value. Raises ValueError, or DeclinedError with something better to say."""
        if self.slot.read:
            readings = [self.slot.read(words, world)]
        else:  # as written; as said; and without the "%" or "st" that Rhino puts after digits
            readings = [words, spoken(words), re.sub(r"(?<=\d)(%|st|nd|rd|th)$", "", words)]
        for reading in readings:
            try:
                return msgspec.convert(reading, self.annotation, strict=False)
            except msgspec.ValidationError:
                continue
        raise ValueError(f"not a valid {self.name}")


class Options(TypedDict, total=False):
    """What `handler` takes besides a name and an effect. `Handler` explains each."""

    patterns: Sequence[str]
    follow_ups: Sequence[str]
    examples: Sequence[str]
    cues: Sequence[str]
    question: str | Callable[..., str]
    harmless: Callable[..., bool]
    claims: Callable[[Any, str], bool]
    answers_ring: bool
    retracts: bool


@dataclass(frozen=True, eq=False)
class Handler:
    name: str  # "family.verb"
    function: Callable[..., str | Done]
    effect: Effect
    parameters: Mapping[str, Parameter]
    # Expressions for text alone, in which `$text:name` takes any words.
    patterns: Sequence[str] = ()
    # The same, but only straight after a call to this family, whose subject they inherit.
    follow_ups: Sequence[str] = ()
    # Other ways to ask, by which paraphrases are recognised and the LLM's choices are narrowed.
    examples: Sequence[str] = ()
    # Regular expressions, of words in lower case, that must all be found in a paraphrase.
    cues: Sequence[str] = ()
    # Reads a call back: text with the arguments in braces, or a function like the handler.
    question: str | Callable[..., str] = ""
    # Takes the same arguments as the function, and excuses some consequential calls from that.
    harmless: Callable[..., bool] | None = None
    # Takes the world and an open question, and tells whether to be called with it.
    claims: Callable[[Any, str], bool] | None = None
    answers_ring: bool = False  # needs no wake phrase while something is ringing
    retracts: bool = False  # takes back the last change

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def intent(self) -> str:
        """Its name in a context: "timerCancelAll" for "timer.cancel_all"."""
        return re.sub(r"[._](\w)", lambda found: found[1].upper(), self.name)

    @property
    def slots(self) -> set[str]:
        return {slot for p in self.parameters.values() for slot in (p.name, *p.slot.parts)}

    @property
    def required(self) -> set[str]:
        return {name for name, parameter in self.parameters.items() if parameter.required}

    def effect_of(self, world: object, arguments: Arguments) -> Effect:
        harmless = self.harmless and self.harmless(world, **arguments)
        return Effect.REVERSIBLE if harmless else self.effect

    def read_back(self, world: object, arguments: Arguments) -> str:
        every = {name: arguments.get(name, p.default) for name, p in self.parameters.items()}
        if callable(self.question):
            return self.question(world, **every)
        details = "".join(f", with {name} {value}" for name, value in arguments.items())
        plain = self.description.rstrip(".") or re.sub(r"[._]", " ", self.name)
        return " ".join(self.question.format(**every).split()) or f"{plain}{details}?"

    def plain(self, arguments: Arguments) -> dict[str, Any]:
        """The arguments as JSON can hold them. One that has fields gives those."""
        plain: dict[str, Any] = {}
        for name, value in arguments.items():
            built = msgspec.json.decode(msgspec.json.encode(value, enc_hook=str))
            plain |= built if isinstance(value, msgspec.Struct) else {name: built}
        return plain

    def schema(self) -> dict[str, Any]:
        """The handler as a tool that a language model can be offered."""
        parameters = self.parameters.values()
        return {
            "name": self.name,
            "description": self.description,
            "effect": self.effect,
            "parameters": {
                "type": "object",
                "properties": {p.name: msgspec.json.schema(p.annotation) for p in parameters},
                "required": [p.name for p in parameters if p.required],
                "additionalProperties": False,
            },
        }


def handler(
    name: str, effect: Effect, **options: Unpack[Options]
) -> Callable[[Callable[..., str | Done]], Handler]:
    """Declares `function(world, ...)`, which returns what to say."""

    def declare(function: Callable[..., str | Done]) -> Handler:
        _, *declared = inspect.signature(function, eval_str=True).parameters.values()
        return Handler(name, function, effect, {p.name: _parameter(p) for p in declared}, **options)

    return declare


def _parameter(declared: inspect.Parameter) -> Parameter:
    if declared.annotation is declared.empty:
        raise TypeError(f"parameter '{declared.name}' needs a type")
    kinds = declared.annotation, *get_args(declared.annotation)  # as in `Annotated[...] | None`
    notes = [note for kind in kinds if get_origin(kind) is Annotated for note in get_args(kind)]
    slot = next((note for note in notes if isinstance(note, Slot)), Slot())
    return Parameter(declared.name, declared.annotation, declared.default, slot)
