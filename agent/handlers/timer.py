"""Timers."""

import contextlib
import math
import re
from typing import Annotated

from agent.handlers import cues
from agent.handlers.slots import LONGEST, Duration, read_name
from agent.handlers.world import World
from agent.language.durations import read_duration, say_duration
from agent.language.figures import figures
from agent.language.wording import MOST_LISTED, count, say_some
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler
from agent.schedule.alerts import Alert


def _read_new_name(words: str, world: World) -> str:
    """Not the rest of the length, as in "a 5 minute 30 second timer"."""
    if re.search(r"^(?:and\b|\d+$)|\b(?:hour|hr|minute|min|sec|second|2nd)s?$", figures(words)):
        raise ValueError("not a name")
    return read_name(words, world)


Name = Annotated[str, Slot(read=_read_new_name, free=True)]
Which = Annotated[str, Slot(read=read_name, free=True)]  # a timer's name or length


def _named(*forms: str) -> list[str]:
    """Each form, with its braces standing for the ways to name a timer."""
    names = "(the, my) $text:name timer", "(the, my) timer [called, named, for] $text:name"
    return [form.format(name) for form in forms for name in names]


@handler(
    "timer.set",
    Effect.REVERSIBLE,
    cues=[
        rf"(?:{cues.MAKE}) .*(?:timer|countdown)|"
        "timer .*(?:set|for)|count down|^timer$|^time .+|(?:know|me) (?:when|once|in|after)"
    ],
    patterns=[
        "(@set) (a, an, the) timer (for, to, of) $text:duration",
        "(@set) (a, an, the) timer (for) $text:duration [called, named, labelled, for] $text:name",
        "(@set) (a, an, the) timer [called, named, for] $text:name for $text:duration",
        "(@set) (a, an) $text:duration timer",
        "(@set) (a, an) $text:duration timer [called, named, labelled, for] $text:name",
        "@set (a, an, the) $text:name timer for $text:duration",
        "@set (a, an) $text:duration $text:name timer",
        "@set (a, an, the) timer [called, named, for the, for my] $text:name",
        "@set $text:duration [for, on] $text:name",
    ],
    examples=[
        "set up a new timer",
        "I need a 20 minute timer started",
        "help me get a timer going for 3 minutes",
        "put 10 minutes on the timer",
        "begin a countdown of 45 seconds",
        "count down from 2 minutes",
        "the timer should be set to go off after 15 minutes",
        "give me a timer that will ring in 5 minutes from now",
        "let me know when 10 minutes have passed",
        "tell me when it has been 8 minutes",
        "time me for 1 hour",
        "alert me once 5 minutes is up",
    ],
    question=lambda world, duration, name: f"Set a timer for {say_duration(duration)}?",
)
def set_timer(world: World, duration: Duration, name: Name = "") -> Done:
    """Start a timer."""
    world.alerts.count_down("timer", name, duration)
    text = f"{f'{name} timer' if name else 'Timer'} set, for {say_duration(duration)}."
    return Done(text, {"name": name or say_duration(duration)})


@handler(
    "timer.status",
    Effect.READ,
    cues=[cues.TELL, "timers?|left|remaining"],
    patterns=_named("[how long, how much time] (is) left on {}", "check {}"),
    follow_ups=["how [long, much] (time) (is) left on [it, that]", "how much longer"],
    examples=[
        "how much longer until the timer goes off",
        "what's the time remaining on my timers",
        "when will the timer be done",
        "is there a timer still running",
        "how many minutes are left",
    ],
)
def tell_timers(world: World, name: Which = "") -> Done:
    """Tell how long the timers have left."""
    timers = _find(world, name)
    text = " ".join(f"Your {timer.label} {_state(timer)}." for timer in timers[:MOST_LISTED])
    return Done(text + f" That's {MOST_LISTED} of {len(timers)}." * (len(timers) > MOST_LISTED))


