"""Conversion between units of measure."""

import re
from fractions import Fraction
from functools import cache
from typing import Annotated, Any

import msgspec

from agent.handlers.world import World
from agent.language.arithmetic import UnworkableError, evaluate, read_expression, say_number
from agent.language.figures import figures
from agent.language.units import read_unit, say_unit
from agent.orchestrator.handler import DeclinedError, Effect, Slot, handler


class Quantity(msgspec.Struct, frozen=True):
    amount: float
    unit: str


def _read_quantity(words: str, world: World) -> Quantity:
    words = re.sub(r"(?<=[a-z]) of (?!an? )[a-z]+$", "", words)  # "2 cups of flour"
    parts = re.sub(r"(?<=\d)(?=[a-z°])(?!nd|rd|th)", " ", figures(words)).split()
    for cut in range(max(len(parts) - 4, 1), len(parts)):
        try:
            unit = read_unit(" ".join(parts[cut:]))
            amount = re.sub(r" (?:of )?an?$| of$", "", " ".join(parts[:cut]))
            one = amount in ("a", "an", "each", "a single", "1 single", "per")
            return Quantity(1 if one else float(evaluate(read_expression(amount))), unit)
        except (ValueError, UnworkableError, OverflowError):
            continue
    raise ValueError("not a quantity")


_ONE = {"one": "1 {}"}
Amount = Annotated[Quantity, Slot("How much, and of which unit?", _read_quantity, _ONE)]
Unit = Annotated[str, Slot("Into which unit?", lambda words, _: read_unit(words))]


@handler(
    "convert.units",
    Effect.READ,
    cues=[
        "how (?:many|much)|convert|converted|converting|conversion|equivalent|equals?|"
        "(?:number|amount) of|change|in|into"
    ],
    patterns=[
        form.format(source)
        for source in ("$text:quantity", "$text:one")
        for form in (
            "(convert, change, what's, what is, how much is) {} [to, in, into] $text:to",
            "how [do I, do you, would I, can I, to] [convert, change, turn] {} [to, into] $text:to",
            "how many $text:to (are, is, are there, is there) [in, is, are, per, to] {}",
            "[what's, what is] the conversion (rate) [from, of, between] {} [to, and] $text:to",
        )
    ],
    examples=[
        "what is the total number of inches in a yard",
        "tell me how many cups there are in 2 gallons",
        "I need to know how many grams make up 3 ounces",
        "what's the equivalent of 5 miles in kilometers",
        "what would 70 fahrenheit be converted to celsius",
        "2 pounds is equal to how many kilos",
        "what amount of teaspoons does it take to equal a tablespoon",
        "help me with a measurement conversion",
        "how many pints go into and fit a quart",
    ],
)
def convert(world: World, quantity: Amount, to: Unit) -> str:
    """Convert a quantity to another unit."""
    registry, pair = _registry(), [quantity.unit, to]
    if any(registry.Unit(each).is_compatible_with("liter") for each in pair):
        pair = ["fluid_ounce" if each == "ounce" else each for each in pair]
    source, target = pair
    if not registry.Unit(source).is_compatible_with(target):
        names = (say_unit(each, plural=True) for each in pair)
        raise DeclinedError(
            "I can't convert {} to {}: they measure different things.".format(*names)
        )
    result = Fraction(f"{registry.Quantity(quantity.amount, source).to(target).magnitude:.12g}")
    result = Fraction(0) if abs(result) < 1e-11 and source in ("celsius", "fahrenheit") else result
    return f"{_say(Fraction(str(quantity.amount)), source, 10)} is {_say(result, target, 4)}."


def _say(amount: Fraction, unit: str, digits: int) -> str:
    return f"{say_number(amount, digits)} {say_unit(unit, plural=amount != 1)}"


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
