"""What the button's edges mean."""

import math

from agent.runtime.actions import Grip

# In seconds.
_BOUNCE = 0.05  # a press this soon after a release is the same press
_HOLD = 0.5  # a press this long is a hold


class Button:
    def __init__(self) -> None:
        self.turn: int | None = None  # the one that the latest press opened
        self._pressed = self._released = -math.inf

    def press(self, now: float) -> bool:
        """Whether it is a new press."""
        if fresh := now - self._released >= _BOUNCE:
            self._pressed, self.turn = now, None
        return fresh

    def release(self, now: float) -> Grip:
        self._released = now
        return "released" if now - self._pressed >= _HOLD else "tapped"
