"""A day of sound at full speed, a busy device in real time, and kills. Linux only."""

import itertools
import os
import random
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from agent.assembly import Kit
from agent.audio import FRAME, FRAME_SECONDS, RATE
from agent.audio.files import in_frames
from agent.clock import VirtualClock
from agent.replay import Replay
from agent.runtime.keyboard import Keyboard
from agent.service.appliance import running
from benchmarks import material
from benchmarks.harness import (
    corpus,
    in_parallel,
    milliseconds,
    mock_hardware,
    new_home,
    share,
)
from benchmarks.interruption import Meter
from benchmarks.latency import QUESTIONS
from benchmarks.resources import children, megabytes
from tests.kills import kill_at_random
from tests.support import until

# Each is said after the wake phrase, or typed if it has no capital. A number is a pause.
ROUND = (
    *(["Set a timer for ten seconds.", 13, "Stop."], ["Set a timer for nine hours."]),
    *(["How long is left?"], ["Cancel all timers."], ["Turn on the desk lamp."], ["Undo that."]),
    *(["Turn on the heater.", 4, "Yes."], ["Turn off the heater.", 4, "No."]),
    *(["Add apples to the shopping list."], ["read my shopping list"], ["What time is it?"]),
    *(["Take apples off the shopping list."], ["What is seventeen times three?"]),
    *(["Remember that the drill is in the loft."], ["Where is the drill?"], ["Louder."]),
    *(
        ["Set the volume to seventy percent."],
        ["How many feet in a mile?"],
        ["what time is it in Lima"],
    ),
    *(["Why is the sky blue?"], ["How does a kettle work?", 2.5, "Jarvis, stop."]),
    *(["What do my documents say about honey?"], ["who wrote Hamlet"], ["What's the weather?"]),
    *(["Make the sound a bit louder for me."],),
)
ROUNDS_A_DAY = 42
_WARM_UP = 3  # rounds


