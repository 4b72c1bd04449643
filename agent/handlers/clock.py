"""The time and the date."""

from agent.handlers.world import World
from agent.language.numbers import ordinal
from agent.orchestrator.handler import Effect, handler


@handler("clock.time", Effect.READ)
def tell_time(world: World) -> str:
    """Tell the local time."""
    now = world.local_time()
    minutes = f":{now.minute:02}" if now.minute else ""
    return f"It's {now.hour % 12 or 12}{minutes} {'AM' if now.hour < 12 else 'PM'}."


@handler("clock.date", Effect.READ)
def tell_date(world: World) -> str:
    """Tell today's date."""
    now = world.local_time()
    return f"It's {now:%A}, {now:%B} {ordinal(now.day)}, {now.year}."
