"""Arithmetic."""

from typing import Annotated

from agent.handlers.world import World
from agent.language.arithmetic import (
    UnworkableError,
    evaluate,
    is_plain_number,
    read_expression,
    say_number,
)
from agent.orchestrator.handler import DeclinedError, Effect, Slot, handler


def _read_sum(words: str, world: World) -> str:
    if is_plain_number(expression := read_expression(words)):
        raise ValueError("nothing to work out")
    return expression


@handler(
    "math.calculate",
    Effect.READ,
    cues=[
        "math|calculate|calculator|calculation|equation|solve|sum|plus|minus|times|add|added|"
        "subtract|subtracted|multiply|multiplied|divided?|root|percent|squared|cubed|power|x"
    ],
    patterns=[
        "(what's, what is, how much is, calculate, compute, work out, solve) $text:expression",
        "what [does, do] $text:expression [equal, make, come to]",
    ],
    examples=[
        "help me solve a math problem",
        "I need to do a calculation",
        "tell me the answer to 12 times 12",
        "what do you get when you add 5 and 6",
        "do you know what 90 divided by 3 is equal to",
        "figure out the square root of 81",
        "find the result of this equation: 7 minus 2",
        "how much would 15 percent of 60 be",
        "use the calculator",
    ],
)
def calculate(world: World, expression: Annotated[str, Slot("What's the sum?", _read_sum)]) -> str:
    """Work out a sum."""
    try:
        return f"That's {say_number(evaluate(expression), digits=6)}."
    except UnworkableError as reason:
        raise DeclinedError(str(reason)) from None
