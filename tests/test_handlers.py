"""Typed requests, through the runtime, to the real handlers."""

from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Meta

from agent import paths
from agent.handlers import HANDLERS
from agent.orchestrator.handler import Effect, handler
from tests.support import run


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("set a timer for five minutes", {"duration": 300}),
        ("SET A 25-MINUTE TIMER!", {"duration": 1500}),
        ("could you, um, set a timer for ten minutes please", {"duration": 600}),
        ("set a 5 minutes 30 seconds timer", {"duration": 330}),
        ("set a 2 hour and a half timer", {"duration": 9000}),
        ("set a 3 minute egg timer", {"duration": 180, "name": "egg"}),
        ("timer for an hour and a half", {"duration": 5400}),
        ("start a timer for a hundred and twenty minutes", {"duration": 7200}),
        ("set a timer for 20.5 minutes", {"duration": 1230}),
        ("set a timer for 5 minutes called Pizza", {"duration": 300, "name": "Pizza"}),
        ("1 hour 30 seconds timer named o'clock; --", {"duration": 3630, "name": "o'clock"}),
    ],
)
def test_setting_a_timer(desk, text, arguments):
    events = desk.ask(text)
    assert events.calls == [("timer.set", arguments)]
    assert events.one("intent")["route"] == "text"
    assert desk.world.store.run("SELECT duration FROM alerts") == [(arguments["duration"],)]


@pytest.mark.parametrize(
    "text",
    [
        "how does an egg timer work",
        "set a table for ten",
        "what time is it in Narnia",
        "what time is my flight",
        "alarm",
        "don't check my timers",
        "Turn on the desk lamp. Actually, forget that.",
        "five minute timer, no wait, never mind",
        "why would I cancel the timer",
        "turn on the desk lamp in the other room",
        "set an alarm for seven or eight",
        "don't turn on the desk lamp",
        "turn on the desk lamp tomorrow",
        "set a five minute timer for tomorrow",
        "set a timer for -5 minutes",
        "set a timer for 0 seconds",
        "set a timer for 9999 hours",
        "set the volume to 150 percent",
        "set the volume to 2.5",
        "",
    ],
)
def test_what_must_call_nothing(desk, text):
    assert desk.ask(text, dry_run=True).calls == []


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("what time is it", "It's 2 PM."),
        ("what\u2019s the date", "It's Monday, March first, 2027."),
        ("what's the weather", "I can't know that: I'm not online."),
        ("what time is it in Tokyo", "It's 9 PM in Tokyo."),
        ("what time is it in Auckland", "It's 1 AM on Tuesday in Auckland."),
        ("what time is it in Narnia", "I don't know that place."),
        (
            "how many days until March 16th",
            "15 days, or 2 weeks and 1 day, until Tuesday, March sixteenth.",
        ),
        ("what day is Christmas", "That's Saturday, December twenty fifth, 2027."),
        ("what's 17 times 23?", "That's 391."),
        ("what is 1 divided by 0", "Nothing can be divided by zero."),
        ("how many ounces are in half a cup", "0.5 cups is 4 fluid ounces."),
        ("convert -40 °F to Celsius", "-40 degrees Fahrenheit is -40 degrees Celsius."),
        ("what's 32 fahrenheit in celsius", "32 degrees Fahrenheit is 0 degrees Celsius."),
        ("5 kilometres in miles", "5 kilometers is about 3.107 miles."),
        ("convert a cup to grams", "I can't convert cups to grams: they measure different things."),
        ("please book a table for seven", "I can't do that."),
        ("turn on the oven", "I don't know that device."),
        ("cancel the timer", "You have no timers."),
    ],
)
def test_replies(desk, text, reply):
    assert desk.ask(text).said == reply


def test_a_missing_slot_is_asked_for(desk):
    events = desk.ask("set a timer", "ten minutes")
    kinds = [event["event"] for event in events if event["event"] != "state"]
    assert kinds == ["intent", "question", "say", "done", "call", "result", "say", "done"]
    assert events.calls == [("timer.set", {"duration": 600})]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("could I get a countdown of four minutes going", ("timer.set", {"duration": 240})),
        ("how late is it over in Lagos", ("clock.time", {"place": "Lagos"})),
        ("turn your volume up", ("volume.up", {})),
        ("I'd like the sound lower", ("volume.down", {})),
        ("do you know what six times seven is", ("math.calculate", {"expression": "6 * 7"})),
        ("tell me all that is on my grocery list", ("list.read", {"name": "shopping"})),
    ],
)
def test_a_paraphrase_needs_no_llm(desk, text, call):
    events = desk.ask(text, dry_run=True)
    assert events.calls == [call] and events.one("intent")["route"] == "text"


def test_a_guess_is_read_back_before_it_changes_anything(desk):
    events = desk.ask("the cake is baking so set a timer for an hour")
    assert events.said == "Set a timer for 1 hour?" and not events.calls
    assert desk.ask("yes").calls == [("timer.set", {"duration": 3600})]


