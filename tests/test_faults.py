"""What goes wrong in a month: each gives a clear error, and a device that recovers."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from agent import paths
from agent.assembly import Kit
from agent.audio import devices
from agent.engines import isolated
from agent.errors import DeskvoiceError
from agent.models.library import Library
from agent.service.mender import Mender
from tests.supervisor import Supervised
from tests.support import DESKVOICE, WIRED, assert_refused, need, run, until

# A plug-in that spoils the voice, once.
SABOTAGE = """
import ctypes, pathlib, time
from agent.engines.local.piper import Piper
from agent.runtime.workers import Crew
from agent.service import life

def synthesize(self, text, real=Piper.synthesize):
    if "timer" in text and not (done := pathlib.Path(__file__).with_suffix(".done")).exists():
        done.touch()
        {}
    return real(self, text)

Piper.synthesize, Crew.hire.__defaults__, life._LOOK_EVERY, life._FROZEN = synthesize, (4,), 0.5, 6
"""


class EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(404)


@pytest.fixture
def plain_run(sound, stack, tmp_path):
    """`deskvoice run` with no systemd. Returns it, and a way to read its log."""

    def start():
        log = tmp_path / "log"
        with log.open("w") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            process = stack.enter_context(subprocess.Popen([*DESKVOICE, "run"], **streams))
        stack.callback(process.kill)
        return process, log.read_text

    return start


@pytest.fixture
def own_models(tmp_path, monkeypatch, stack):
    """Links to the real ones, and a hub with none. Returns a way to damage one in place."""
    real, folder = paths.models(), tmp_path / "models"
    folder.mkdir()
    for model in real.glob("[!.]*"):
        shutil.copytree(model, folder / model.name, copy_function=os.symlink)
    monkeypatch.setenv("DESKVOICE_MODELS", str(folder))
    hub = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), EmptyHub))
    threading.Thread(target=hub.serve_forever).start()
    stack.callback(hub.shutdown)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")

    def damage(name, file, at, *, unnoticed):
        path = Library(folder).folder(name) / file
        content, facts = bytearray(path.read_bytes()), path.stat()
        content[at : at + 64] = b"\xff" * 64
        path.unlink()
        path.write_bytes(content)
        if unnoticed:  # as when the card decays
            os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))

    damage.real = real
    return damage


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        ("ctypes.string_at(0)", "ended by SIGSEGV"),
        ("time.sleep(999)", "hung in speak"),
        ("ctypes.PyDLL(None).sleep(999)", "ended by SIGALRM"),  # which holds up every thread
    ],
)
def test_an_engine_that_crashes_or_hangs_costs_no_timer(home, plain_run, fault, logged):
    (home / "plugins").mkdir()
    (home / "plugins/sabotage.py").write_text(SABOTAGE.format(fault))
    process, log = plain_run()
    until(lambda: "ready" in log())
    run("ask", "two second timer")
    until(lambda: logged in log() and log().count("ready\n") == 2)
    until(lambda: "timer is done" in run("log").stdout)
    process.terminate()
    assert process.wait() == 0 and "Traceback" not in log()


def test_killing_run_leaves_nothing_behind(plain_run):
    process, log = plain_run()
    until(lambda: "ready" in log())
    process.kill()
    until(lambda: "not running" in run("status").stderr)


def test_a_language_model_that_hangs_is_replaced(kit, desk, monkeypatch):
    model = kit.engines.language_model
    assert "Paris" in desk.ask("What is the capital of France?").said
    model.process.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(isolated, "_SILENCE", 0.5)
        events = desk.ask("What is the capital of Spain?")
    assert "will be restarted" in events.one("error")["message"] and "Sorry" in events.said
    assert "Rome" in desk.ask("What is the capital of Italy?").said


@pytest.mark.parametrize("unnoticed", [False, True])
def test_with_a_damaged_model_and_no_network_alarms_still_ring(own_models, sound, stack, unnoticed):
    own_models("whisper-tiny.en", "encoder.onnx", 0, unnoticed=unnoticed)
    service = Supervised(stack)
    assert "whisper-tiny.en is damaged" in service.expect("READY=1")
    service.expect("cannot download whisper-tiny.en, which is damaged")
    run("ask", "one second timer")
    service.expect("STATUS=speaking")
    assert run("models", "import", own_models.real).returncode == 0
    run("reload")
    assert "damaged" not in service.expect("READY=1")
    assert "Whisper" in run("status").stdout


def test_damage_that_still_loads_is_found_in_the_background(home, own_models, monkeypatch):
    def download(model, damaged, draft, work):
        shutil.copytree(Library(own_models.real).folder(model.name), draft, dirs_exist_ok=True)
        (draft / "manifest.json").unlink()

    own_models("piper-ljspeech", "encoder.onnx", 30_000_000, unnoticed=True)
    monkeypatch.setattr("agent.models.library._download", download)
    restart = threading.Event()
    with closing(Kit(home)) as kit:
        assert kit.library.has("piper-ljspeech")
        Mender(kit, restart.set).check()
        assert restart.wait(60) and kit.library.is_intact("piper-ljspeech")


def test_a_disk_that_fills_and_is_cleared(home, sound, tmp_path):
    need("bwrap")
    script = f"""
        deskvoice() {{ {sys.executable} -m agent "$@"; }}
        {sys.executable} -m agent run >/dev/null 2>&1 &
        until deskvoice status 2>&1 | grep -q ^state; do sleep 0.1; done
        deskvoice ask "add figs to the shopping list"
        cat /dev/zero > {home}/filler
        deskvoice ask "add dates to the shopping list"
        deskvoice backup {home}/b.zip
        deskvoice reload
        deskvoice ask "read my shopping list"
        rm {home}/filler
        deskvoice ask "add plums to the shopping list"
        deskvoice ask "read my shopping list"
        ls -A {home}
        kill $!; wait
    """
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", home]
    done = subprocess.run([*small, "sh", "-c", script], capture_output=True, text=True, timeout=120)
    said = [
        line.partition(" say ")[2].strip() for line in done.stdout.splitlines() if " say " in line
    ]
    assert said[1] == "Sorry, that was not saved. My disk is full."
    assert "figs" in said[2] and "figs and plums" in said[4] and "b.zip" not in done.stdout
    assert "No space left" in done.stderr and "Traceback" not in done.stderr


def test_a_speaker_that_vanishes_is_reported_and_taken_up_again(start, sound):
    sound.plug_in()
    appliance = start('audio.speaker = "Desk_Speaker"')
    troubles = lambda: appliance.status()["troubles"]  # noqa: E731
    sound.unplug_speaker()
    run("ask", "one second timer")
    until(lambda: "speaker" in troubles())
    sound.plug_in_speaker()
    until(lambda: "speaker" not in troubles())
    with sound.listening() as played:
        rings = len(appliance.events.of("say"))
        until(lambda: len(appliance.events.of("say")) > rings)
    assert abs(played[0]).max() > 1000


def test_the_service_outwaits_a_command_but_not_another_service(plain_run):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*DESKVOICE, "ask", "--json"], **pipes) as ask:
        print("stop", file=ask.stdin, flush=True)
        ask.stdout.readline()
        _, log = plain_run()
        until(lambda: "waiting for another command" in log())
        ask.communicate()
    until(lambda: "ready" in log())
    assert_refused(run("run"), "already")


def test_a_command_during_a_restart_waits_for_it(sound, stack):
    Supervised(stack).expect("READY=1")
    for _ in range(2):
        run("reload")
        assert "Whisper" in run("status").stdout


def test_a_damaged_index_is_made_afresh(home, open_desk):
    (home / "documents").mkdir()
    (home / "documents/kettle.txt").write_text("Descale the kettle with vinegar every month.")
    question = "How do I descale the kettle?"
    assert open_desk("").world.documents.search(question)
    open_desk.stop()
    sound = (index := home / "documents.db").read_bytes()
    for page in range(0, len(sound), 4096):
        index.write_bytes(sound[:page] + b"\xff" * 4096 + sound[page + 4096 :])
        assert open_desk("").world.documents.search(question), page
        open_desk.stop()


def test_a_pdf_that_crashes_its_reader_does_so_once(home):
    (home / "documents").mkdir()
    (home / "documents/bad.pdf").write_bytes(b"%PDF")
    (home / "plugins").mkdir()
    crash = "import ctypes, pypdfium2; pypdfium2.PdfDocument = lambda _: ctypes.string_at(0)"
    (home / "plugins/sabotage.py").write_text(crash)
    assert run("documents").returncode == -signal.SIGSEGV
    assert "bad.pdf: reading it failed" in run("documents").stderr


@pytest.mark.parametrize("name", ["JACK Audio Connection Kit", "Plugin for channel upmix (4,6,8)"])
def test_alsas_plug_ins_are_not_tried_as_devices(monkeypatch, name):
    monkeypatch.setattr(devices, "_list", lambda _: [name])
    with pytest.raises(DeskvoiceError, match="no microphone found"):
        devices.open_microphone("")


@pytest.mark.parametrize("open_device", [devices.open_microphone, devices.open_speaker])
def test_waiting_for_a_device_leaks_no_files(monkeypatch, tmp_path, open_device):
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/none")
    opener, counts = devices.Opener(open_device, "absent"), []
    for _ in range(10):
        with pytest.raises(DeskvoiceError, match="named 'absent' found"):
            opener()
        counts.append(len(list(Path("/dev/fd").iterdir())))
    assert counts[-1] <= counts[0]


def test_a_restart_lets_go_of_the_old_engines(home, sound, stack):
    (home / "config.toml").write_text(WIRED)
    service, held = Supervised(stack), []
    for _ in range(3):
        service.expect("READY=1")
        held.append(Path(f"/proc/{service.process.pid}/maps").read_text().count("embeddings.npy"))
        run("reload")
    assert held == [2, 2, 2]
