"""The five adapters and their selection, against doubles of the licensed engines."""

import os
import pickle
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import create_autospec

import numpy as np
import picollm
import pvcheetah
import pvporcupine
import pvrhino
import pytest
import yaml

from agent import access_key
from agent.assembly import Kit
from agent.cli import main
from agent.clock import VirtualClock
from agent.engines import INSTRUCTIONS, Message
from agent.engines.failover import Failover
from agent.engines.picovoice.errors import PicovoiceError, Policy
from agent.engines.picovoice.llm import PicoLLM
from agent.errors import DeskvoiceError
from agent.grammar import load_context
from agent.grammar.merge import is_same, merge
from tests import sdk_doubles as doubles
from tests.sdk_doubles import KEY
from tests.support import assert_refused, recording, replay, run, until

TIMER = "timerSet", {"minutes": "5"}


@pytest.fixture
def sdk(monkeypatch, home):
    monkeypatch.setenv(access_key.VARIABLE, KEY)
    (home / "context.rhn").touch()
    (home / "model.pllm").touch()
    return SimpleNamespace(
        porcupine=doubles.Porcupine(monkeypatch),
        rhino=doubles.Rhino(
            monkeypatch, context_info=yaml.safe_dump(merge(Kit(home).registry.contexts))
        ),
        cheetah=doubles.Cheetah(monkeypatch),
        llm=doubles.PicoLLM(monkeypatch),
        orca=doubles.Orca(monkeypatch),
    )


@pytest.fixture
def licensed(sdk, home):
    built = Kit(home)
    yield built
    built.close()
    assert not any(double.alive for double in vars(sdk).values())


def test_a_command_through_porcupine_rhino_and_orca(sdk, licensed):
    sdk.porcupine.wake_at, sdk.rhino.inference = 25, TIMER
    sdk.cheetah.text = "Jervis, set a time her for five minutes."
    events = replay(licensed, 0.1, "Jarvis, set a timer for five minutes.")
    assert events.calls == [("timer.set", {"duration": 300})]
    assert events.one("intent")["route"] == "grammar"
    assert sdk.orca.said == ["Timer set,", "for 5 minutes."]
    assert "jarvis" in sdk.porcupine.created[0]["keyword_paths"][0]
    assert set(licensed.engines.in_use.values()) == {"Porcupine", "Rhino", "Cheetah", "Orca"}


def test_a_miss_falls_through_to_cheetah_and_picollm_on_the_same_audio(sdk, licensed):
    sdk.cheetah.text = "Why is the sky blue?"
    sdk.llm.pieces = ["It scatters", " light. 1 <", " 2.<|eo", "t_id|>", "junk"]
    events = replay(licensed, "Why is the sky blue?", button=True)
    assert events.one("transcript")["text"] == "Why is the sky blue?"
    assert events.said == "It scatters light. 1 2." and "Why is the sky blue?" in sdk.llm.prompt
    audio = recording("Why is the sky blue?")
    assert np.array_equal(max(sdk.cheetah.heard, key=len)[: len(audio)], audio)


def test_after_a_pause_both_hear_the_utterance_again_from_its_start(sdk, licensed):
    sdk.cheetah.text = "Set a timer for"
    parts = "Set a timer for", 0.5, "five minutes."
    replay(licensed, *parts, button=True, dry_run=True)
    audio = recording(*parts)
    assert np.array_equal(max(sdk.cheetah.heard, key=len)[: len(audio)], audio)


@pytest.mark.parametrize(
    "text", ["Don't set a timer for five minutes", "Set a timer for five minutes tomorrow"]
)
def test_a_hit_is_checked_against_the_transcript(sdk, licensed, text):
    sdk.rhino.inference, sdk.cheetah.text = TIMER, text
    events = replay(licensed, text, button=True, dry_run=True)
    assert events.calls == [] and events.one("transcript")["text"] == text