def soak(folder, rounds=ROUNDS_A_DAY):
    """One runtime and one state file. Between turns are hiss, a kitchen, and people talking."""
    os.environ["GPIOZERO_PIN_FACTORY"] = "mock"
    c, chance = corpus(folder), random.Random(0)
    slot = int(np.ceil(86_400 / ROUNDS_A_DAY / len(ROUND) / FRAME_SECONDS)) * FRAME
    hiss = np.random.default_rng(0).normal(0, 20, slot).astype(np.int16)
    sounds = [material.read(c.background[0])[: 600 * RATE] // 4, c.noise("kitchen") // 8]
    # In other processes, so that the voices are no part of this one's memory.
    spoken = in_parallel(_said, [(parts, index % 3) for index, parts in enumerate(ROUND)])
    outcomes, waits, samples, counts = Counter(), [], [], Counter()

    def frames(keyboard, runtime):
        for _ in range(rounds):
            waits.append([])
            for parts, speech in zip(ROUND, spoken, strict=True):
                audio, other = hiss.copy(), chance.choice(sounds)
                start = chance.randrange(len(other) - 10 * RATE)
                audio[-15 * RATE : -5 * RATE] += other[start : start + 10 * RATE]
                began = time.perf_counter()
                if speech is None:
                    list(keyboard.ask(parts[0], "", False, False))
                else:
                    audio[: len(speech)] += speech
                yield from in_frames([audio[: 640 * FRAME]])
                waits[-1].append(time.perf_counter() - began)
                yield from in_frames([audio[640 * FRAME :]])
                counts["given"] += len(audio) // FRAME
            samples.append(_resources())
            print(len(samples), samples[-1], f"{sum(waits[-1]):.1f} s", dict(outcomes), flush=True)

    def note(event):
        if event["event"] == "done":
            outcomes[event["outcome"]] += 1

    with (
        closing(Kit(new_home(20))) as kit,
        kit.start(VirtualClock(), "soak", scratch=False) as device,
    ):
        kit.load()
        device.runtime.start()
        _count_frames(kit, counts)
        Replay(kit, note).feed(device, frames(Keyboard(device.runtime), device.runtime))
    first, last = (np.median(each) for each in (waits[_WARM_UP:][:5], waits[-5:]))
    hours = counts["given"] * FRAME_SECONDS / 3600
    rows = [
        [
            "Soak: audio and turns",
            f"{hours:.1f} h; {outcomes.total():,} turns, {outcomes['error']} errors",
        ],
        ["Soak: frames dropped", str(max(counts["given"] - counts["heard"], 0))],
        [
            "Soak: compute for a request, early and late",
            f"{first * 1000:.0f} ms; {last * 1000:.0f} ms",
        ],
    ]
    for name in samples[0]:
        values = [each[name] for each in samples[_WARM_UP - 1 :]]
        cell = f"{values[0]}; {values[len(values) // 2]}; {values[-1]}; at most {max(values)}"
        rows.append([f"Soak: {name} after warm-up, halfway and at the end", cell])
    return {"rows": [[*row, ""] for row in rows]}


def _said(parts, seed):
    if parts[0][0].islower():
        return None
    first, *others = parts
    return np.concatenate(
        [
            material.speak(each, seed)
            if isinstance(each, str)
            else np.zeros(int(each * RATE), np.int16)
            for each in (f"Jarvis, {first}", *others)
        ]
    )


def _count_frames(kit, counts):
    """Of those that reach the listener."""
    is_speech = kit.speech_detector.is_speech
    kit.speech_detector.is_speech = lambda frame: counts.update(["heard"]) or is_speech(frame)


def _resources():
    own = os.getpid()
    return {
        "MB": megabytes(own, "VmRSS"),
        "the LLM's MB": sum(megabytes(child, "VmRSS") for child in children(own)),
        "threads": len(list(Path("/proc/self/task").iterdir())),
        "open files": len(list(Path("/proc/self/fd").iterdir())),
    }


def under_load(_, timers=15):
    """The live appliance on a sound server, with the LLM and the indexer never at rest."""
    home, counts, stop, answers = new_home(1000), Counter(), threading.Event(), []
    with mock_hardware(), closing(Kit(home)) as kit, ExitStack() as stack:
        _count_frames(kit, counts)
        appliance = stack.enter_context(running(kit, lambda _: None))
        speaker = stack.enter_context(closing(Meter("speaker")))
        runtime, world = appliance.runtime, appliance.device.world

        def keep_asking():
            for question in itertools.takewhile(
                lambda _: not stop.is_set(), itertools.cycle(QUESTIONS)
            ):
                *_, done = Keyboard(runtime).ask(f"Explain at length: {question}", "", True, False)
                answers.append(done["outcome"])

        (asker := threading.Thread(target=keep_asking)).start()
        until(lambda: answers)
        began, heard, late, indexing = time.monotonic(), counts["heard"], [], 0
        for _ in range(timers):
            until(lambda: not appliance.device.playback.busy)
            time.sleep(0.5)
            speaker.first, due = None, time.monotonic() + 2
            world.alerts.count_down("timer", "", 2)
            runtime.check_agendas()
            late.append(until(lambda: speaker.first) - due)
            indexing += world.documents.reading
            runtime.tap()
            until(lambda: not world.alerts.all())
        stop.set()
        asker.join()
        runtime.settle()
        missing = time.monotonic() - began - (counts["heard"] - heard) * FRAME_SECONDS
        span = time.monotonic() - began
    assert indexing == timers, "the documents ran out"
    return {
        "rows": [
            [
                "Under load: a timer's lateness",
                f"{milliseconds(late)}; at most {max(late) * 1000:.0f} ms",
                "",
            ],
            [
                f"Under load: capture short of the clock, in {span:.0f} s",
                f"{missing * 1000:.0f} ms",
                "",
            ],
            [
                "Under load: typed answers finished",
                share(answers.count("answered"), len(answers)),
                "",
            ],
        ]
    }


def kills(_, rounds=200):
    with mock_hardware():
        acknowledged, lost = kill_at_random(new_home(1), rounds)
    return {
        "rows": [
            [f"Acknowledged changes lost to {rounds} kills", f"{len(lost)} of {acknowledged:,}", ""]
        ]
    }