@handler(
    "timer.add",
    Effect.REVERSIBLE,
    cues=["add|another|more|longer|extend|extra", "timer"],
    patterns=[
        "add $text:duration (to the timer, to my timer)",
        "extend (the, my) timer [by, for] $text:duration",
        *_named("add $text:duration to {}", "extend {} by $text:duration"),
    ],
    follow_ups=["[add, extend it by, give it] $text:duration (to it, to that)"],
    examples=["put another 2 minutes on the timer", "make the timer 5 minutes longer"],
)
def add_time(world: World, duration: Duration, name: Which = "") -> Done:
    """Add time to a timer."""
    timer = _one(_find(world, name))
    if (left := max(timer.left, 0) + duration) > LONGEST:
        raise DeclinedError(f"A timer can run for {say_duration(LONGEST)} at most.")
    world.alerts.adjust(timer, left, paused=timer.paused)
    longer = timer.name or say_duration(timer.duration + round(left - timer.left))
    text = f"Added {say_duration(duration)}, so it has {say_duration(math.ceil(left))} left."
    return Done(text, {"name": longer}, quiets=timer.left <= 0)


@handler(
    "timer.pause",
    Effect.REVERSIBLE,
    cues=["pause|hold|freeze", "timer"],
    patterns=_named("pause {}"),
    follow_ups=["pause (it, that)"],
    examples=["put the timer on hold", "freeze my timer for a moment"],
)
def pause_timer(world: World, name: Which = "") -> Done:
    """Pause a timer."""
    timer = _one([each for each in _find(world, name) if not each.paused and each.left > 0])
    world.alerts.adjust(timer, timer.left, paused=True)
    return Done(f"Paused the {timer.label}.", _subject(timer))


@handler(
    "timer.resume",
    Effect.REVERSIBLE,
    cues=["resume|unpause|carry on|back up|continue", "timer"],
    patterns=_named("[resume, unpause, continue] {}"),
    follow_ups=["[resume, unpause, continue] (it, that)"],
    examples=["carry on with the timer", "start the timer back up again"],
)
def resume_timer(world: World, name: Which = "") -> Done:
    """Let a paused timer run again."""
    timer = _one([each for each in _find(world, name) if each.paused])
    world.alerts.adjust(timer, timer.left, paused=False)
    return Done(f"Resumed, with {say_duration(math.ceil(timer.left))} left.", _subject(timer))


@handler(
    "timer.cancel",
    Effect.REVERSIBLE,
    cues=[cues.CANCEL, "timer|countdown"],
    patterns=_named("@cancel {}"),
    follow_ups=["[cancel, delete, remove] [it, that, that one]"],
    examples=["get rid of the timer", "switch off my timer", "end the countdown"],
)
def cancel_timer(world: World, name: Which = "") -> Done:
    """Cancel the timer with that name or length, or the only one."""
    if not name and world.alerts.just_rang("timer"):  # and not some other that is running
        return Done("", quiets=True)
    timer = _one(_find(world, name))
    world.alerts.remove([timer])
    return Done(f"Cancelled the {timer.label}.", _subject(timer), quiets=timer.left <= 0)


@handler(
    "timer.cancel_all",
    Effect.REVERSIBLE,
    cues=[cues.CANCEL, "timers|every timer"],
    examples=["get rid of every timer"],
)
def cancel_timers(world: World) -> Done:
    """Cancel every timer."""
    world.alerts.remove(timers := _find(world, ""))
    return Done(f"Cancelled {count(len(timers), 'timer')}.", quiets=timers[0].left <= 0)


def _find(world: World, name: str) -> list[Alert]:
    timers = [each for each in world.alerts.all("timer") if not name or _is_meant(each, name)]
    if not timers:
        raise DeclinedError("You have no such timer." if name else "You have no timers.")
    return timers


def _one(timers: list[Alert]) -> Alert:
    """Of several that are called the same, the newest."""
    if not timers:
        raise DeclinedError("You have no such timer.")
    if len(labels := list(dict.fromkeys(f"the {timer.label}" for timer in timers))) > 1:
        raise UnclearError("name", f"Which one: {say_some(labels, 'or')}?")
    return max(timers)


def _is_meant(timer: Alert, words: str) -> bool:
    said = spoken(words).removeprefix("the ").removesuffix(" timer")
    with contextlib.suppress(ValueError):
        if read_duration(said.removesuffix(" one")) == timer.duration:
            return True
    return letters(timer.name) in (letters(said), letters(said.removesuffix(" one")))


def _subject(timer: Alert) -> dict[str, str]:
    return {"name": timer.name or say_duration(timer.duration)}


def _state(timer: Alert) -> str:
    if timer.left <= 0:
        return "is done"
    left = say_duration(math.ceil(timer.left))
    return f"is paused, with {left} left" if timer.paused else f"has {left} left"