def test_orca_gets_only_what_it_can_say(sdk, licensed):
    sound = licensed.engines.voice.synthesize("Zoë\u2019s {x|Y} \u2014 50% 停\\ " + "very " * 12)
    assert sdk.orca.said[0].startswith("Zoe's x Y , 50 percent very") and len(sdk.orca.said) == 2
    assert sum(map(len, sound.pieces)) == 4410 and sound.seconds == 0.2
    assert licensed.engines.voice.synthesize("停").seconds == 0


def test_picollm_is_interrupted_and_keeps_within_its_window(sdk):
    sdk.llm.pieces, sdk.llm.context_length = ["a", "b", "c"], 200
    model, taken = PicoLLM(access_key.AccessKey(KEY, None), Path("m"), 1), []
    history = [Message("user", "old " * 100), Message("assistant", "older")]
    model.answer([INSTRUCTIONS, *history, Message("user", "new")], taken.append)
    assert taken == ["a"] and sdk.llm.interrupted and "old" not in sdk.llm.prompt
    with pytest.raises(PicovoiceError, match="too long"):
        model.answer([INSTRUCTIONS, history[0]], taken.append)


@pytest.mark.parametrize(
    "dialog", [picollm.GemmaChatDialog, picollm.Phi3Dialog, picollm.Phi2ChatDialog]
)
def test_every_template_gets_the_instructions(sdk, monkeypatch, dialog):
    monkeypatch.setattr(doubles.PicoLLM, "dialog", dialog)
    PicoLLM(access_key.AccessKey(KEY, None), Path("m"), 1).answer(
        [INSTRUCTIONS, Message("user", "hi")], bool
    )
    assert sdk.llm.prompt.count(INSTRUCTIONS.content) == 1


def test_a_stale_context_moves_that_stage_to_the_keyless_engine(sdk, licensed):
    sdk.rhino.context_info = sdk.rhino.context_info.replace("louder", "noisier")
    sdk.cheetah.text = "Louder."
    assert replay(licensed, "Louder.", button=True, dry_run=True).calls == [("volume.up", {})]
    assert licensed.engines.in_use["intent"] == "Whisper"
    assert "context build" in licensed.health.troubles["Rhino"]


def test_offline_at_start_it_says_why_without_the_key(sdk, licensed, caplog):
    sdk.porcupine.refusals = [pvporcupine.PorcupineActivationError(f"bad {KEY}", [KEY])]
    assert replay(licensed, 0.3, "Jarvis.", dry_run=True).of("wake")
    assert "online" in licensed.health.troubles["Porcupine"]
    assert KEY not in caplog.text + str(licensed.health.troubles)


def test_a_licence_failure_mid_turn_loses_nothing(sdk, licensed):
    licensed.load(dry_run=True)
    sdk.cheetah.fault = pvcheetah.CheetahActivationLimitError()
    events = replay(licensed, "What is the capital of France?", button=True, dry_run=True)
    assert events.one("transcript")["text"] == "What is the capital of France?"
    assert licensed.engines.in_use["transcript"] == "Whisper"


@pytest.mark.parametrize(
    ("error", "attempts"),
    [
        (pvrhino.RhinoActivationError, [0, 30, 90, 210, 450, 930, 1890]),
        (pvrhino.RhinoActivationThrottledError, [0, 900]),
        (pvrhino.RhinoRuntimeError, [0, 1, 3, 7]),
        (pvrhino.RhinoActivationLimitError, [0]),
        (pvrhino.RhinoActivationRefusedError, [0]),
        (pvrhino.RhinoInvalidArgumentError, [0]),
        (NotImplementedError, [0]),
    ],
)
def test_only_transient_failures_are_retried_and_with_back_off(error, attempts):
    clock, made = VirtualClock(), []

    def build():
        made.append(clock.now())
        raise error

    engine = Failover(
        build, lambda: SimpleNamespace(name=lambda: "keyless"), lambda _: None, clock.now
    )
    for _ in range(2000):
        clock.advance(1)
        assert engine.name() == "keyless"
        for thread in threading.enumerate():
            if thread.name == "licence":
                thread.join()
    assert made == attempts


