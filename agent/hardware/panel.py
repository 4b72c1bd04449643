"""The button, the mute switch and the LED. Their callbacks come on gpiozero's threads."""

from collections.abc import Callable
from typing import Any

from agent.hardware.pins import PinBoard

_BOUNCE = 0.02  # lgpio waits this long for a level to hold, so more would swallow quick taps

# Seconds on, off, fading in and fading out; or a steady brightness.
_PATTERNS: dict[str, float | tuple[float, float, float, float]] = {
    "idle": 0.0,
    "listening": 1.0,
    "thinking": (0.08, 0.08, 0, 0),
    "speaking": (0.1, 0.1, 0.4, 0.4),
    "muted": (0.05, 1.95, 0, 0),
    "trouble": (0.5, 0.5, 0, 0),
}


def watch_switch(board: PinBoard, pin: int, changed: Callable[[bool], None]) -> bool:
    """Calls back with whether the pin is grounded, and returns whether it is now."""
    switch = board.open("Button", pin, bounce_time=_BOUNCE)
    switch.when_pressed = lambda: changed(True)
    switch.when_released = lambda: changed(False)
    return bool(switch.is_pressed)


class Light:
    def __init__(self, board: PinBoard, pin: int) -> None:
        self._led: Any = board.open("PWMLED", pin)
        self._shown = "idle"

    def show(self, state: str) -> None:
        if state != self._shown:
            self._shown, pattern = state, _PATTERNS[state]
            if isinstance(pattern, tuple):
                self._led.blink(*pattern)
            else:
                self._led.value = pattern
