"""`deskvoice run` as systemd and a terminal start it, and the commands that are its clients."""

import os
import pty
import signal
import socket
import stat
import subprocess
from contextlib import suppress

import numpy as np
import pytest

from tests.supervisor import Supervised
from tests.support import DESKVOICE, SETTINGS, assert_refused, run, until


def pitches(audio):
    spectrum = np.abs(np.fft.rfft(audio))
    return np.fft.rfftfreq(len(audio), 1 / 16000)[spectrum > spectrum.max() / 2]


def test_readiness_watchdog_and_a_clean_stop(home, sound, stack):
    service = Supervised(stack)
    assert "no microphone found" in service.expect("READY=1")
    service.expect("WATCHDOG=1")
    run("mute")
    service.expect("STATUS=muted")
    service.expect("WATCHDOG=1")
    assert stat.S_IMODE((home / "control.sock").stat().st_mode) == 0o660
    assert_refused(run("run"), "already")
    service.stop()
    assert service.process.returncode == 0 and not (home / "control.sock").exists()


def test_clients_share_its_state_and_the_journal_gets_no_words(home, sound, stack):
    (home / "config.toml").write_text(SETTINGS)
    service = Supervised(stack)
    service.expect("READY=1")
    lines = "turn on the desk lamp\nten minute timer called zebra\nWhat is the capital of France?\n"
    assert "Paris" in run("ask", "--json", input=lines).events.said
    assert run("ask", "--json", "is the desk lamp on").events.said == "The desk lamp is on."
    journal = service.stop()
    assert "timer.set" in journal
    assert not any(word in journal for word in ("zebra", "France", "Paris", "lamp"))


def test_an_acknowledged_timer_survives_a_kill(sound, stack):
    service = Supervised(stack)
    service.expect("READY=1")
    assert run("ask", "--json", "two second timer").events.one("result")["ok"]
    service.process.kill()
    service.process.wait()
    service = Supervised(stack)
    service.expect("STATUS=speaking")
    run("ask", "stop")
    until(lambda: "no timers" in run("ask", "timer status").stdout)


@pytest.mark.parametrize("settings", ["", "colour = 1"])
def test_success_and_failure_at_boot_sound_different(home, sound, stack, settings):
    sound.plug_in()
    (home / "config.toml").write_text(settings)
    with sound.listening() as played:
        service = Supervised(stack)
        if settings:
            assert "colour" in service.expect("STATUS=")
            assert service.process.wait() == 78
        else:
            service.expect("WATCHDOG=1")
            service.expect("WATCHDOG=1")
    assert played[0].any() and (pitches(played[0]).max() < 500) == bool(settings)


def test_setup_restarts_it_with_the_new_settings(sound, stack):
    service = Supervised(stack)
    service.expect("READY=1")
    said = set()
    for zone in ("Etc/GMT+12", "Etc/GMT-14"):
        assert "restarting" in run("setup", "--timezone", zone).stdout
        service.expect("READY=1")
        said.add(run("ask", "--json", "what's the date").events.said)
    assert len(said) == 2


def test_in_a_terminal_enter_is_the_button(sound, stack):
    sound.plug_in()
    ours, theirs = pty.openpty()
    process = stack.enter_context(
        subprocess.Popen([*DESKVOICE, "run"], stdin=theirs, stdout=theirs, stderr=theirs)
    )
    stack.callback(process.kill)
    os.set_blocking(ours, False)
    screen = bytearray()

    def shows(text):
        with suppress(BlockingIOError):
            screen.extend(os.read(ours, 4096))
        return text.encode() in screen

    until(lambda: shows("press Enter"))
    os.write(ours, b"\n")
    until(lambda: shows("listening"))
    sound.say(0.2, "What time is it?")
    until(lambda: shows("clock.time"))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130 and not shows("Traceback")


def test_a_long_home_path_and_a_bad_request(home, sound, stack, monkeypatch):
    deep = home / ("long" * 40)
    monkeypatch.setenv("DESKVOICE_HOME", str(deep))
    Supervised(stack).expect("READY=1")
    monkeypatch.chdir(deep)
    with socket.socket(socket.AF_UNIX) as client:
        client.connect("control.sock")
        client.sendall(b'{"type": "Ask"}\n')
        assert b"refused" in client.recv(4096)
    assert "Whisper" in run("status").stdout
