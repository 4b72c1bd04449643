"""Takes the device's own sound out of what the microphone hears, and tells when there is more.

WebRTC's canceller does the first. It cannot be trusted with the second: it lets a burst through
whenever the delay shifts, as it does between replies, and it mutes everyone until it has settled.
So it gets a second opinion from spectra, which the exact delay and phase do not affect.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pywebrtc_audio import EchoCanceller

from agent.audio import FRAME, RATE, Samples

Power = NDArray[np.float64]

_BLOCK = RATE // 100  # WebRTC works 10 ms at a time
_WINDOW = np.hanning(2 * FRAME)
_BAND = slice(6, 256)  # 90 Hz to 4 kHz
_SILENCE = np.zeros(FRAME, np.int16)
# In frames.
_LAGS = 36  # from the speaker's queue to the microphone, at most
_TAIL = 48  # after the last sound, until its echo has died
_STUDY = 18  # from its first sound, until it judges anything
_MEMORY = 100

# Ratios of power.
_DECAY = 0.4  # each frame, as in a room that rings for half a second
_MARGIN = 4.0  # over what is expected, within which a bin is still echo
_MAX_LOUDER = 30.0  # than before, as when the speaker's knob has been turned
_PASSED = 0.03  # of a frame by the canceller, for it to agree that there is another sound
_SOME, _MOST = 0.25, 0.5  # of a frame that echo fails to explain
_MIRROR, _MIRROR_NOW = 0.5, 0.45  # likeness: of late, and in this frame
_AUDIBLE = 1e7


class Heard(NamedTuple):
    frame: Samples
    echo: bool  # it may be nothing but the device's own sound


class EchoFilter:
    def __init__(self) -> None:
        self._canceller = EchoCanceller(RATE)
        self._path = _EchoPath()
        self._quiet = _TAIL
        self._near = self._far = _SILENCE[:0]
        self._cleaned = _SILENCE[:_BLOCK]  # ahead by a block, as frames are not whole blocks
        self._previous = _SILENCE

    def process(self, frame: Samples, played: "Samples | None") -> Heard:
        """`played` went to the speaker in the same time. With no echo about, this costs nothing."""
        self._quiet = self._quiet + 1 if played is None else 0
        previous, self._previous = self._previous, frame
        if self._quiet > _TAIL:
            return Heard(frame, echo=False)
        played = _SILENCE if played is None else played
        cleaned = self._cancel(frame, played)
        power = _power(previous, frame)
        expected = self._path.expect(power, played)
        unexplained = power[power > _MARGIN * expected].sum() / (power.sum() + 1)
        agreed = cleaned.var() > _PASSED * frame.var()
        plain = unexplained > _MOST and power.sum() > _MARGIN * expected.sum()
        judged = self._path.known and not self._path.mirrored
        other = judged and bool(plain or (agreed and unexplained > _SOME))
        self._path.learn(power, 0.02 if other else 1.0)
        # The canceller harms a voice that it lets through, so one that drowns the echo is spared.
        return Heard(frame if other and unexplained > _MOST else cleaned, echo=not other)

    def _cancel(self, frame: Samples, played: Samples) -> Samples:
        near, far = np.concatenate([self._near, frame]), np.concatenate([self._far, played])
        whole = len(near) - len(near) % _BLOCK
        self._near, self._far = near[whole:], far[whole:]
        fresh = self._canceller.process(near[:whole], far[:whole])
        cleaned = np.concatenate([self._cleaned, fresh])
        self._cleaned = cleaned[FRAME:]
        return cleaned[:FRAME]


class _EchoPath:
    """Learns how late the echo comes, and for every such lag, how strong it is in each bin."""

    def __init__(self) -> None:
        shape = _LAGS, _BAND.stop - _BAND.start
        self.known = False
        self.mirrored = False  # the last few frames follow what was played, however loud or late
        self._previous = _SILENCE
        self._shapes = np.zeros(shape)  # of what was played, the latest first
        self._rung = np.zeros((_LAGS + 1, shape[1]))  # its power, with the room's ringing
        self._sources, self._source_sums = np.zeros((2, *shape))
        self._heard_sum = np.zeros(shape[1])
        self._likeness, self._lately = np.zeros((2, _LAGS))
        self._studied = 0

    def expect(self, heard: Power, played: Samples) -> Power:
        """The most echo that `heard` should have in it."""
        self._add(played)
        alike = self._shapes @ _shape(heard)
        self._likeness = (1 - 1 / _MEMORY) * self._likeness + alike
        self._lately += (alike - self._lately) / 3
        self.mirrored = bool(((self._lately > _MIRROR) & (alike > _MIRROR_NOW)).any())
        lag = int(self._likeness.argmax())
        echoes = self._likeness[lag] > 2  # or else the lag means nothing
        self.known |= self._studied >= max(_STUDY, echoes * (lag + 10))
        gain = _smooth(self._heard_sum) / (_smooth(self._source_sums[lag]) + 1)
        expected: Power = gain * self._sources[lag]
        strongest = np.argpartition(expected, -25)[-25:]
        louder = float(np.median(heard[strongest] / (expected[strongest] + 1)))
        return expected * min(max(louder, 1), _MAX_LOUDER)

    def learn(self, heard: Power, weight: float) -> None:
        self._heard_sum += weight * (heard - self._heard_sum / _MEMORY)
        self._source_sums += weight * (self._sources - self._source_sums / _MEMORY)

    def _add(self, played: Samples) -> None:
        power, self._previous = _power(self._previous, played), played
        rung = self._rung
        self._shapes[1:], self._shapes[0] = self._shapes[:-1], _shape(power)
        rung[1:], rung[0] = rung[:-1], np.maximum(power, _DECAY * rung[0])
        self._sources = np.maximum(rung[:-1], rung[1:])  # the delay may be a frame out, either way
        self._sources[1:] = np.maximum(self._sources[1:], rung[:-2])
        self._studied += bool(self._studied or power.sum() > _AUDIBLE)


def _power(first: Samples, second: Samples) -> Power:
    return np.abs(np.fft.rfft(np.concatenate([first, second]) * _WINDOW)[_BAND]) ** 2


def _shape(power: Power) -> Power:
    """A unit vector that is alike for two sounds with the same harmonics."""
    root = power**0.25
    root -= _smooth(root)
    return np.asarray(root / (np.linalg.norm(root) + 1e-9))


def _smooth(power: Power) -> Power:
    return np.convolve(power, np.ones(9) / 9, "same")
