"""Missed and false wakes, for each phrase that the corpus has recordings of."""

from functools import lru_cache

import numpy as np

from agent.audio import RATE
from agent.audio.files import in_frames, read_frames
from agent.audio.vad import SpeechDetector
from agent.engines import Ears
from agent.engines.local.whisper.model import Whisper
from agent.engines.local.whisper.wake import WhisperWake
from agent.replay import Replay
from agent.runtime.events import Woke
from agent.runtime.listener import Listener
from benchmarks import material, peers
from benchmarks.harness import close_kits, corpus, in_parallel, kit, share


def phrases_of(folder):
    return [path.name.replace("_", " ") for path in corpus(folder).files("wake")]


def porcupine_wakes(phrases, frames):
    engine = peers.load("pvporcupine").create(keywords=phrases)
    count = sum(engine.process(frame.tolist()) >= 0 for frame in frames)
    engine.delete()
    return count


def phrase_job(folder, phrase):
    """Whether each engine woke, for each recording at 10 dB."""
    c, results = corpus(folder), []
    for seed, file in enumerate(c.files(f"wake/{phrase.replace(' ', '_')}")):
        audio = c.in_noise(np.pad(material.read(file), RATE), 10, seed)
        events = []
        Replay(kit(phrase=phrase), events.append, dry_run=True).play("", in_frames([audio]))
        woke = any(event["event"] == "wake" for event in events)
        results.append((woke, porcupine_wakes([phrase], in_frames([audio])) > 0))
    close_kits()
    return results


class _Shared(Whisper):
    """Encodes a window once, however many phrases are looked for in it."""

    def __init__(self, folder, threads):
        super().__init__(folder, threads)
        encode = super().encode
        kept = lru_cache(8)(lambda data: encode(np.frombuffer(data, np.int16)))
        self.encode = lambda audio: kept(audio.tobytes())


def background_job(folder, file):
    """The runtime's listener, once for each phrase, side by side."""
    base, phrases = kit(), phrases_of(folder)
    models = base.settings.models
    scanner, judge = (
        _Shared(base.library.fetch(name), 1) for name in (models.wake, models.whisper)
    )
    listeners = [
        Listener(Ears(WhisperWake(phrase, scanner, judge), None, None), SpeechDetector(), None)
        for phrase in phrases
    ]
    wakes = frames = 0
    for frame in read_frames(file):
        frames += len(frame)
        events = [event for each in listeners for event in each.process(frame, None, behind=0)]
        wakes += sum(isinstance(event, Woke) for event in events)
    return wakes, porcupine_wakes(phrases, read_frames(file)), frames / RATE / 3600


def wake(folder):
    phrases = phrases_of(folder)
    results = in_parallel(phrase_job, [(folder, phrase) for phrase in phrases])
    misses = np.array([(~np.array(each)).sum(axis=0) for each in results])
    total = sum(map(len, results))
    *false, hours = np.sum(
        in_parallel(background_job, [(folder, file) for file in corpus(folder).background]), axis=0
    )
    return {
        "rows": [
            ["Wake phrases missed, 10 dB", *(share(n, total) for n in misses.sum(axis=0))],
            [f"False wakes, {len(phrases)} phrases, {hours:.1f} h", *(f"{n:.0f}" for n in false)],
        ],
        "plot": {"phrases": phrases, "misses": misses.T.tolist()},
    }
