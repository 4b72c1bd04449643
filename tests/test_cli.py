"""The commands, each in a process of its own."""

import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pytest
import soundfile
import soxr

from agent import paths
from agent.audio import RATE
from tests.support import DESKVOICE, SETTINGS, assert_refused, need, recording, run, save

TEA = """\
context:
  expressions:
    brewTea:
      - "[make, brew] (me) $pv.SingleDigitInteger:cups cups of $tea:kind"
  slots:
    tea: ["Earl Grey", "oolong", "rooibos"]
"""


def test_every_usual_format_gives_the_same_intent(tmp_path):
    audio, files = recording(0.2, "Set a timer for five minutes.", 0.3) / 32768, []
    for name, rate, channels, subtype in [
        ("a.wav", 8000, 1, "PCM_U8"),
        ("b.WAV", 48000, 2, "PCM_24"),
        ("c.wav", 96000, 6, "FLOAT"),
        ("d é.flac", 44100, 2, "PCM_16"),
        ("e.ogg", 22050, 1, "VORBIS"),
        ("f.ogg", 48000, 2, "OPUS"),
        ("g.mp3", 44100, 2, "MPEG_LAYER_III"),
    ]:
        wave = np.tile(soxr.resample(audio, RATE, rate)[:, None], channels)
        soundfile.write(tmp_path / name, wave, rate, subtype)
        files.append(f"./{name}")
    done = run("replay", "--button", "--dry-run", "--json", *files, cwd=tmp_path)
    assert [(e["source"], e["slots"]) for e in done.events.of("intent")] == [
        (file, {"minutes": "5"}) for file in files
    ]
    assert all({"event", "turn", "source", "t"} <= event.keys() for event in done.events)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"hello" * 99, "not WAV")]
)
@pytest.mark.parametrize("name", ["bad.wav", "bad.mp3"])
def test_a_bad_recording_is_refused(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert_refused(run("replay", tmp_path / name), tmp_path / name, cause)


def test_out_never_overwrites_an_input(tmp_path):
    file = save(tmp_path / "a.wav", 1)
    assert_refused(run("replay", file, "--out", file), "overwrite")
    assert soundfile.info(file).frames == RATE


def test_another_context_and_wake_phrase(tmp_path):
    (tmp_path / "tea.yml").write_text(TEA)
    tea = save(tmp_path / "tea.wav", 0.3, "Hello kettle, brew me two cups of rooibos.")
    timer = save(tmp_path / "timer.wav", 0.3, "Hello kettle, set a timer for five minutes.")
    options = "--context", tmp_path / "tea.yml", "--wake", "hello kettle", "--json"
    events = run("replay", *options, tea, timer).events
    intent = events.one("intent")
    assert (intent["slots"], intent["handler"]) == ({"cups": "2", "kind": "rooibos"}, None)
    assert events.one("transcript")["source"] == str(timer) and events.calls == []


def test_it_works_with_the_network_cut_and_leaves_no_state(tmp_path, home):
    need("unshare")
    timer = save(tmp_path / "timer.wav", 0.3, "Jarvis, set a timer for five minutes.")
    question = save(tmp_path / "question.wav", 0.3, "Jarvis, what is the capital of France?")
    options = "--json", "--realtime", "--out", tmp_path / "out.wav"
    done = run("replay", *options, timer, question, prefix=["unshare", "--map-root-user", "--net"])
    assert done.events.outcomes == ["handled", "answered"] and "Paris" in done.events.said
    assert soundfile.read(tmp_path / "out.wav")[0].max() > 0.2
    assert list(home.iterdir()) == []


def test_no_library_keeps_telemetry(tmp_path):
    (user := tmp_path / "user").mkdir()
    own = {"HOME": user, "DESKVOICE_MODELS": paths.models(), "DESKVOICE_HOME": tmp_path / "home"}
    done = run(
        "replay", "--button", "--json", save(tmp_path / "a.wav", "What time is it?"), env=own
    )
    assert done.events.outcomes == ["handled"] and list(user.iterdir()) == []


def test_ask_takes_a_turn_per_line(home):
    (home / "config.toml").write_text(SETTINGS)
    lines = "\ufeffturn on the heater\r\nyes\r\n"
    events = run("ask", "--json", input=lines).events
    assert (events.one("confirm")["source"], events.one("call")["source"]) == ("line:1", "line:2")
    assert run("ask", "--json", "--each", "--dry-run", input=lines).events.calls == []


def test_what_ask_stores_is_there_next_time():
    assert "deskvoice run" in run("ask", "set a timer for an hour called bread").stderr
    assert "bread timer has" in run("ask", "timer", "status").stdout


def test_a_line_past_the_limit_spoils_only_itself():
    done = run("ask", "--json", input="a" * 1_000_000 + "\nwhat time is it\n")
    assert done.events.outcomes == ["error", "handled"] and done.returncode == 1
    assert "2000" in done.events.one("error")["message"]


def test_typed_text_stays_text():
    done = run("ask", "five minute timer called a[red]b\x1b[2Jc")
    assert "a[red]b" in done.stdout and "\x1b" not in done.stdout


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_no_error(options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*DESKVOICE, "ask", *options], **pipes) as process:
        process.stdout.close()
        assert process.communicate(b"stop\n" * 50, timeout=60)[1] == b""


def test_typed_commands_load_no_engine():
    done = run("ask", "what time is it", prefix=["env", "PYTHONPROFILEIMPORTTIME=1"])
    assert "agent.assembly" in done.stderr and "numpy" not in done.stderr


def test_the_demo_runs_from_a_built_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=paths.SHIPPED, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    assert (tmp_path / "site/agent/shipped/systemd/deskvoice.service").exists()
    # Without `site`, the dependencies are found but the checkout is not.
    search = f"PYTHONPATH={tmp_path / 'site'}:{sysconfig.get_path('purelib')}"
    command = ["env", search, sys.executable, "-S", "-P", "-m", "agent", "demo"]
    shown = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert shown.count("handled") == 3 and "answered by the LLM" in shown
