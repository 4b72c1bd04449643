"""Runs one recording through deskvoice's runtime, or through a peer."""

import itertools
import os
import random
import re
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from agent.assembly import Kit
from agent.audio import FRAME, FRAME_SECONDS
from agent.audio.files import in_frames
from agent.replay import Replay
from agent.settings import resolve
from benchmarks import peers
from benchmarks.material import Corpus
from tests.support import SETTINGS
from tests.virtual_sound import SoundServer

DEVICES = {"desk lamp": {"pin": 23, "harmless": True}, "heater": {"pin": 24, "harmless": True}}
_KITS = []
_SILENCE = np.zeros(FRAME, np.int16)


class Result(NamedTuple):
    intent: str | None = None
    slots: dict | None = None
    t: float | None = None
    route: str | None = None
    transcript: str | None = None
    first_sound: float | None = None
    cpu: float = 0.0  # seconds


def in_parallel(function, jobs):
    """For counts, never for times. Results do not depend on the number of threads."""
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_one_thread) as pool:
        return list(pool.map(function, *zip(*jobs, strict=True), chunksize=1 + len(jobs) // 200))


def _one_thread():
    os.environ["BENCHMARK_THREADS"] = "1"


@cache
def scratch():
    scratch.folder = tempfile.TemporaryDirectory()
    return Path(scratch.folder.name)


@cache
def kit(context=None, board="auto", phrase=None, rhino=None, porcupine=False):
    """The default settings, with two devices. `rhino` and `porcupine` put a peer in our runtime."""
    home = Path(tempfile.mkdtemp(dir=scratch()))
    threads = int(os.environ.get("BENCHMARK_THREADS", 0))
    engines = dict.fromkeys(["wake", "intent", "transcript", "llm", "speech"], "local")
    if rhino or porcupine:
        (home / "picovoice.key").write_text("dropped by the shims, and sent nowhere")
        sys.modules.update(pvrhino=peers.rhino_shim(), pvporcupine=peers.porcupine_shim())
    if rhino:
        engines["intent"] = "picovoice"
        shutil.copy(rhino, home / "context.rhn")
    if porcupine:
        engines["wake"] = "picovoice"
    own = {"board": board, "devices": DEVICES, "engines": engines | {"threads": threads}}
    built = Kit(home, context=context, wake=phrase, settings=resolve(own, home))
    built.load(dry_run=True)
    _KITS.append(built)
    assert not built.health.troubles, built.health.troubles
    return built


def new_home(documents, settings=""):
    """With two devices, and so many documents: one about honey, and the rest words at random."""
    home, chance = Path(tempfile.mkdtemp(dir=scratch())), random.Random(0)
    (home / "config.toml").write_text(f"console.port = 0\n{SETTINGS}\n{settings}")
    (home / "documents").mkdir()
    (home / "documents/bees.md").write_text("# Honey\n\nTake the honey from the hive in August.")
    words = re.findall("[a-z]+", Path(__file__).with_name("questions.tsv").read_text())
    for number in range(documents - 1):
        passages = (" ".join(chance.choices(words, k=80)) for _ in range(5))
        (home / f"documents/{number}.txt").write_text("\n\n".join(passages))
    return home


@contextmanager
def mock_hardware():
    with (
        closing(SoundServer()) as sound,
        patch.dict(os.environ, PULSE_SERVER=sound.address, GPIOZERO_PIN_FACTORY="mock"),
    ):
        sound.plug_in()
        yield sound


def close_kits():
    kit.cache_clear()
    while _KITS:
        _KITS.pop().close()


def ours(kit, audio, *, button=True, realtime=False, until="done"):
    """The first turn's result, through the code of `deskvoice replay`."""
    first = {}
    frames = itertools.takewhile(lambda _: until not in first, in_frames([audio]))
    start = time.process_time()
    options = {"button": button, "realtime": realtime, "dry_run": until == "done"}
    Replay(kit, lambda event: first.setdefault(event["event"], event), **options).play("", frames)
    first = {name: event for name, event in first.items() if event["turn"] == first["wake"]["turn"]}
    return Result(
        *(first.get("intent", {}).get(key) for key in ("intent", "slots", "t", "route")),
        first.get("transcript", {}).get("text"),
        first.get("say", {}).get("t"),
        time.process_time() - start,
    )


def rhino(compiled, audio):
    """Its time is the audio's, plus the last frame's compute. After a miss it may listen on."""
    engine = _rhino(compiled)
    engine.reset()
    start = time.process_time()
    for count, frame in enumerate(itertools.chain(in_frames([audio]), [_SILENCE] * 100), 1):
        began = time.perf_counter()
        if engine.process(frame.tolist()):
            inference = engine.get_inference()
            t = count * FRAME_SECONDS + time.perf_counter() - began
            if inference.is_understood:
                return Result(inference.intent, inference.slots, t, cpu=time.process_time() - start)
    return Result(cpu=time.process_time() - start)


@cache
def _rhino(compiled):
    unused = dict.fromkeys(["access_key", "device", "endpoint_duration_sec"])
    return peers.rhino_shim().create(context_path=str(compiled), **unused)


@cache
def corpus(folder):
    return Corpus(folder)


def share(count, total):
    return f"{count / total:.1%} ({count} of {total})"


def milliseconds(seconds):
    """The median and the 95th percentile."""
    if not len(seconds):
        return "none"
    median, high = np.percentile(seconds, [50, 95]) * 1000
    return f"{median:.0f} ms, 95% {high:.0f} ms"
