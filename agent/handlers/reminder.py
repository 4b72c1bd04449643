"""Reminders: alarms that have something to say."""

import re
from typing import Annotated

from agent.handlers import cues
from agent.handlers.when import ReminderTime, say_when, schedule
from agent.handlers.world import World
from agent.knowledge.keywords import keywords
from agent.language.dates import WEEKDAYS
from agent.language.person import as_you
from agent.language.wording import count, say_some
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler

_VAGUE = re.compile(r"(?:to |about |of )?(?:do )?(?:something|this|that|it|stuff)(?: later)?", re.I)


def _read_text(words: str, world: World) -> str:
    if re.match(r"(?:what|how|where|who|when|why)\b", words, re.IGNORECASE):
        raise ValueError("a question")
    if re.match(rf"(?:next |this )?(?:tomorrow|today|{'|'.join(WEEKDAYS)}) ", words, re.IGNORECASE):
        raise ValueError("it begins with when")
    if _VAGUE.fullmatch(words):
        raise UnclearError("text", "")
    return words


Text = Annotated[str, Slot("What shall I remind you of?", _read_text, {"link": "{}"}, free=True)]
Which = Annotated[str, Slot(free=True)]

_ASKS = (
    "remind me",
    "(@set) (me) (a, the) (new) reminder (for me)",
    "I [need, want, would like] [to be reminded, a reminder, a reminder set]",
    "don't let me forget",
)


@handler(
    "reminder.set",
    Effect.REVERSIBLE,
    cues=[rf"(?:{cues.MAKE}) .*reminder|remind me|be reminded"],
    patterns=[
        f"{ask} {rest}"
        for rest in (
            "$link:link $text:text $opening:opening ($text:when)",
            "$text:when $link:link $text:text",
            "$text:when",
            "for (my, the, a) $text:text $opening:opening ($text:when)",
            "for [my, the, a] $text:text",
            "(later) $link:link $text:text",
        )
        for ask in _ASKS
    ]
    + [
        "$text:when remind me $link:link $text:text",
        "remember $to:link $text:text $opening:opening ($text:when)",
    ],
    examples=[
        "create a new reminder for me",
        "I need to be reminded of something",
        "help me set up a reminder for later",
        "remind me later",
    ],
)
def set_reminder(world: World, text: Text, when: ReminderTime) -> Done:
    """Remind the owner of something, at a time or after a delay."""
    words = as_you(text if re.match(r"(?:to|about|that|of|for)\b", text, re.I) else f"about {text}")
    return Done(
        f"I'll remind you {words}: {schedule(world, 'reminder', words, when)}.", {"which": words}
    )


@handler(
    "reminder.list",
    Effect.READ,
    cues=[cues.TELL, "reminders|reminder list|reminded"],
    examples=[
        "read my reminder list back to me",
        "what did I ask to be reminded about",
        "tell me all the reminders I have set",
        "what's on my list of reminders",
        "do I have any pending reminders coming up today or this week",
    ],
)
def list_reminders(world: World) -> str:
    """Tell which reminders are set."""
    if not (reminders := world.alerts.all("reminder")):
        return "You have no reminders."
    described = [f"{each.name}, {say_when(world, each)}" for each in reminders]
    return f"You have {count(len(reminders), 'reminder')}: {say_some(described)}."


@handler(
    "reminder.cancel",
    Effect.REVERSIBLE,
    patterns=[
        "@cancel (the, my) reminder [to, about, for] $text:which",
        "@cancel [the, my] $text:which reminder",
    ],
    follow_ups=["[cancel, delete, remove] [it, that, that one]"],
)
def cancel_reminder(world: World, which: Which = "") -> Done:
    """Cancel the reminder that has those words, or the only one."""
    if not which and world.alerts.just_rang("reminder"):
        return Done("", quiets=True)
    wanted = set(keywords(which)) - {"one", "reminder"}
    found = [each for each in world.alerts.all("reminder") if wanted <= set(keywords(each.name))]
    found = [each for each in found if each.name == which] or found
    if not found:
        raise DeclinedError("You have no such reminder.")
    if len(names := list(dict.fromkeys(each.name for each in found))) > 1:
        raise UnclearError("which", f"Which one: {say_some(names, 'or')}?")
    world.alerts.remove([max(found)])
    return Done(f"Cancelled the {max(found).label}.", quiets=max(found).left <= 0)


@handler("reminder.cancel_all", Effect.CONSEQUENTIAL, question="Cancel all your reminders?")
def cancel_reminders(world: World) -> str:
    """Cancel every reminder."""
    world.alerts.remove(reminders := world.alerts.all("reminder"))
    return f"Cancelled {count(len(reminders), 'reminder')}."
