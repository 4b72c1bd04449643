"""Synthesised speech, through the runtime, on the real engines."""

import numpy as np
import pytest
import soxr

from agent.audio import OUTPUT_RATE, RATE
from agent.audio.tones import tone
from agent.engines.agreement import adds_meaning, changes_number
from tests.support import recording, replay, speech

FIVE_MINUTES = [("timer.set", {"duration": 300})]
RADIO = (
    "The harbour was quiet that morning and the fishing boats had all gone out before the sun rose "
    "over the hills while the old keeper walked along the wall and counted the gulls as he had "
    "done on every day of the long grey winter"
)


def hear(kit, *parts, button=True):
    return replay(kit, *parts, button=button, dry_run=True)


def test_the_wake_phrase_and_a_command_in_one_breath(kit):
    played = []
    events = replay(kit, 0.5, "Jarvis set a timer for five minutes.", speaker=played.append)
    assert events.calls == FIVE_MINUTES and events.one("intent")["route"] == "grammar"
    assert events.one("wake")["by"] == "word" and events.one("result")["ok"]
    assert [e["state"] for e in events.of("state")] == ["listening", "thinking", "speaking", "idle"]
    # The reply sounds when `say` reports it, and can be understood.
    start = round(events.one("say")["t"] * OUTPUT_RATE)
    played = np.concatenate(played)
    assert not played[start - 2000 : start - 20].any() and played[start : start + 2000].any()
    reply = hear(kit, soxr.resample(played[start:], OUTPUT_RATE, RATE))
    assert "minutes" in reply.one("transcript")["text"]


def test_an_open_question_falls_through_on_the_same_audio(kit):
    events = replay(kit, 0.5, "Jarvis, what is the capital of France?")
    assert events.one("transcript")["text"].lower() == "what is the capital of france?"
    assert "Paris" in events.said and events.outcomes == ["answered"]


def test_without_the_wake_phrase_nothing_happens(kit):
    assert hear(kit, "Set a timer for five minutes.", 1, RADIO, button=False) == []


@pytest.mark.parametrize("gap", [0, 0.1, 0.4, 2.5])
@pytest.mark.parametrize("opening", [["Jarvis,"], []])
def test_the_first_word_is_never_clipped(kit, opening, gap):
    events = hear(kit, *opening, gap, "twenty five minute timer.", button=not opening)
    assert events.calls == [("timer.set", {"duration": 1500})]


@pytest.mark.parametrize("opening", ["Hey Jarvis,", "Okay Jarvis,"])
def test_a_greeting_may_come_first(kit, opening):
    events = hear(kit, f"{opening} set a timer for five minutes.", button=False)
    assert events.calls == FIVE_MINUTES


def test_the_wake_tone_is_no_word(kit):
    beep = soxr.resample(tone("listening"), OUTPUT_RATE, RATE)
    assert hear(kit, beep, 0.7, "Set a timer for five minutes.").calls == FIVE_MINUTES


def test_a_wake_and_then_silence_ends_quietly(kit):
    events = replay(kit, 0.3, "Jarvis.", 2)
    assert events.outcomes == ["silence"] and not events.of("transcript") and not events.said


def test_a_radio_that_never_stops_ends_quietly(kit):
    events = replay(kit, RADIO, RADIO, RADIO, button=True)
    assert events.outcomes == ["too_long"] and not events.said


def test_hesitation_needs_no_llm(kit):
    events = hear(kit, "Could you, um, set a timer for", 0.8, "ten minutes please.")
    assert events.calls == [("timer.set", {"duration": 600})]


@pytest.mark.parametrize("boundary", range(1, 10))
def test_a_pause_at_any_word_boundary(kit, boundary):
    words = "set a timer for two hours and forty five minutes".split()  # noqa: SIM905
    events = hear(kit, " ".join(words[:boundary]), 0.35, " ".join(words[boundary:]))
    assert events.calls == [("timer.set", {"duration": 9900})]


def test_a_command_that_takes_free_text_is_not_complete_early(kit):
    events = hear(kit, "Set a timer for five minutes and ten seconds", 0.35, "called pizza.")
    [(_, arguments)] = events.calls
    assert (arguments["duration"], arguments["name"].lower()) == (310, "pizza")


@pytest.mark.parametrize(
    "text",
    [
        "Don't turn on the desk lamp.",
        "Why did you turn on the desk lamp?",
        "Turn on the desk lamp tomorrow.",
        "How does an egg timer work?",
        "Set a table for ten.",
    ],
)
def test_a_near_miss_falls_through(kit, text):
    events = hear(kit, text)
    assert events.of("transcript") and not events.of("intent")


@pytest.mark.parametrize(
    ("text", "seconds"), [("a hundred and twenty minutes", 7200), ("two and a half minutes", 150)]
)
def test_a_length_outside_the_grammar_is_not_rounded_to_one_inside(kit, text, seconds):
    assert hear(kit, f"Set a timer for {text}.").calls == [("timer.set", {"duration": seconds})]


def test_a_command_ends_though_a_fainter_voice_goes_on(kit):
    audio = speech(RADIO) // 8
    command = recording(1.5, "Set a timer for five minutes.")
    audio[: len(command)] += command
    events = hear(kit, audio)
    assert events.calls == FIVE_MINUTES
    assert events.one("call")["t"] < len(command) / RATE + 2  # by the audio's clock


@pytest.mark.parametrize(("answer", "calls"), [("Yes.", 1), ("No.", 0), (1, 0)])
def test_a_spoken_confirmation(kit, answer, calls):
    events = replay(kit, "Turn on the heater.", 3.5, answer, button=True)
    assert events.of("confirm") and len(events.calls) == calls and len(events.of("wake")) == 1


def test_free_text_reaches_its_handler_unrepeated(kit):
    events = hear(kit, "Add marmalade to the shopping list.")
    assert str(events.calls).lower() == str(
        [("list.add", {"item": "marmalade", "name": "shopping"})]
    )


def test_another_city_is_not_passed_off_as_here(kit):
    assert hear(kit, "What time is it in Tokyo?").calls == [("clock.time", {"place": "Tokyo"})]


@pytest.mark.parametrize(
    ("heard", "adds"),
    [
        ("get me an ice smoker", False),
        ("Please get me an iced mocha, thanks.", False),
        ("don't get me an iced mocha", True),
        ("should I get me an iced mocha", True),
        ("get me an iced mocha later", True),
        ("get me an enormous iced mocha", True),
    ],
)
def test_mishearing_is_told_from_extra_words(heard, adds):
    assert adds_meaning(heard, "get me an iced mocha") is adds


def test_another_number_is_noticed():
    assert changes_number("a 20-ounce tea", "a twelve ounce tea")
    assert not changes_number("volume 2 12", "volume to twelve")
