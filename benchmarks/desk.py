"""Every family of commands by voice, `ask` and the console, on a bare device and on a full one."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlencode, urlsplit

import numpy as np
import soundfile

from agent.assembly import Kit
from agent.audio import FRAME_SECONDS, RATE
from agent.audio.files import in_frames
from agent.clock import RealClock
from agent.replay import Replay
from agent.runtime import events as on
from agent.runtime.keyboard import Keyboard
from agent.service.client import Client, request
from benchmarks import material
from benchmarks.harness import mock_hardware, new_home
from tests.support import DESKVOICE
from tests.workshop import Workshop

REQUESTS = (
    *("set a timer for nine hours", "timer status", "cancel the nine hour timer"),
    *("wake me at seven on weekdays", "list my alarms", "remind me to read tomorrow at two"),
    *("what time is it in Madrid", "how many days until Easter", "what is 17 times 23"),
    *("convert 5 miles to kilometers", "put figs on the shopping list", "read my shopping list"),
    *("take figs off the shopping list", "remember that the drill is in the garage"),
    *("where is the drill", "forget that", "louder", "undo", "system status"),
    *("turn on the desk lamp", "play music", "stop the music"),
    *("what do my documents say about honey", "list my goals", "read the build terminal"),
    *("could I get a countdown of four minutes going", "what do you keep missing"),
    *("in the blog repo, fix the title", "no", "list the jobs"),
)
PAGES = "/", "/timers", "/lists", "/memories", "/jobs", "/goals", "/terminals"
COMMANDS = (
    *("--help", "ask what time is it", "ask timer status", "ask add figs to the shopping list"),
    *("ask convert 5 miles to kilometers", "ask what time is it in Madrid", "log", "stats"),
    *("documents", "handlers", "context check", "models list", "mute", "unmute", "devices"),
    *("backup {}", "restore {}"),
)


def breadth(_):
    rows = []
    for name, count in (("bare", 1), ("full", 1000)):
        with mock_hardware(), _home(count) as home:
            times = {"Cold commands": _commands(home), **_by_service(home), "Spoken": _spoken(home)}
        rows += [[f"{way}, {name} device", _summary(each), ""] for way, each in times.items()]
        cold = times["Cold commands"]
        cell = f"{cold['`--help`']:.0f} ms; {cold['`ask what time is it`']:.0f} ms"
        rows.append([f"`--help`; a typed command from a cold process, {name} device", cell, ""])
    return {"rows": rows}


@contextmanager
def _home(count):
    """So many timers, items, memories, documents and tracks, and ten times as many turns."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ExitStack() as stack:
        tmux = ["tmux", "-f", "/dev/null", "-S", f"{folder}/tmux"]
        subprocess.run([*tmux, "new-session", "-ds", "work", "sh"], check=True)
        stack.callback(subprocess.run, [*tmux, "kill-server"])
        terminal = f'terminals.build = {{ session = "work", socket = "{folder}/tmux" }}'
        home = new_home(count, Workshop(Path(folder, "work")).settings() + terminal)
        (home / "music").mkdir()
        soundfile.write(first := home / "music/0.flac", np.zeros(60 * RATE), RATE)
        with closing(Kit(home)) as kit, kit.start(RealClock(), None, scratch=False) as device:
            world, keyboard = device.world, Keyboard(device.runtime)
            for index in range(count):
                (home / f"music/track {index}.flac").hardlink_to(first)
                world.alerts.count_down("timer", f"pot {index}", 10_000 + index)
                world.memories.add(f"box {index} holds the things from room {index % 17}")
                list(keyboard.ask(f"add part {index} to the shopping list", "", True, False))
            device.runtime.settle()
            for _ in range(9):
                copy = "SELECT NULL, time, NULL, facts, words FROM turns LIMIT ?"
                world.store.run(f"INSERT INTO turns {copy}", count)
            world.documents.refresh().join()
        stack.enter_context(patch.dict(os.environ, DESKVOICE_HOME=str(home)))
        yield home


def _commands(home):
    """With no service. The middle one of three runs."""

    def run(command, number):
        words = command.format(home / f"{number}.zip").split()
        subprocess.run([*DESKVOICE, *words], capture_output=True, check=True)

    return {
        f"`{command.removesuffix(' {}')}`": sorted(_time(run, command, n) for n in range(3))[1]
        for command in COMMANDS
    }


def _by_service(home):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*DESKVOICE, "run"], **quiet) as service, ExitStack() as stack:
        stack.callback(service.terminate)
        service.stdout.readline()
        time.sleep(5)  # for what it loads in the background
        client = stack.enter_context(closing(Client.connect(home)))
        url = urlsplit(request(home, "Pair", renew=False)["address"])
        headers = {
            "Cookie": f"deskvoice-{url.port}={url.query.removeprefix('token=')}",
            "Origin": f"http://{url.netloc}",
            "Content-Type": "application/x-www-form-urlencoded",
        }

        def ask(text):
            *_, done = client.ask(text, "", False, False)
            assert done["outcome"] != "error", text

        def fetch(path, text=None):
            with closing(HTTPConnection(url.hostname, url.port)) as connection:
                body = text and urlencode({"text": text})
                connection.request("POST" if text else "GET", path, body, headers)
                response = connection.getresponse()
                assert response.status == (303 if text else 200) and response.read()

        return {
            "Typed, first use": _each(ask),
            "Typed": _each(ask),
            "Typed in the console": _each(partial(fetch, "/ask")),
            "Console pages": {page: min(_time(fetch, page) for _ in range(2)) for page in PAGES},
        }


def _spoken(home):
    """From the end of speech to the first sound of the reply, in real time."""
    with closing(Kit(home)) as kit, kit.start(RealClock(), "", scratch=False) as device:
        kit.load()
        runtime, waits, marks = device.runtime, {}, {}
        runtime.start()
        device.world.documents.patience = 1
        runtime.settle()

        def frames(audio):
            for count, frame in enumerate(in_frames([np.pad(audio, (0, 5 * RATE))])):
                if count * FRAME_SECONDS >= material.speech_end(audio):
                    marks.setdefault("end", time.perf_counter())
                if "say" in marks or "done" in marks:
                    break
                yield frame
            for event in (on.Mute(True), on.Button(True), on.Button(False), on.Mute(False)):
                runtime.post(event)  # which cuts the reply short
            device.world.player.pause()

        def note(event):
            if event["event"] == "wake":
                marks.setdefault("turn", event["turn"])
            if event["turn"] == marks.get("turn"):  # and not word of the one that was cut short
                marks.setdefault(event["event"], time.perf_counter())

        for text in REQUESTS:
            marks.clear()
            audio = material.speak(text, 0)
            Replay(kit, note, button=True, realtime=True).feed(device, frames(audio))
            if "say" in marks:
                waits[f"“{text}”"] = (marks["say"] - marks["end"]) * 1000
        return waits


def _each(ask):
    return {f"“{text}”": _time(ask, text) for text in REQUESTS}


def _time(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def _summary(times):
    ranked = sorted(times, key=times.get)
    slowest = "; ".join(f"{times[each]:,.0f} ms, {each}" for each in ranked[:-3:-1])
    return f"median {times[ranked[len(ranked) // 2]]:.0f} ms; slowest {slowest}"
