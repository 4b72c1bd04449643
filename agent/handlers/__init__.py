"""One module for each family of commands: the only code that changes the world."""

from agent.handlers import clock, device, docs, memory, system, timer, volume
from agent.orchestrator.handler import Handler

HANDLERS = [
    value
    for family in (timer, clock, volume, device, memory, docs, system)
    for value in vars(family).values()
    if isinstance(value, Handler)
]
