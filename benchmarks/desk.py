"""Every family of commands and each page of the console, on an empty device and on a full one."""

import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from agent.assembly import Kit
from agent.clock import RealClock
from agent.console.server import Console
from agent.runtime.keyboard import Keyboard
from benchmarks.harness import scratch
from tests.workshop import Workshop

REQUESTS = (
    *("set a timer for nine hours", "timer status", "cancel the nine hour timer"),
    *("wake me at seven on weekdays", "list my alarms", "remind me to nap tomorrow at two"),
    *("what time is it in Quito", "how many days until Easter", "what is 17 times 23"),
    *("convert 5 miles to kilometers", "add figs to the shopping list", "read my shopping list"),
    *("take figs off the shopping list", "remember that the drill is in the loft"),
    *("where is the drill", "forget that", "louder", "undo", "system status"),
    *("could I get a countdown of four minutes going", "what do you keep missing"),
    *("in the blog repo, fix the title", "yes", "list the jobs"),
)
PAGES = "/", "/timers", "/lists", "/memories", "/jobs", "/goals"


def _fill(world, keyboard):
    for index in range(1000):
        world.alerts.count_down("timer", f"pot {index}", 10_000 + index)
        world.memories.add(f"box {index} holds the things from room {index % 17}")
        list(keyboard.ask(f"add part {index} to the shopping list", "", True, False))
    for _ in range(4):
        world.store.run("INSERT INTO turns SELECT NULL, time, NULL, facts, words FROM turns")


def _time(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def _summary(times):
    worst = max(times, key=times.get)
    median = sorted(times.values())[len(times) // 2]
    return f"median {median:.0f} ms; worst {times[worst]:.0f} ms, {worst}"


def breadth(_):
    home = Path(tempfile.mkdtemp(dir=scratch()))
    (home / "config.toml").write_text("console.port = 0\n" + Workshop(home / "work").settings())
    rows = []
    with (
        closing(Kit(home)) as kit,
        kit.start(RealClock(), None, scratch=False) as device,
        closing(Console(device, bool)) as console,
    ):
        keyboard, url = Keyboard(device.runtime), urlsplit(console.address())
        cookie = {"Cookie": f"deskvoice-{url.port}={url.query.removeprefix('token=')}"}

        def ask(text):
            list(keyboard.ask(text, "", False, False))

        def fetch(path):
            with closing(HTTPConnection(url.hostname, url.port)) as connection:
                connection.request("GET", path, headers=cookie)
                assert connection.getresponse().read().startswith(b"<!doctype html>\n<html lang")

        for name in ("first use", "again", "full"):
            if name == "full":
                _fill(device.world, keyboard)
                device.runtime.settle()
            times = {f"“{text}”": _time(ask, text) for text in REQUESTS}
            rows.append([f"Typed requests, {name}", _summary(times), ""])
            if name != "first use":
                pages = {page: min(_time(fetch, page) for _ in range(2)) for page in PAGES}
                rows.append([f"Console pages, {name}", _summary(pages), ""])
        rows.append(["From a yes to a job's number", f"{times['“yes”']:.0f} ms", ""])
    return {"rows": rows}