def test_the_licensed_engine_returns_when_it_can():
    clock, troubles = VirtualClock(), []
    engines = iter([None, SimpleNamespace(name=lambda: "licensed")])

    def build():
        if engine := next(engines):
            return engine
        raise pickle.loads(pickle.dumps(PicovoiceError("offline", Policy.RETRY)))  # as from a child

    engine = Failover(
        build, lambda: SimpleNamespace(name=lambda: "keyless"), troubles.append, clock.now
    )
    clock.advance(30)
    until(lambda: engine.name() == "licensed" and troubles[-1] is None)
    assert troubles == ["offline. Using the keyless engine for now", None]


def test_a_stage_can_be_pinned_either_way(sdk, home):
    (home / "config.toml").write_text('[engines]\nspeech = "local"\nllm = "picovoice"')
    (home / "model.pllm").unlink()
    engines = Kit(home).engines
    assert engines.voice and engines.in_use == {"speech": "Piper"}
    with pytest.raises(DeskvoiceError, match=r"model\.pllm is missing"):
        engines.language_model  # noqa: B018


def test_the_key_comes_from_three_places_and_reaches_no_child(home, tmp_path, monkeypatch):
    file = home / "picovoice.key"
    assert access_key.find_key(file) is None
    file.write_bytes(b"\xef\xbb\xbffrom-file\r\n")
    assert access_key.find_key(file).secret == "from-file"
    (tmp_path / access_key.CREDENTIAL).write_text("from-systemd")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert access_key.find_key(file).secret == "from-systemd"
    access_key.take_from_environment.cache_clear()
    monkeypatch.setenv(access_key.VARIABLE, KEY)
    assert main(["handlers"]) == 0 and access_key.VARIABLE not in os.environ
    key = access_key.find_key(file)
    assert key.secret == KEY and KEY not in repr(key) + subprocess.getoutput("env")
    with pytest.raises(TypeError):
        pickle.dumps(key)


@pytest.fixture
def trainer(sdk, monkeypatch):
    def patch(module, name, behaviour):
        monkeypatch.setattr(
            module, name, create_autospec(getattr(module, name), side_effect=behaviour)
        )

    return patch


def test_build_compiles_the_contexts_and_a_new_wake_phrase(home, trainer):
    def compile_context(access_key, output_path, language, yaml_path, platform):
        assert (access_key, platform) == (KEY, "raspberry-pi") and load_context(Path(yaml_path))
        Path(output_path).write_text(Path(yaml_path).read_text())

    def compile_phrase(access_key, output_path, language, phrase, platform):
        Path(output_path).write_text(phrase)

    trainer(pvrhino, "train_context_from_yaml", compile_context)
    trainer(pvporcupine, "train_wake_word_from_phrase", compile_phrase)
    (home / "config.toml").write_text('[wake]\nphrase = "Hello desk"\n[devices.kettle]\npin = 5')
    assert main(["context", "build", "--platform", "raspberry-pi"]) == 0
    sent = (home / "context.rhn").read_text()
    assert is_same(sent, merge(Kit(home).registry.contexts)) and "kettle" in sent
    assert (home / "hello_desk.ppn").read_text() == "Hello desk"


@pytest.mark.parametrize("cause", ["HTTP 401", "no reply in 0.2 s"])
def test_a_failed_build_keeps_the_old_file(home, trainer, capsys, stack, cause):
    released = threading.Event()
    stack.callback(released.set)

    def fail(output_path, **_):
        Path(output_path).write_text("half")
        if "HTTP" not in cause:
            released.wait()
        raise RuntimeError(f"HTTP 401: {KEY}")

    trainer(pvrhino, "train_context_from_yaml", fail)
    (home / "context.rhn").write_text("old")
    assert main(["context", "build", "--timeout", "0.2"]) == 1
    message = capsys.readouterr().err
    assert cause in message and KEY not in message and (home / "context.rhn").read_text() == "old"


def test_build_needs_a_key():
    assert_refused(run("context", "build"), "no Picovoice key")
