"""One module for each family of commands: the only code that changes the world."""

from types import ModuleType

from agent.handlers import (
    alarm,
    clock,
    convert,
    device,
    docs,
    goal,
    job,
    lists,
    math,
    media,
    memory,
    reminder,
    review,
    system,
    terminal,
    timer,
    volume,
)
from agent.orchestrator.handler import Handler


def declared_in(module: ModuleType) -> list[Handler]:
    return [value for value in vars(module).values() if isinstance(value, Handler)]


_FAMILIES = (
    *(timer, alarm, reminder, clock, lists, math, convert),
    *(volume, device, media, memory, docs, job, goal, terminal, system, review),
)
HANDLERS = [each for family in _FAMILIES for each in declared_in(family)]
