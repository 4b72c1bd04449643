"""The owner's own commands, and edits that go wrong."""

import re
import threading
from contextlib import closing

import pytest

from agent import paths, plugins
from agent.assembly import Kit
from agent.clock import VirtualClock
from tests.supervisor import Supervised
from tests.support import NOON, Desk, assert_refused, replay, run, until

PLUGIN = """
import sys, time
from typing import Annotated
from agent.orchestrator.handler import Effect, Slot, handler

@handler("odd.job", Effect.READ, patterns=["odd job"])
def job(world):
    {}
"""


@pytest.fixture
def example(home):
    """The one in the manual."""
    page = (paths.SHIPPED / "docs/plugins.md").read_text()
    (folder := home / "plugins").mkdir()
    for language, name in (("python", "dice.py"), ("yaml", "dice.yml")):
        (folder / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1])
    return folder


def test_the_manuals_example_works_by_voice_and_by_typing(home, example):
    done = run("context", "check")
    assert done.returncode == 0 and done.stderr == "" and "dice.roll" in run("handlers").stdout
    events = run("ask", "--json", "roll three dice").events
    assert (
        events.calls == [("dice.roll", {"count": 3})] and len(re.findall(r"\d", events.said)) == 3
    )
    with closing(Kit(home)) as kit:
        heard = replay(kit, "Roll two dice.", button=True, dry_run=True)
    assert (
        heard.calls == [("dice.roll", {"count": 2})] and heard.one("intent")["route"] == "grammar"
    )


@pytest.mark.parametrize(
    "body", ["1 / 0", "sys.exit(3)", "while True: pass", "time.sleep(2)", "return 7"]
)
def test_a_plugin_that_fails_or_hangs_spoils_one_turn(home, example, monkeypatch, body):
    monkeypatch.setattr(plugins, "TO_RUN", 0.2)
    (example / "odd.py").write_text(PLUGIN.format(body))
    with Kit(home).start(VirtualClock(NOON), None, scratch=True) as device:
        threads = threading.active_count()
        outcomes = Desk(device).ask("odd job", "roll a die", "five minute timer").outcomes
        until(lambda: threading.active_count() <= threads)
    assert outcomes == ["error", "handled", "handled"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def (", "odd.py:1: SyntaxError"),
        ("\nimport nothing_of_the_kind", "odd.py:2: ModuleNotFoundError"),
        ("raise SystemExit", "tried to exit"),
        ("while True: pass", "stopped after"),
        (PLUGIN.format("pass").replace("odd job", "odd [job"), "unmatched '['"),
        (PLUGIN.format("pass").replace("odd.job", "timer.set"), "already a handler"),
        (PLUGIN.format("pass").replace("(world)", "(world, x)"), "needs a type"),
    ],
)
def test_a_plugin_that_cannot_be_loaded_is_left_out(home, example, monkeypatch, source, cause):
    monkeypatch.setattr(plugins, "TO_IMPORT", 0.5)
    (example / "odd.py").write_text(source)
    kit = Kit(home)
    assert list(kit.health.troubles) == ["odd.py"] and cause in kit.health.troubles["odd.py"]
    with kit.start(VirtualClock(NOON), None, scratch=True) as device:
        assert Desk(device).ask("roll a die", "five minute timer").outcomes == ["handled"] * 2


def test_a_broken_reader_cannot_stop_the_loop(home, example):
    reader = "(world, x: Annotated[str, Slot(read=lambda words, world: 1 / 0)])"
    source = PLUGIN.format("pass").replace("(world)", reader).replace("odd job", "odd $text:x")
    (example / "odd.py").write_text(source)
    assert run("ask", "--json", input="odd one\nstop").events.outcomes == ["declined", "handled"]


def test_check_warns_of_stolen_phrases(example):
    (example / "odd.py").write_text(PLUGIN.format("pass").replace('"odd job"', '"play jazz"'))
    (example / "more.yml").write_text('context: {expressions: {diceRoll: ["keep it down"]}}')
    done = run("context", "check")
    assert done.returncode == 0
    assert "'play jazz' is also a way to say mediaPlay" in done.stderr
    assert "diceRoll takes 'keep it down' from volumeDown" in done.stderr
    (example / "more.yml").write_text('context: {expressions: {diceRoll: ["what time is it"]}}')
    assert "also matches clockTime" in run("context", "check", example / "more.yml").stderr


def test_a_bad_edit_leaves_the_last_good_configuration_running(home, example, sound, stack):
    (home / "config.toml").write_text('timezone = "Asia/Tokyo"')
    service = Supervised(stack)
    service.expect("READY=1")
    alarm = run("ask", "--json", "set an alarm for 7 am every day", "").events
    time = run("ask", "--json", "what's the date").events.said
    (home / "config.toml").write_text("timezone = Asia/Tokyo")
    (example / "dice.py").write_text("oops")
    (example / "dice.yml").write_text("context: [")
    assert_refused(run("reload"), "config.toml")
    for restart in (False, True):
        if restart:
            service.stop()
            (service := Supervised(stack)).expect("READY=1")
        events = run("ask", "--json", input="roll a die\nlist my alarms\nwhat's the date").events
        assert events.outcomes == ["handled"] * 3 and alarm.calls and events.said.endswith(time)
    assert run("status").stdout.count("last good copy") == 3
    # Well formed, but it cannot start with it.
    service.stop()
    (home / "config.toml").write_text('engines.wake = "picovoice"')
    service = Supervised(stack)
    assert "no Picovoice key" in service.expect("READY=1")
    (home / "config.toml").write_text("")
    for file in example.iterdir():
        file.unlink()
    assert run("reload").returncode == 0
    assert "last good" not in service.expect("READY=1")
    assert run("ask", "--json", "--dry-run", "roll a die").events.calls == []
