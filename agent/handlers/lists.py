"""Named lists, and notes."""

import re
from typing import Annotated

from agent.files import replacing
from agent.handlers import cues
from agent.handlers.slots import read_name
from agent.handlers.world import World
from agent.language.wording import count, say_list, say_some
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler

_MOST_READ = 30
_OTHER_NAMES = {
    "grocery": "shopping",
    "groceries": "shopping",
    "buy": "shopping",
    "todo": "to do",
    "do": "to do",
    "note": "notes",
}
_NOT_A_NAME = re.compile(r"(?:(?:the|my|our|a|this|that|new|current|whole|entire|last)\b ?)*")
_NOT_AN_ITEM = re.compile(
    r"(?:(?:an?|any|the|this|that|these|those|some|new|another|one|more|following)\b ?)*"
    r"(?:items?|things?|something|anything|stuff|it|them|entry)?"
)


def _read_list(words: str, world: World) -> str:
    name = spoken(words).removesuffix(" list")
    name = name[_NOT_A_NAME.match(name).end() :]  # type: ignore[union-attr]
    if not name or re.search(
        r"\b(?:reminders?|alarms?|play|timers?|contacts?|my|is|and|on|the)\b", name
    ):
        raise ValueError("not a list's name")
    name = "to do" if name in ("things to do", "to dos") else read_name(name, world)
    return _OTHER_NAMES.get(name, name)


def _read_item(words: str, world: World) -> str:
    if _NOT_AN_ITEM.fullmatch(spoken(words)):
        raise UnclearError("item", "")
    return re.sub(r"^(?:some more|some|more|any) ", "", words, flags=re.IGNORECASE)


def _read_sought(words: str, world: World) -> str:
    if _NOT_AN_ITEM.fullmatch(spoken(words)):
        raise ValueError("a request to read the list")
    return _read_item(words, world)


Sought = Annotated[str, Slot("Which item?", _read_sought, free=True)]
Name = Annotated[str, Slot("Which list?", _read_list, free=True, before=("list",))]
Item = Annotated[str, Slot("Which item?", _read_item, free=True)]


def _any_list(*forms: str) -> list[str]:
    """Each form, with its braces standing for the ways to name a list."""
    names = (
        "(the, my, our, a, this) (new) list",
        "(the, my, our, a) (new) $text:name list",
        "(the, my, our, a) (new) list [for, of, called, named, titled] $text:name",
    )
    return [form.format(name) for form in forms for name in names]


_IF_NEEDED = (
    "(too, as well, if it isn't there, if it's not there, if it isn't already, "
    "if it's not already there, if it isn't already there, if I haven't already, "
    "unless it's there, unless I already did, unless I have already)"
)
_LACK = (
    "[I'm out of, I am out of, we're out of, we are out of, I need, we need, I have no, "
    "I ran out of, we ran out of, I don't have any, we don't have any]"
)


@handler(
    "list.add",
    Effect.REVERSIBLE,
    cues=["add|put|include|update", "list"],
    patterns=[
        "[add to, put on] (the, my, our) ($text:name) list $text:item",
        *_any_list(
            "@add $text:item [to, on, onto, in, into] {} " + _IF_NEEDED,
            "update {} with $text:item",
            "{} needs $text:item",
            "$text:item [needs, need, has, have] to [be added to, be put on, go on] {}",
            "make sure $text:item [is, are] on {}",
            "I [need, want] $text:item [added to, put on] {}",
            _LACK + " $text:item (so, and) (please, can you, will you, could you) @add "
            "[it, that, them, some, those] [to, on, onto] {}",
            "[do I have, is, are, check if, see if] $text:item (is, are) on {} (and, but) "
            "[if not, if it isn't, if it's not] (then) (please, can you) [add, put] [it, them] "
            "(on, there, on there, on it)",
        ),
    ],
    follow_ups=["[add, also add, and add] $text:item (to it, to that, too, as well)"],
    examples=["add something to my list", "I want to update the shopping list with a new item"],
    question=lambda world, item, name: f"Add {item} to your {name or 'usual'} list?",
)
def add(world: World, item: Item, name: Name = "") -> Done:
    """Add to a list, which is made if need be."""
    name = name or _only(world, or_else="shopping")
    if not (new := world.lists.put(name, _split(item) if name == "shopping" else [item])):
        return Done(f"It's already on your {name} list.", {"name": name})
    return Done(f"Added {say_list(new)} to your {name} list.", {"name": name})


@handler(
    "list.note",
    Effect.REVERSIBLE,
    patterns=["[take a note, make a note, note down, write down, new note] (that, to) $text:text"],
)
def note(world: World, text: Annotated[str, Slot("What's the note?", free=True)]) -> str:
    """Take a note. Notes are the list of that name."""
    world.lists.put("notes", [text])
    return "Noted."


@handler(
    "list.read",
    Effect.READ,
    cues=[f"{cues.TELL}|anything|items", "list"],
    patterns=[
        *_any_list(
            "[read, read me, read out, read back, show, show me, open, check, tell me, give me] {}",
            "[what's, what is, what do I have, tell me what's, tell me what is] [on, in] {}",
        ),
        "what [do I, do we, else do I] [need, have] to $errand:name",
    ],
    follow_ups=["read [it, that] (back)", "what's on it"],
    examples=[
        "read out all the things that are on my shopping list",
        "what items did I put on the grocery list",
        "what else does the list contain today",
        "let me see and hear everything in my to do list",
        "how many items are there on the list",
        "tell me what I have written down on my shopping list",
        "is there anything left on my list",
        "bring up, open and display the list",
        "is it possible to go over the contents of my shopping list",
        "what's the next thing on my list",
        "have I added anything to my list",
    ],
)
def read(world: World, name: Name = "") -> Done:
    """Read a list out."""
    name = _existing(world, name)
    texts = [text for _, text in world.lists.items(name)]
    rest = [f"{len(texts) - _MOST_READ} more"] * (len(texts) > _MOST_READ)
    listed = f": {say_list(texts[:_MOST_READ] + rest)}" if texts else ""
    return Done(f"Your {name} list has {count(len(texts), 'item')}{listed}.", {"name": name})


