"""Real native engines behind the adapters: Porcupine 1.9 always, and today's five given a key."""

import os
import platform
import sys
from contextlib import closing

import pytest

from agent import access_key
from agent.assembly import Kit
from agent.cli import main
from benchmarks import peers
from tests.conftest import REAL_KEY
from tests.support import replay, unavailable


def test_porcupine_1_9_wakes_the_runtime(home, monkeypatch):
    if platform.machine() != "x86_64" or not peers.FOLDER.exists():
        unavailable("needs an x86 machine, and the peers that `make test` installs")
    monkeypatch.setitem(sys.modules, "pvporcupine", peers.porcupine_shim())
    (home / "picovoice.key").write_text("dropped by the shim, and sent nowhere")
    local = "".join(f'{stage} = "local"\n' for stage in ("intent", "transcript", "llm", "speech"))
    (home / "config.toml").write_text(f'[wake]\nphrase = "computer"\n[engines]\n{local}')
    with closing(Kit(home)) as kit:
        events = replay(kit, 0.5, "Computer, twenty five minute timer.", dry_run=True)
        assert kit.engines.in_use["wake"] == "Porcupine"
        assert events.calls == [("timer.set", {"duration": 1500})]
        assert replay(kit, 0.5, "Twenty five minute timer.", dry_run=True) == []


@pytest.fixture
def licensed(home, monkeypatch):
    if not REAL_KEY:
        pytest.skip(f"needs {access_key.VARIABLE}")
    (home / "picovoice.key").write_text(REAL_KEY)
    if model := os.environ.get("PICOLLM_MODEL"):
        (home / "model.pllm").symlink_to(model)
    assert main(["context", "build"]) == 0
    with closing(Kit(home)) as kit:
        yield kit
        assert kit.health.troubles == {}


def test_licensed_engines_take_a_command_and_reject_its_negation(licensed):
    events = replay(licensed, 0.5, "Jarvis, set a timer for five minutes.")
    assert events.calls == [("timer.set", {"duration": 300})] and events.said
    assert events.one("intent")["route"] == "grammar"
    assert replay(licensed, "Don't set a timer for five minutes.", button=True).calls == []
    assert set(licensed.engines.in_use.values()) == {"Porcupine", "Rhino", "Cheetah", "Orca"}


def test_licensed_engines_answer_a_question(licensed):
    if "PICOLLM_MODEL" not in os.environ:
        pytest.skip("needs PICOLLM_MODEL, the path of a .pllm file")
    assert "Paris" in replay(licensed, 0.5, "Jarvis, what is the capital of France?").said
    assert licensed.engines.in_use["llm"] == "picoLLM"
