"""Typed requests, through the runtime, to the real handlers."""

from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Meta

from agent import paths
from agent.handlers import HANDLERS
from agent.handlers.timer import TimerAgenda
from agent.orchestrator.handler import Effect, handler


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("set a timer for five minutes", {"duration": 300}),
        ("SET A 25-MINUTE TIMER!", {"duration": 1500}),
        ("could you, um, set a timer for ten minutes please", {"duration": 600}),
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
    assert desk.world.store.run("SELECT duration FROM timers") == [(arguments["duration"],)]


@pytest.mark.parametrize(
    "text",
    [
        "how does an egg timer work",
        "set a table for ten",
        "what time is it in Tokyo",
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
        ("what time is it in Tokyo", "I only know the time here."),
        ("please set an alarm for seven", "I can't do that."),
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


@pytest.mark.parametrize("answers", [["cancel"], ["purple", "monkey"]])
def test_a_question_can_be_left(desk, answers):
    events = desk.ask("set a timer", *answers)
    assert events.calls == [] and events.outcomes[-1] == "cancelled"


def test_cancelling_asks_which_only_if_it_must(desk):
    desk.ask("five minute timer called tea", "ten minute timer")
    assert "Which one" in desk.ask("cancel the timer").said
    assert desk.ask("the ten minute one").said == "Cancelled the 10 minute timer."
    desk.world.clock.advance(30)
    assert desk.ask("timer status").said == "Your tea timer has 4 minutes and 30 seconds left."
    assert desk.ask("cancel the timer").said == "Cancelled the tea timer."


def test_a_timer_is_announced_once_and_kept_until_then(desk):
    desk.ask("one minute timer", "two minute timer")
    agenda = TimerAgenda(desk.world)
    desk.world.clock.advance(150)
    assert (
        agenda.take_due()
        == "You missed your 1 minute timer, by 1 minute. Your 2 minute timer is done."
    )
    assert agenda.take_due() == "" and len(desk.world.store.run("SELECT * FROM timers")) == 2
    agenda.settle()
    assert desk.world.store.run("SELECT * FROM timers") == []


def test_a_full_disk_is_owned_up_to(desk):
    desk.world.store.run("PRAGMA max_page_count = 1")
    events = desk.ask(*[f"five minute timer called {'x' * 1500}"] * 3)
    assert events.of("say")[-1]["text"] == "Sorry, that was not saved."
    assert events.of("result")[-1]["ok"] is False and "full" in events.of("error")[-1]["message"]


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
    desk.ask("is the heater on")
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
