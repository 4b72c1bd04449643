"""`doctor`, `devices` and `setup`."""

import os
import pty
import subprocess
from types import SimpleNamespace

import pytest

from agent.doctor import board
from agent.settings import load_settings
from tests.supervisor import Supervised
from tests.support import DESKVOICE, assert_refused, recording, run, speech


def findings():
    done = run("doctor", "--json")
    assert all(each["remedy"] for each in done.events if each["verdict"] in ("warn", "fail"))
    assert done.returncode == any(each["verdict"] == "fail" for each in done.events)
    return {each["subject"]: each for each in done.events}


def test_devices_are_listed_by_name(sound):
    sound.plug_in()
    listed = run("devices").stdout
    assert "Microphones:\n  Desk_Microphone\nSpeakers:\n  Desk_Speaker" in listed


@pytest.mark.parametrize("service", [False, True])
def test_the_echo_path_is_found(home, sound, stack, service):
    (home / "config.toml").write_text(
        'wiring = "usb-speakerphone"\n[audio]\nmicrophone = ""\nspeaker = ""'
    )
    sound.plug_in(hears="speaker")
    if service:
        Supervised(stack).expect("READY=1")
    found = findings()
    assert "ms later" in found["echo path"]["detail"]
    assert {found[name]["verdict"] for name in ("speaker", "pins", "models", "key", "disk")} == {
        "ok"
    }


def test_a_live_microphone_and_a_speaker_that_it_cannot_hear(sound):
    sound.plug_in()
    with sound.playing(recording(5)):
        found = findings()
    assert (found["microphone"]["verdict"], found["echo path"]["verdict"]) == ("ok", "warn")


def test_each_failure_has_a_remedy(home, sound, tmp_path, monkeypatch):
    (home / "config.toml").write_text('[audio]\nspeaker = "gone"\n[pins]\nbutton = 17')
    (home / "state.db").write_text("not a database" * 99)
    monkeypatch.setenv("DESKVOICE_MODELS", str(tmp_path / "none"))
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY")
    sound.plug_in()
    found = findings()
    failed = {name for name, each in found.items() if each["verdict"] == "fail"}
    assert failed >= {"microphone", "speaker", "models"}
    assert found["state"]["verdict"] == "warn" and "backups/damaged-" in found["state"]["remedy"]
    assert "pins" in failed or os.path.exists("/dev/gpiochip0")  # noqa: PTH110


@pytest.mark.parametrize(
    ("flags", "verdicts"),
    [
        ("0x0", ["ok", "ok"]),
        ("0x50005", ["fail", "fail"]),
        ("0x10000", ["warn", "ok"]),
        ("0x80008", ["ok", "fail"]),
    ],
)
def test_power(home, monkeypatch, flags, verdicts):
    answers = {"get_throttled": f"throttled={flags}", "measure_temp": "temp=80.0'C"}
    monkeypatch.setattr(board, "_ask", lambda _, question: answers[question])
    (home / "config.toml").write_text('units = "us"')
    found = list(board.check_power(load_settings(home)))
    assert [each.verdict for each in found] == verdicts and "176 °F" in found[1].detail


def test_an_unset_clock_and_a_full_disk(home, monkeypatch):
    monkeypatch.setattr(board, "time", SimpleNamespace(time=lambda: 0))
    monkeypatch.setattr(board.shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    assert (
        board.check_clock(load_settings(home)).verdict == board.check_disk(home).verdict == "fail"
    )


def test_scripted_setup_keeps_comments_and_refuses_bad_values(home):
    (home / "config.toml").write_text("# mine\n[audio]\ntones = false  # hush\n")
    assert (
        run("setup", "--timezone", "Asia/Tokyo", "--speaker", 'a"b', "--gain", "6").returncode == 0
    )
    saved, settings = (home / "config.toml").read_text(), load_settings(home)
    assert (settings.timezone, settings.audio.speaker, settings.audio.gain) == (
        "Asia/Tokyo",
        'a"b',
        6,
    )
    assert "# mine" in saved and "# hush" in saved
    assert_refused(run("setup", "--units", "us", "--timezone", "Tokyo"), "Tokyo")
    assert (home / "config.toml").read_text() == saved


def test_guided_setup(home, sound):
    sound.plug_in()
    ours, theirs = pty.openpty()
    # Wiring, a wrong and a right zone, units, speaker, heard it, microphone, gain, wake phrase.
    os.write(ours, b"\nNowhere\nAsia/Tokyo\nus\n1\ny\n1\n\nhello desk\n")
    with sound.playing(recording(*[speech("I am sitting at my desk.") // 8] * 7)):
        subprocess.run([*DESKVOICE, "setup"], stdin=theirs, check=True, timeout=60)
    settings = load_settings(home)
    assert (settings.timezone, settings.units, settings.wake.phrase) == (
        "Asia/Tokyo",
        "us",
        "hello desk",
    )
    assert (settings.audio.microphone, settings.audio.speaker) == (
        "Desk_Microphone",
        "Desk_Speaker",
    )
    assert 9 < settings.audio.gain < 16