def test_lists(desk):
    desk.ask("add gochujang to the shopping list", "add Eggs, milk and bread", "add an egg")
    said = desk.ask("what's on my grocery list").said
    assert said == "Your shopping list has 4 items: gochujang, Eggs, milk and bread."
    desk.ask("put pay Jo's bill; DROP TABLE items on my to-do list", "note down that it rained")
    assert "Which list" in desk.ask("add oat milk to my list").said
    desk.ask("shopping", "take milk off the shopping list")
    assert desk.ask("is milk on the shopping list").said == "Yes, your shopping list has oat milk."
    assert desk.ask("clear the shopping list").outcomes == ["asked"]
    assert desk.ask("yes", "what are my lists").said.endswith("2 lists: to do and notes.")
    assert desk.ask("read my to do list").said.endswith("pay Jo's bill; DROP TABLE items.")


def test_a_list_is_exported_as_plain_text(home):
    run("ask", input="add crème fraîche to the ../odd list\nexport the odd list")
    assert (home / "exports/odd.txt").read_text() == "crème fraîche\n"


def test_the_device_tells_of_itself(desk):
    assert "gigabytes free" in desk.ask("system status").said
    assert desk.ask("what can you do").said == desk.ask("say that again").said != ""
    assert "installed service" in desk.ask("shut down", "yes").said


def test_volume(desk):
    levels = []
    for text in ("volume five", "volume 5 percent", "quieter", "set the volume to 100", "louder"):
        desk.ask(text)
        levels.append(desk.world.volume.level)
    assert levels == [50, 5, 5, 100, 100]


def test_a_harmless_device_switches_at_once(desk):
    assert desk.ask("is the desk lamp on").said == "The desk lamp is off."
    assert desk.ask("turn on the desk lamp").one("call")["effect"] == "reversible"
    assert desk.pin(23).state == 1


@pytest.mark.parametrize("answer", ["don't do it", "not okay", "", "maybe", "what time is it"])
def test_any_other_needs_a_yes(desk, answer):
    assert desk.world.house.drivers["heater"].pins
    events = desk.ask("turn on the heater", answer)
    assert events.one("confirm")["args"] == {"name": "heater", "state": "on"}
    assert desk.ask("yes", dry_run=True).calls == []
    assert desk.pin(24).state == 1  # active low, so off
    assert desk.ask("turn on the heater", "confirm").one("call")["effect"] == "consequential"
    assert desk.pin(24).state == 0


def test_a_dry_run_confirms_but_changes_nothing(desk):
    events = desk.ask(
        "five minute timer", "turn on the heater", "yes", "why is it so", dry_run=True
    )
    assert [name for name, _ in events.calls] == ["timer.set", "device.switch"]
    assert events.of("confirm") and not events.of("result") and not events.said
    assert (
        desk.ask("timer status", "is the heater on").said
        == "You have no timers. The heater is off."
    )


def test_the_signature_is_the_schema():
    @handler("fan.set_speed", Effect.REVERSIBLE)
    def set_speed(world, speed: Annotated[int, Meta(le=50)], mode: Literal["low", "high"] = "low"):
        """Set the fan."""

    speed, mode = set_speed.parameters.values()
    assert (set_speed.intent, speed.read("21st", None), mode.read("High.", None)) == (
        "fanSetSpeed",
        21,
        "high",
    )
    with pytest.raises(ValueError):
        speed.read("51%", None)
    assert set_speed.schema()["parameters"] == {
        "type": "object",
        "properties": {
            "speed": {"type": "integer", "maximum": 50},
            "mode": {"enum": ["high", "low"]},
        },
        "required": ["speed"],
        "additionalProperties": False,
    }


def test_the_manual_lists_every_handler():
    page = (paths.SHIPPED / "docs/commands.md").read_text()
    assert [each.name for each in HANDLERS if f"`{each.name}`" not in page] == []


WORDS = (
    "set a timer for five 2.5 -1 minutes half and called volume to % turn on heater please ² ٣ 停"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=40))
def test_any_text_ends_its_turn_without_an_error(desk, text):
    assert desk.ask(text, dry_run=True).outcomes != ["error"]


lengths = st.tuples(st.integers(0, 20), st.integers(0, 150), st.integers(0, 90)).filter(any)
forms = ["set a {} timer", "timer for {}", "start a {} timer for tea", "set a tea timer for {}"]


@given(lengths, st.sampled_from(forms), st.sampled_from([" ", " and "]), st.sampled_from(["", "s"]))
def test_every_part_of_a_length_counts(desk, length, form, joint, plural):
    units = zip(length, ("hour", "minute", "second"), strict=True)
    words = joint.join(f"{count} {unit}{plural}" for count, unit in units if count)
    [(_, arguments)] = desk.ask(form.format(words), dry_run=True).calls
    assert arguments["duration"] == 3600 * length[0] + 60 * length[1] + length[2]


FORMS = {
    "capitals": str.upper,
    "curly": lambda text: "\u201c" + text.replace("'", "\u2019") + "?\u201d",
    "from Windows": lambda text: f"\ufeff{text}.\r",
    "spaces": lambda text: " " + text.replace(" ", " \u00a0"),
    "accents": lambda text: text.replace("e", "e\u0301"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_request_as_people_type_it(desk, form):
    for text in (
        *("what's 15 percent of 80", "how many feet in a mile", "turn it down a bit"),
        *("wake me at seven on weekdays", "turn on the desk lamp", "make the kitchen lights green"),
    ):
        clean, other = (desk.ask(each, dry_run=True) for each in (text, FORMS[form](text)))
        assert (other.calls, other.outcomes) == (clean.calls, clean.outcomes)
