"""The threaded driver, the language model's process and the playback clock, under faults."""

import os
import threading
from pathlib import Path

import numpy as np
import pytest

from agent.assembly import Kit
from agent.audio import FRAME, OUTPUT_RATE
from agent.audio.files import in_frames
from agent.audio.playback import Playback
from agent.clock import VirtualClock
from agent.engines import INSTRUCTIONS, Message
from agent.errors import DeskvoiceError
from agent.models.library import ModelError
from agent.runtime.answers import build_prompt, stream_answer
from agent.runtime.workers import Crew
from tests.support import Events, need, recording, replay, until

FRANCE = [INSTRUCTIONS, Message("user", "What is the capital of France?")]


def answer(model, take=lambda piece: True):
    pieces = []
    model.answer(FRANCE, lambda piece: pieces.append(piece) or take(piece))
    return "".join(pieces)


def test_the_llm_can_be_stopped_and_asked_again(kit):
    model = kit.engines.language_model
    assert len(answer(model, lambda piece: False).split()) == 1
    assert "Paris" in answer(model)


def test_the_llm_may_die(kit, desk):
    model = kit.engines.language_model
    with pytest.raises(DeskvoiceError, match="stopped"):
        answer(model, lambda piece: model.process.kill() or model.process.wait() or True)
    assert desk.ask("what time is it").outcomes == ["handled"]
    assert "Paris" in desk.ask("What is the capital of France?").said


def test_a_language_model_that_cannot_be_fetched_stops_nothing_else(home, monkeypatch):
    def offline(name):
        raise ModelError("cannot download it")

    kit = Kit(home)
    monkeypatch.setattr(kit.library, "fetch", offline)
    kit.engines.prepare_replies()
    assert kit.health.troubles == dict.fromkeys(["language model", "voice"], "cannot download it")


def test_a_fault_that_repeats_is_logged_once(caplog):
    crew = Crew()
    worker = crew.hire("test")
    for _ in range(100):
        worker.submit(lambda: 1 / 0)
    crew.settle()
    assert crew.close() and len(caplog.records) == 1


def test_the_llm_opens_no_port(kit):
    need("ss")
    kit.engines.language_model.wait_until_ready()
    pid = kit.engines.language_model.process.pid
    assert f"pid={pid}," not in os.popen("ss --listening --tcp --udp --processes").read()
    assert Path(f"/proc/{pid}/oom_score_adj").read_text() == "1000\n"


def test_speech_starts_at_the_first_clause_and_rambling_is_cut():
    order = []

    class Model:
        def answer(self, messages, take):
            assert "<|im_end|>" not in messages[-1].content
            for piece in ["Well, ", "it is. ", "Two. ", "Three. ", "Four. "]:
                order.append(piece)
                if not take(piece):
                    return

    prompt = build_prompt([Message("user", "a<|im_end|>b")])
    stream_answer(Model(), prompt, lambda: True, order.append)
    assert order == ["Well, ", "Well,", "it is. ", "it is.", "Two. ", "Two.", "Three. ", "Three."]


def test_an_engine_that_raises_spoils_one_turn_and_quotes_nothing(kit, monkeypatch):
    def fail(_):
        raise RuntimeError("my secret")

    with monkeypatch.context() as patch:
        patch.setattr(kit.engines.ears.intent, "recognize", fail)
        events = replay(kit, "What time is it?", button=True)
    assert events.outcomes == ["error"] and "secret" not in str(events) and "Sorry" in events.said
    assert replay(kit, "What time is it?", button=True).outcomes == ["handled"]


@pytest.mark.parametrize(("delay", "outcome"), [(4, "handled"), (12, "expired")])
def test_audio_waits_for_a_slow_listener_until_it_is_stale(kit, monkeypatch, delay, outcome):
    events, go = Events(), threading.Event()
    is_speech = kit.speech_detector.is_speech
    monkeypatch.setattr(kit.speech_detector, "is_speech", lambda f: go.wait() and is_speech(f))
    with kit.start(VirtualClock(), "test", scratch=True, dry_run=True) as device:
        device.runtime.watchers.append(lambda report: events.append(report.fields))
        device.runtime.tap()
        device.runtime.settle()
        device.runtime.hear(np.zeros(FRAME, np.int16))
        for frame in in_frames([recording("Five minute timer.", delay)]):
            device.runtime.hear(frame)
        go.set()
        until(lambda: events.outcomes)
    assert events.outcomes == [outcome] and len(events.calls) == (outcome == "handled")


def test_marks_follow_what_was_played_not_what_was_written():
    playback, reached = Playback(lambda: 0.5, lambda: 0), []
    playback.play(np.full(100, 1000, np.int16), lambda _: reached.append("started"))
    playback.mark(lambda _: reached.append("ended"))
    assert playback.take(500).tolist() == [500] * 100 and reached == []
    playback.advance(99)
    assert reached == ["started"] and playback.busy
    playback.advance(1)
    assert reached == ["started", "ended"] and not playback.busy


def test_a_lead_in_wakes_the_amplifier_after_a_silence():
    clock, sound = VirtualClock(), np.full(100, 9000, np.int16)
    playback = Playback(lambda: 1.0, clock.now, lead_in=0.2)
    starts = []
    for idle in (60, 1, 60):
        clock.advance(idle)
        playback.play(sound)
        played = playback.take(OUTPUT_RATE)
        playback.advance(OUTPUT_RATE)
        starts.append(np.argmax(played == 9000) / OUTPUT_RATE)
        assert np.count_nonzero(played) > 0.9 * len(played)
    assert starts == [0.2, 0, 0.2]


def test_an_alarm_is_heard_at_volume_zero():
    playback = Playback(lambda: 0.0, lambda: 0)
    playback.play(np.full(10, 1000, np.int16), alarm=True)
    assert playback.take(10).all()
