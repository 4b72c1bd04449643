"""Talking over the device, in a simulated room that returns its own voice to it."""

import numpy as np
import pytest
import soxr

from agent.audio import FRAME, OUTPUT_RATE
from agent.audio.reference import Reference
from agent.replay import Replay
from benchmarks.room import Acoustics, Room
from tests.support import Events, speech

LONG = (
    "The sky looks blue because the air scatters short waves of light far more than long ones, "
    "and so blue light reaches your eyes from every part of the sky at once."
)


@pytest.fixture
def converse(kit, monkeypatch):
    """Asks a question that gets `reply`, and says each of `over` so long after that begins.

    The second voice is a deeper one.
    """

    def converse(reply=LONG, over=(), acoustics=Acoustics(), seconds=17):  # noqa: B008
        answer = lambda messages, take, schema=None: take(reply)  # noqa: E731
        monkeypatch.setattr(kit.engines.language_model, "answer", answer)
        room, events, waiting = Room(acoustics, seconds), Events(), list(over)
        room.add(speech("Why is the sky blue?"), 0.3)
        events.stopped = None

        def show(event):
            events.append(event)
            if event["event"] == "say" and waiting:
                events.began = event["t"] + waiting[0][0]
                for after, text in waiting:
                    room.add(soxr.resample(speech(text), 5, 6), event["t"] + after)
                waiting.clear()

        Replay(kit, show, button=True, speaker=room.speaker).play("room", room.frames())
        return events

    return converse


@pytest.mark.parametrize(
    "acoustics",
    [Acoustics(), Acoustics(gain=3, delay=0.05), Acoustics(gain=-5, delay=0.3, decay=0.7)],
)
def test_its_own_voice_neither_wakes_nor_stops_it(converse, acoustics):
    reply = "Jarvis is my name. Say Jarvis, set a timer for five minutes. Just call me Jarvis."
    events = converse(reply, acoustics=acoustics, seconds=13)
    assert events.outcomes == ["answered"] and len(events.of("wake")) == 1


def test_a_second_voice_stops_it_with_the_first_word_intact(converse):
    events = converse(over=[(2.5, "What time is it?")], seconds=9)
    assert events.outcomes == ["cancelled", "handled"] and events.calls == [("clock.time", {})]
    assert events.began < events.one("barge_in")["t"] < events.began + 0.7  # before it has ended


@pytest.mark.parametrize("reply", [LONG, f"Jarvis says this. {LONG}"])
def test_the_wake_phrase_over_a_reply_may_act(converse, reply):
    events = converse(reply, over=[(3, "Jarvis, set a timer for five minutes.")], seconds=10)
    assert events.calls == [("timer.set", {"duration": 300})]


def test_a_radio_stops_the_reply_and_changes_nothing(converse):
    events = converse(over=[(2.5, "Set a timer for five minutes.")], seconds=10)
    assert events.outcomes == ["cancelled", "unaddressed"] and events.calls == []


def test_a_radio_gets_one_hearing_and_starts_no_chain(converse):
    events = converse(over=[(2.5, "Why is grass green?"), (7, "Why is snow white?")], seconds=14)
    assert events.outcomes == ["cancelled", "cancelled"] and len(events.of("transcript")) == 2


def test_it_learns_that_a_room_is_too_poor(converse):
    """The echo comes later than any that it looks for."""
    again = [(14, "Jarvis, why is the sky blue?")]
    events = converse(over=again, acoustics=Acoustics(delay=1.4), seconds=30)
    assert events.outcomes[-1] == "answered" and events.calls == []
    assert len(events.of("barge_in")) <= 1


def test_the_reference_keeps_in_step_after_the_microphone_was_off():
    reference = Reference(lambda: 0)
    assert reference.next_frame() is None
    frame = np.full(round(FRAME * OUTPUT_RATE / 16_000), 1000, np.int16)
    for _ in range(500):
        reference.add(frame)
    for _ in range(40):
        reference.add(frame)
        reference.next_frame()
    assert sum(reference.next_frame() is not None for _ in range(100)) <= 4


def test_a_tone_after_a_reply_that_was_cut_is_not_taken_for_sound_to_cancel():
    reference = Reference(lambda: 0)
    reference.add(np.full(700, 9000, np.int16))
    assert reference.next_frame() is not None
    reference.add(np.zeros(2000, np.int16))
    assert reference.next_frame() is None


def test_a_prompt_answer_to_its_first_short_question_is_heard(kit):
    room, events = Room(Acoustics(), 9), Events()
    room.add(speech("Remind me to water the plants."), 0.3)

    def show(event):
        events.append(event)
        if event.get("outcome") == "asked":
            room.add(speech("In ten minutes."), event["t"] + 0.3)

    Replay(kit, show, button=True, speaker=room.speaker).play("room", room.frames())
    assert events.of("say")[0]["text"] == "When?" and events.one("call")["args"]["duration"] == 600
