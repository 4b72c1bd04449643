"""Processor time, memory and start-up. Linux only, as it reads /proc."""

import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import soundfile

from agent.audio import FRAME_SECONDS, RATE
from agent.audio.files import in_frames
from agent.clock import RealClock
from agent.replay import Replay
from benchmarks import material, peers
from benchmarks.harness import corpus, kit, scratch


def _load_while(take, audio):
    """The share of one core that this process uses while `take` gets frames in real time."""
    start, used = time.monotonic(), time.process_time()
    for count, frame in enumerate(in_frames([audio]), 1):
        time.sleep(max(0, start + count * FRAME_SECONDS - time.monotonic()))
        take(frame)
    return (time.process_time() - used) / (time.monotonic() - start)


def waiting(folder, seconds=30, stretches=6):
    """The two take turns, since what a waking thread costs drifts with the host."""
    hiss = np.random.default_rng(0).normal(0, 30, seconds * RATE).astype(np.int16)
    porcupine = peers.load("pvporcupine").create(keywords=["jarvis"])
    rows = []
    for name, audio in (
        ("a quiet room", hiss),
        ("constant talk", corpus(folder).talk(0)[: len(hiss)]),
    ):
        with kit().start(RealClock(), "", scratch=True, dry_run=True) as device:
            takers = device.runtime.hear, lambda frame: porcupine.process(frame.tolist())
            parts = np.array_split(audio, stretches)
            loads = [[_load_while(take, part) for take in takers] for part in parts]
        cells = (f"{load:.2%}" for load in np.mean(loads, axis=0))
        rows.append([f"One core's share, waiting in {name}", *cells])
    return {"rows": rows}


def footprint(folder):
    environment = os.environ | {"DESKVOICE_HOME": str(scratch() / "home")}
    command = [sys.executable, "-m", "agent"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "run"], env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as service:
        service.stdout.readline()
        warm = time.perf_counter() - start
        service.terminate()
    files = []
    for seed, text in enumerate(["Set a timer for five minutes.", "Why is the sky blue?"]):
        files.append(scratch() / f"{seed}.wav")
        soundfile.write(files[-1], material.speak(f"Jarvis, {text}", seed), RATE)
    own = total = 0
    with subprocess.Popen(
        [*command, "replay", "--realtime", *files], env=environment, stdout=subprocess.DEVNULL
    ) as replay:
        while replay.poll() is None:
            sizes = _peak_megabytes(replay.pid)
            own, total = max([own, *sizes[:1]]), max(total, sum(sizes))
            time.sleep(0.2)
    return {
        "rows": [
            ["Peak memory without the LLM; with it", f"{own} MB; {total} MB", ""],
            ["Warm start to listening", f"{warm:.1f} s", ""],
        ]
    }


def _peak_megabytes(pid):
    """Of the process, then of its children."""
    try:
        return [megabytes(each, "VmHWM") for each in (pid, *children(pid))]
    except (OSError, IndexError):  # it has just ended
        return []


def children(pid):
    return [p for f in Path(f"/proc/{pid}/task").glob("*/children") for p in f.read_text().split()]


def megabytes(pid, field):
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) // 1024


def slow_core(folder, count=6):
    """One core, shared with three busy processes: half a minute of talk, then spoken orders."""
    c, cores, rows = corpus(folder), os.sched_getaffinity(0), []
    os.sched_setaffinity(0, {min(cores)})
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        for board in ("generic", "pi4"):
            engine, backlog = kit(c.context, board), []
            with engine.start(RealClock(), "", scratch=True, dry_run=True) as device:

                def hear(frame, runtime=device.runtime, backlog=backlog):
                    runtime.hear(frame)
                    backlog.append(runtime.behind)

                _load_while(hear, c.talk(1)[: 20 * RATE])
            waits = []
            for index, order in enumerate(c.orders[:count]):
                events = []
                frames = itertools.takewhile(
                    lambda _, e=events: len(e) < 4, in_frames([c.order(index)])
                )
                Replay(engine, events.append, button=True, realtime=True, dry_run=True).play(
                    "", frames
                )
                waits += [e["t"] - order.speech_end for e in events if e["event"] == "intent"]
            cell = f"backlog at most {max(backlog):.1f} s; intent after {np.median(waits):.1f} s"
            rows.append([f"On a quarter of one core, {board} profile", cell, ""])
    finally:
        for hog in hogs:
            hog.kill()
        os.sched_setaffinity(0, cores)
    return {"rows": rows}
