"""The appliance on pvrecorder and pvspeaker, a real sound server, and mock pins."""

import logging
import sys
from contextlib import closing

import numpy as np
import pytest

from agent.audio.microphone import Microphone
from agent.hardware import pins
from agent.health import Health
from agent.settings import load_settings
from tests.support import BUTTON, LED, MUTE, WIRED, recording, replay, run, until

FIVE_MINUTES = [("timer.set", {"duration": 300})]


def press(appliance):
    appliance.pin(BUTTON).drive_low()


def release(appliance):
    appliance.pin(BUTTON).drive_high()


@pytest.mark.parametrize(("rate", "channels"), [(48000, 2), (44100, 1)])
def test_a_spoken_turn_whatever_the_microphones_format(kit, sound, start, rate, channels):
    sound.plug_in(rate, channels)
    appliance = start()
    until(lambda: not appliance.device.playback.busy)
    with sound.listening() as played:
        sound.say(0.3, "Jarvis, set a timer for five minutes.", 0.2)
        until(lambda: appliance.events.outcomes)
    assert appliance.events.calls == FIVE_MINUTES
    start.stop()
    assert "5 minutes" in str(replay(kit, played[0], button=True, dry_run=True)).replace(
        "five", "5"
    )


def test_holding_the_button_outlasts_any_pause(sound, start):
    sound.plug_in()
    appliance = start()
    press(appliance)
    until(lambda: appliance.pin(LED).state == 1)
    sound.say("Set a timer for five minutes", 1.5, "and ten seconds.", 1)
    assert appliance.status()["state"] == "listening"
    release(appliance)
    until(lambda: appliance.events.outcomes)
    assert appliance.events.calls == [("timer.set", {"duration": 310})]
    until(lambda: appliance.pin(LED).state == 0)


def test_a_tap_stops_the_answer(sound, start):
    sound.plug_in()
    appliance = start()
    appliance.runtime.tap()
    sound.say(0.2, "Why is the sky blue?")
    until(lambda: appliance.events.said)
    press(appliance)
    release(appliance)
    until(lambda: appliance.events.outcomes and not appliance.device.playback.busy)
    with sound.listening() as played:
        sound.say(1)
    assert appliance.events.outcomes == ["cancelled"] and not played[0][8000:].any()


def test_capture_loses_nothing_while_the_processor_is_busy(home, sound, kit):
    sound.plug_in()
    frames = []
    with closing(Microphone(load_settings(home).audio, Health(), lambda: None)) as microphone:
        microphone.taps.append(frames.append)
        microphone.enable(True)
        microphone.tried.wait()
        ramp = np.arange(1, 30_001, dtype=np.int16)
        with sound.playing(np.pad(ramp, 8000)) as player:
            while player.poll() is None:
                list(kit.engines.voice.synthesize("Busy, busy, busy, all the day long.").pieces)
    heard = np.concatenate(frames)
    assert np.array_equal(heard[heard > 0], ramp)


def test_the_mute_switch_closes_the_device(sound, start):
    sound.plug_in()
    appliance = start()
    assert sound.capturing
    appliance.pin(MUTE).drive_low()
    until(lambda: not sound.capturing)
    assert "switch" in run("unmute").stdout and appliance.status()["state"] == "muted"
    assert run("ask", "--json", "what time is it").events.outcomes == ["handled"]
    appliance.pin(MUTE).drive_high()
    until(lambda: sound.capturing)


def test_muting_survives_a_restart(sound, start, monkeypatch):
    sound.plug_in()
    start()
    run("mute")
    start.stop()
    appliance = start()
    until(lambda: appliance.status()["state"] == "muted")
    assert not sound.capturing
    run("unmute")
    until(lambda: sound.capturing)
    # If the switch cannot be read after a restart, its last position holds.
    appliance.pin(MUTE).drive_low()
    start.stop()
    monkeypatch.setattr(pins, "_mock_factory", lambda: 1 / 0)
    assert start().status()["muted_by"] == ["switch"] and not sound.capturing


def test_muted_by_voice_it_is_unmuted_by_holding_the_button(sound, start):
    sound.plug_in()
    appliance = start()
    assert "hold the button" in run("ask", "--json", "mute").events.said
    until(lambda: not sound.capturing)
    press(appliance)
    until(lambda: sound.capturing)


def test_shutting_down_asks_the_system_and_only_after_a_yes(start, tmp_path, monkeypatch):
    monkeypatch.setenv("DESKVOICE_POWER_OFF", str(request := tmp_path / "poweroff"))
    start()
    assert run("ask", "--json", input="shut down\nno").events.calls == []
    run("ask", input="shut down\nyes")
    until(request.exists)


def test_a_gpio_fault_leaves_voice_working(sound, start, monkeypatch):
    monkeypatch.setattr(pins, "_mock_factory", lambda: 1 / 0)
    sound.plug_in()
    appliance = start()
    assert "GPIO 17" in appliance.status()["troubles"]["button"]
    sound.say(0.3, "Jarvis, set a timer for five minutes.", 0.2)
    assert until(lambda: appliance.events.calls) == FIVE_MINUTES


def test_lgpio_is_imported_where_it_can_write(tmp_path, monkeypatch):
    (tmp_path / "lgpio.py").write_text("open('.lgd-nfy0', 'w')\nraise ImportError('it wrote')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lgpio", raising=False)
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY")
    monkeypatch.chdir("/dev/fd")  # which not even root can write in
    with pytest.raises(pins.PinError, match="it wrote"):
        pins.PinBoard().open("Button", BUTTON)


@pytest.mark.parametrize("name", ["", "desk_mic"])
def test_a_microphone_may_come_and_go(sound, start, caplog, name):
    appliance = start(f'{WIRED}[audio]\nmicrophone = "{name}"')
    assert "Waiting" in appliance.status()["troubles"]["microphone"]
    run("ask", "one second timer")
    until(lambda: "announced" in appliance.events.outcomes)
    run("ask", "stop")
    assert len([r for r in caplog.records if r.levelno >= logging.WARNING]) == 1
    for _ in range(2):
        sound.plug_in()
        until(lambda: appliance.status()["microphone"] == "Desk_Microphone")
        sound.unplug()
        until(lambda: appliance.status()["microphone"] is None)
    sound.plug_in()
    until(lambda: appliance.status()["microphone"])
    sound.say(0.3, "Jarvis, set a timer for five minutes.", 0.2)
    until(lambda: appliance.events.calls[2:] == FIVE_MINUTES)


def test_a_deaf_microphone_is_reported_with_a_remedy(sound, start):
    sound.plug_in()
    appliance = start()
    assert "alsamixer" in until(lambda: appliance.status()["troubles"])["microphone"]
    assert run("status").returncode == 1
    sound.say(recording(0.5))
    until(lambda: not appliance.status()["troubles"])


def test_an_idle_device_writes_nothing(home, sound, start):
    sound.plug_in()
    appliance = start()
    before = {path: path.stat().st_mtime_ns for path in (home, *home.iterdir())}
    sound.say("It is a quiet afternoon, and nobody wants anything.", 1)
    assert {path: path.stat().st_mtime_ns for path in (home, *home.iterdir())} == before
    assert appliance.events == []
