"""A handler is one typed function. Its signature is the schema for slots, checks and the LLM."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, get_args, get_origin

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
class Slot:
    """Put in `Annotated[...]` to say how speech fills a parameter."""

    question: str = ""  # asked when it is missing
    # Takes the words and the world. Raises ValueError for words that are no such value at all.
    read: Callable[[str, Any], object] | None = None
    units: tuple[str, ...] = ()  # slots that add to it: minutes="5" gives the words "5 minutes"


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
        parts = [f"{slots[unit]} {unit}" for unit in self.slot.units if unit in slots]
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


@dataclass(frozen=True)
class Handler:
    name: str  # "family.verb"
    function: Callable[..., str]
    effect: Effect
    patterns: Sequence[str]
    harmless: Callable[..., bool] | None
    question: str
    parameters: Mapping[str, Parameter] = field(compare=False)

    @property
    def intent(self) -> str:
        """Its name in a context: "timerCancelAll" for "timer.cancel_all"."""
        return re.sub(r"[._](\w)", lambda found: found[1].upper(), self.name)

    @property
    def slots(self) -> set[str]:
        return {slot for p in self.parameters.values() for slot in (p.name, *p.slot.units)}

    def effect_of(self, world: object, arguments: Arguments) -> Effect:
        harmless = self.harmless and self.harmless(world, **arguments)
        return Effect.REVERSIBLE if harmless else self.effect

    def read_back(self, arguments: Arguments) -> str:
        if self.question:
            return self.question.format(**arguments)
        details = "".join(f", {name} {value}" for name, value in arguments.items())
        return f"Shall I run {re.sub(r'[._]', ' ', self.name)}{details}?"

    def schema(self) -> dict[str, Any]:
        """The handler as a tool that a language model can be offered."""
        parameters = self.parameters.values()
        return {
            "name": self.name,
            "description": inspect.getdoc(self.function) or "",
            "effect": self.effect,
            "parameters": {
                "type": "object",
                "properties": {p.name: msgspec.json.schema(p.annotation) for p in parameters},
                "required": [p.name for p in parameters if p.required],
                "additionalProperties": False,
            },
        }


def handler(
    name: str,
    effect: Effect,
    *,
    patterns: Sequence[str] = (),
    question: str = "",
    harmless: Callable[..., bool] | None = None,
) -> Callable[[Callable[..., str]], Handler]:
    """Declares `function(world, ...)`, which returns what to say.

    `patterns` are expressions for text alone, in which `$text:name` takes any words.
    `question` reads a consequential call back, with its arguments in braces.
    `harmless` takes the same arguments as the function, and excuses some calls from the question.
    """

    def declare(function: Callable[..., str]) -> Handler:
        _, *declared = inspect.signature(function, eval_str=True).parameters.values()
        parameters = {p.name: _parameter(p) for p in declared}
        return Handler(name, function, effect, patterns, harmless, question, parameters)

    return declare


def _parameter(declared: inspect.Parameter) -> Parameter:
    if declared.annotation is declared.empty:
        raise TypeError(f"parameter '{declared.name}' needs a type")
    notes = get_args(declared.annotation) if get_origin(declared.annotation) is Annotated else ()
    slot = next((note for note in notes if isinstance(note, Slot)), Slot())
    return Parameter(declared.name, declared.annotation, declared.default, slot)
