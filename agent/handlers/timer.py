"""Timers. Each is stored before it is acknowledged, and removed only once it has been announced."""

import math
from typing import Annotated, NamedTuple

from msgspec import Meta

from agent.handlers.world import World
from agent.language.durations import read_duration, say_duration, say_list
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Effect, Slot, UnclearError, handler
from agent.runtime.announcements import Notice

_LONGEST = 7 * 86_400
_MAX_NAME_WORDS = 5
_LATE = 60  # seconds past due, after which a timer is reported as missed
_MOST_LISTED = 5


class Timer(NamedTuple):
    id: int
    name: str
    duration: int
    due: float

    @property
    def label(self) -> str:
        return f"{self.name or say_duration(self.duration, adjective=True)} timer"


def _read_duration(words: str, world: World) -> int:
    seconds = read_duration(spoken(words).removeprefix("for "))
    if not 1 <= seconds <= _LONGEST:
        raise DeclinedError(f"A timer can run for 1 second to {say_duration(_LONGEST)}.")
    return seconds


def _read_name(words: str, world: World) -> str:
    if not 1 <= len(spoken(words).split()) <= _MAX_NAME_WORDS:
        raise ValueError("not a timer's name")
    return words


Duration = Annotated[
    int,
    Meta(ge=1, le=_LONGEST, description="seconds"),
    Slot("For how long?", _read_duration, units=("hours", "minutes", "seconds")),
]
Name = Annotated[str, Slot(read=_read_name)]


@handler(
    "timer.set",
    Effect.REVERSIBLE,
    patterns=[
        "(@set) (a, an, the) timer (for) $text:duration",
        "(@set) (a, an, the) timer (for) $text:duration [called, named] $text:name",
        "(@set) (a, an, the) timer [called, named] $text:name for $text:duration",
        "(@set) (a, an) $text:duration timer",
        "(@set) (a, an) $text:duration timer [called, named] $text:name",
    ],
)
def set_timer(world: World, duration: Duration, name: Name = "") -> str:
    """Start a timer."""
    due = world.clock.wall() + duration
    world.store.run("INSERT INTO timers VALUES (NULL, ?, ?, ?)", name, duration, due)
    return f"{f'{name} timer' if name else 'Timer'} set, for {say_duration(duration)}."


@handler("timer.status", Effect.READ)
def tell_timers(world: World) -> str:
    """Tell how long the timers have left."""
    timers = running(world)
    sentences = []
    for timer in timers[:_MOST_LISTED]:
        left = math.ceil(timer.due - world.clock.wall())
        state = f"has {say_duration(left)} left" if left > 0 else "is done"
        sentences.append(f"Your {timer.label} {state}.")
    if len(timers) > _MOST_LISTED:
        sentences.append(f"That's {_MOST_LISTED} of {len(timers)}.")
    return " ".join(sentences) or "You have no timers."


@handler(
    "timer.cancel",
    Effect.REVERSIBLE,
    patterns=[
        "@cancel (the, my) $text:name timer",
        "@cancel (the, my) timer [called, named, for] $text:name",
    ],
)
def cancel_timer(world: World, name: Name = "") -> str:
    """Cancel the timer with that name or length, or the only one."""
    timers = [timer for timer in running(world) if not name or _is_meant(timer, name)]
    if not timers:
        raise DeclinedError("You have no such timer." if name else "You have no timers.")
    labels = list(dict.fromkeys(f"the {timer.label}" for timer in timers))
    if len(labels) > 1:
        raise UnclearError("name", f"Which one: {say_list(labels[:_MOST_LISTED], 'or')}?")
    forget(world, timers[-1])
    return f"Cancelled the {timers[-1].label}."


@handler("timer.cancel_all", Effect.REVERSIBLE)
def cancel_timers(world: World) -> str:
    """Cancel every timer."""
    count = len(world.store.run("DELETE FROM timers RETURNING id"))
    return f"Cancelled {count} timer{'s' * (count > 1)}." if count else "You have no timers."


def running(world: World) -> list[Timer]:
    """Soonest first."""
    rows = world.store.run("SELECT id, name, duration, due FROM timers ORDER BY due")
    return [Timer(*row) for row in rows]


def forget(world: World, timer: Timer) -> None:
    world.store.run("DELETE FROM timers WHERE id = ? AND due = ?", timer.id, timer.due)


def _is_meant(timer: Timer, words: str) -> bool:
    said = spoken(words).removeprefix("the ").removesuffix(" timer")
    if letters(timer.name) == letters(said):
        return True
    try:
        return read_duration(said.removesuffix(" one")) == timer.duration
    except ValueError:
        return letters(timer.name) == letters(said.removesuffix(" one"))


class TimerAgenda:
    """Tells the runtime when to speak up, and what to say."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._announced: set[Timer] = set()  # so that none rings twice if it cannot be removed

    def wait(self) -> float | None:
        return next((timer.due - self._world.clock.wall() for timer in self._waiting()), None)

    def take_due(self) -> list[Notice]:
        now = self._world.clock.wall()
        due = [timer for timer in self._waiting() if timer.due <= now]
        self._announced.update(due)
        return [Notice(f"Your {timer.label} is done.", "alarm", timer) for timer in due]

    def settle(self, notice: Notice, heard: bool) -> None:
        if isinstance(notice.key, Timer):
            forget(self._world, notice.key)
            self._announced.remove(notice.key)

    def _waiting(self) -> list[Timer]:
        return [timer for timer in running(self._world) if timer not in self._announced]
