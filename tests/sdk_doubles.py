"""Doubles for the licensed engines. Each is specced from its SDK, and enforces its contract."""

from types import SimpleNamespace
from unittest.mock import create_autospec

import picollm
import pvcheetah
import pvorca
import pvporcupine
import pvrhino

KEY = "not-a-key-and-sent-nowhere"


class Double:
    """A subclass's public methods stand behind the mock, which checks names and signatures."""

    cleanup = "delete"

    def __init__(self, monkeypatch, **behaviour):
        self.created = []  # the arguments of each `create`
        self.refusals = []  # errors for the next ones to raise
        self.fault = None  # an error for every call to raise
        self.alive = False
        vars(self).update(behaviour)
        monkeypatch.setattr(
            self.sdk, "create", create_autospec(self.sdk.create, side_effect=self._create)
        )

    def _create(self, *positional, **arguments):
        assert not positional, "the order of arguments varies between the SDKs"
        assert arguments["access_key"] == KEY
        for name, value in arguments.items():
            if "path" in name:
                assert all(
                    isinstance(p, str | None)
                    for p in (value if isinstance(value, list) else [value])
                )
        assert 0.5 <= arguments.get("endpoint_duration_sec", 1) <= 5
        self.created.append(arguments)
        if self.refusals:
            raise self.refusals.pop(0)
        self.alive = True
        engine = create_autospec(self.spec, instance=True, spec_set=True)
        getattr(engine, self.cleanup).side_effect = self._clean_up
        for name in set(dir(self)) & set(dir(self.spec)):
            if not name.startswith("_"):
                if callable(member := getattr(self, name)):
                    getattr(engine, name).side_effect = self._guarded(member)
                else:
                    setattr(engine, name, member)
        return engine

    def _guarded(self, method):
        def call(*args, **kwargs):
            assert self.alive, "used after its cleanup"
            if self.fault:
                raise self.fault
            return method(*args, **kwargs)

        return call

    def _clean_up(self):
        assert self.alive, "cleaned up twice"
        self.alive = False

    def _take(self, pcm):
        assert len(pcm) == self.frame_length and all(type(sample) is int for sample in pcm)


class Porcupine(Double):
    sdk, spec, frame_length = pvporcupine, pvporcupine.Porcupine, 512
    wake_at, frames = None, 0

    def process(self, pcm):
        self._take(pcm)
        self.frames += 1
        return 0 if self.frames == self.wake_at else -1


class Rhino(Double):
    """Concludes, with `inference`, after sound and then as much silence as it was told to wait."""

    sdk, spec, frame_length = pvrhino, pvrhino.Rhino, 512
    context_info, inference, quiet, finalized = "", None, None, False

    def process(self, pcm):
        self._take(pcm)
        assert not self.finalized, "get_inference must come first"
        self.quiet = 0 if max(pcm) > 500 else None if self.quiet is None else self.quiet + 0.032
        self.finalized = (self.quiet or 0) >= self.created[-1]["endpoint_duration_sec"]
        return self.finalized

    def get_inference(self):
        assert self.finalized
        self.reset()
        intent, slots = self.inference or (None, {})
        return SimpleNamespace(is_understood=intent is not None, intent=intent, slots=slots)

    def reset(self):
        self.quiet, self.finalized = None, False


class Cheetah(Double):
    """Gives the first half of `text` as it hears sound, and the rest when flushed."""

    sdk, spec, frame_length = pvcheetah, pvcheetah.Cheetah, 1024
    text, started = "", False

    def __init__(self, *args, **behaviour):
        super().__init__(*args, **behaviour)
        self.heard = [[]]  # between flushes

    def process(self, pcm):
        self._take(pcm)
        self.heard[-1] += pcm
        begins = not self.started and max(pcm) > 500
        self.started |= begins
        return self.text[: len(self.text) // 2] * begins, False

    def flush(self):
        started, self.started = self.started, False
        self.heard.append([])
        return self.text[len(self.text) // 2 :] * started


class PicoLLM(Double):
    sdk, spec, cleanup = picollm, picollm.PicoLLM, "release"
    context_length, dialog = 2048, picollm.Llama3ChatDialog
    pieces, generating, interrupted, prompt = (), False, False, None

    def get_dialog(self, mode=None, history=0, system=None):
        return self.__class__.dialog(history=history, system=system)

    def tokenize(self, text, bos, eos):
        return text.split()

    def interrupt(self):
        self.interrupted = self.generating

    def generate(
        self, prompt, completion_token_limit=None, stop_phrases=None, stream_callback=None
    ):
        assert completion_token_limit and "<|eot_id|>" in stop_phrases
        assert len(prompt.split()) < self.context_length
        self.prompt, self.generating, self.interrupted = prompt, True, False
        for piece in self.pieces:
            if not self.interrupted:
                stream_callback(piece)
        self.generating = False


class Orca(Double):
    sdk, spec, sample_rate, max_character_limit = pvorca, pvorca.Orca, 22050, 50
    valid_characters = frozenset(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .,:?!'\"-{|}"
    )

    def __init__(self, *args, **behaviour):
        super().__init__(*args, **behaviour)
        self.said = []

    def synthesize(self, text):
        if not text or len(text) > self.max_character_limit or set(text) - self.valid_characters:
            raise pvorca.OrcaInvalidArgumentError()
        self.said.append(text)
        return [1000] * 2205, []