@handler(
    "list.check",
    Effect.READ,
    patterns=_any_list(
        "[is, are, do I have, is there, are there, check if, check whether, see if] "
        "$text:item "
        "(is, are) (already) [on, in] {} (already, yet)",
        "[did I, have I] (already, remember to, forget to) [add, added, put, include, list] "
        "$text:item [to, on, in] {} (already, yet)",
        "does {} [have, include, contain] $text:item (on it)",
    ),
)
def check(world: World, item: Sought, name: Name = "") -> str:
    """Tell whether something is on a list."""
    name = _existing(world, name)
    if found := world.lists.matching(name, item):
        return f"Yes, your {name} list has {say_some([text for _, text in found])}."
    return f"No, your {name} list has no {item}."


@handler(
    "list.remove",
    Effect.REVERSIBLE,
    patterns=_any_list(
        "@remove $text:item [from, off, off of, out of, on] {}",
        "I [no longer need, don't need] $text:item on {} (any more, anymore)",
    ),
    follow_ups=["[remove, cross off, take off] $text:item (from it)"],
    question="Remove {item} from your {name} list?",
)
def remove(world: World, item: Item, name: Name = "") -> Done:
    """Take one item off a list."""
    name = _existing(world, name)
    if not (found := world.lists.matching(name, item)):
        raise DeclinedError(f"Your {name} list has no {item}.")
    if len(found) > 1:
        raise UnclearError("item", f"Which one: {say_some([text for _, text in found], 'or')}?")
    world.lists.remove(found[0][0])
    return Done(f"Removed {found[0][1]} from your {name} list.", {"name": name})


@handler(
    "list.clear",
    Effect.CONSEQUENTIAL,
    patterns=_any_list(
        "[clear, empty, delete, erase, remove, wipe, get rid of] {}",
        "[remove, delete, clear] [everything, the items, all the items, all items] "
        "[from, on, off] {}",
    ),
    question=lambda world, name: f"Delete your {name} list, with all that's on it?",
)
def clear(world: World, name: Name) -> str:
    """Delete a list and all its items."""
    name = _existing(world, name)
    world.lists.delete(name)
    return f"Deleted your {name} list."


@handler(
    "list.create",
    Effect.REVERSIBLE,
    cues=["create|make|start|new|fresh|set up|prepare|begin", "list"],
    patterns=_any_list("[create, make, start, set up, begin] {}"),
    examples=["I want to create a new list", "open a fresh blank list for me", "start a new list"],
)
def create(
    world: World, name: Annotated[str, Slot("What shall I call it?", _read_list, free=True)]
) -> Done:
    """Start an empty list."""
    if name in world.lists.names():
        raise DeclinedError(f"You already have a {name} list.")
    world.lists.put(name, [])
    return Done(f"Your {name} list is ready.", {"name": name})


@handler(
    "list.names",
    Effect.READ,
    cues=[cues.TELL, "lists"],
    patterns=["[do I have, did I make, have I made, is there] a $text:about list"],
    examples=[
        "tell me what lists I have made",
        "which lists are available",
        "show or read me the names of all my current lists",
        "can I check and see my lists",
        "how many lists are there",
        "give me and display the lists that I created and saved",
    ],
)
def tell_names(world: World, about: Name = "") -> str:
    """Tell which lists there are."""
    known = world.lists.names()
    if about:
        return f"Yes, you have a {about} list." if about in known else f"You have no {about} list."
    return f"You have {count(len(known), 'list')}" + (f": {say_some(known)}." if known else ".")


@handler("list.export", Effect.REVERSIBLE, patterns=_any_list("export {}"))
def export(world: World, name: Name = "") -> str:
    """Write a list to a text file in the folder `exports`."""
    name = _existing(world, name)
    if world.exports is None:
        raise DeclinedError("There's nowhere to export to.")
    world.exports.mkdir(exist_ok=True)
    stem = re.sub(r"\W+", "-", name)[:50]
    with replacing(world.exports / f"{stem}.txt") as draft:
        draft.write_text("".join(f"{text}\n" for _, text in world.lists.items(name)), "utf-8")
    return f"Your {name} list is in the exports folder."


def _only(world: World, or_else: str = "") -> str:
    known = [name for name in world.lists.names() if name != "notes"]
    if len(known) > 1:
        raise UnclearError("name", f"Which list: {say_some(known, 'or')}?")
    if not (known or or_else):
        raise DeclinedError("You have no lists.")
    return known[0] if known else or_else


def _existing(world: World, name: str) -> str:
    if name and name not in world.lists.names():
        raise DeclinedError(f"You have no {name} list.")
    return name or _only(world)


def _split(item: str) -> list[str]:
    """Reads "eggs, milk and bread" as three, and "salt and vinegar potato crisps" as one."""
    parts = [part for part in re.split(r",? and |, ", item) if letters(part)]
    return parts if ", " in item or all(len(part.split()) <= 2 for part in parts) else [item]
