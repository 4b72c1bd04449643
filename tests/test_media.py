"""Music from a folder, under the real runtime."""

import numpy as np
import pytest
import soundfile

from agent.audio import OUTPUT_RATE
from tests.support import replay, run

SONGS = {"Miles Davis/01 So What.mp3": 300, "Miles Davis/03 Blue.flac": 400, "Bach/Air.ogg": 200}


@pytest.fixture
def listen(kit, home, monkeypatch):
    """The events, and how strong a pitch is in what was played at a moment."""
    monkeypatch.setattr(kit, "home", home)
    for name, hertz in SONGS.items():
        (path := home / "music" / name).parent.mkdir(parents=True, exist_ok=True)
        wave = 0.3 * np.sin(2 * np.pi * hertz * np.arange(30 * 44_100) / 44_100)
        soundfile.write(path, np.c_[wave, wave], 44_100)
    (home / "music/Miles Davis/02 torn.mp3").write_text("not music")

    def listen(*parts):
        played = []
        events = replay(kit, *parts, button=True, speaker=played.append)
        sound = np.concatenate(played) / 32768

        def strength(hertz, t):
            piece = sound[round(t * OUTPUT_RATE) :][: OUTPUT_RATE // 5]
            return 2 * np.abs(np.fft.rfft(piece))[hertz // 5] / len(piece)

        return events, strength

    return listen


def test_it_plays_ducks_skips_and_stops(listen):
    events, strength = listen("Play Miles Davis.", 6, "Jarvis, next song.", 4, "Jarvis, stop.", 2)
    assert [name for name, _ in events.calls] == ["media.play", "media.next", "system.stop"]
    assert events.said == "Playing So What."
    _, skip, stop = (event["t"] for event in events.of("wake"))
    loud = strength(300, skip - 2)
    assert loud > 0.1 and strength(300, skip + 0.3) < loud / 5
    assert strength(400, stop - 2) > 0.1 and strength(400, events.of("call")[-1]["t"] + 0.5) == 0


def test_what_is_not_there_is_not_approximated(listen):
    events, _ = listen("Play the Rolling Stones.")
    assert events.said == "I found no such music." and events.calls == []
    assert "running" in run("ask", "--json", "play Bach").events.said
