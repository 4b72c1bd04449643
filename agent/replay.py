"""Plays the parts of microphone and speaker, so that recordings go through the real runtime."""

import itertools
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.assembly import Device, Kit
from agent.audio import FRAME, FRAME_SECONDS, OUTPUT_RATE, Samples
from agent.clock import RealClock, VirtualClock

_TAIL = 20  # frames of silence in which a wake phrase at the very end is still noticed
_LAST_WORD = 60  # and in which a "stop" is


@dataclass(frozen=True)
class Replay:
    kit: Kit
    show: Callable[[dict[str, Any]], None]
    button: bool = False
    realtime: bool = False
    dry_run: bool = False
    speaker: Callable[[Samples], object] | None = None
    patient: bool = False  # in real time, holds the audio back for a machine that cannot keep up

    def play(self, source: str, frames: Iterable[Samples]) -> None:
        """One fresh conversation: the frames, then silence until nothing more is going on."""
        clock = RealClock() if self.realtime else VirtualClock()
        with self.kit.start(clock, source, scratch=True, dry_run=self.dry_run) as device:
            self.feed(device, frames)

    def feed(self, device: Device, frames: Iterable[Samples]) -> None:
        clock = device.world.clock
        runtime, playback, start = device.runtime, device.playback, clock.now()
        assert playback
        machine = runtime.machine
        runtime.watchers.append(lambda report: self.show(report.fields))
        if self.button:
            runtime.tap()
        runtime.settle()

        def silence() -> Iterable[Samples]:
            for count in itertools.count():
                if count >= _LAST_WORD and machine.ringing and machine.state == "listening":
                    runtime.tap()  # or it would ring for ten minutes
                    runtime.settle()
                if count >= _TAIL and machine.turn is None and not playback.busy:
                    runtime.settle()  # on a slow machine, the listener may still be behind
                    if machine.turn is None:
                        return
                yield np.zeros(FRAME, np.int16)

        for index, frame in enumerate(itertools.chain(frames, silence())):
            length = _output_position(index + 1) - _output_position(index)
            sound = playback.take(length)
            if isinstance(clock, VirtualClock):
                clock.advance(FRAME_SECONDS)
                runtime.settle()
            else:
                if self.patient and runtime.behind > 1:
                    runtime.settle()
                    start = clock.now() - index * FRAME_SECONDS
                time.sleep(max(0, start + (index + 1) * FRAME_SECONDS - clock.now()))
            playback.advance(length)
            if self.speaker:
                self.speaker(np.pad(sound, (0, length - len(sound))))
            if not self.realtime:
                runtime.settle()
            runtime.hear(frame)
            if not self.realtime:
                runtime.settle()


def _output_position(frames: int) -> int:
    return round(frames * FRAME_SECONDS * OUTPUT_RATE)
