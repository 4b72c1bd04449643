"""Opens GPIO pins, real or mock, on first use."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent.errors import DeskvoiceError


class PinError(DeskvoiceError):
    pass


class PinBoard:
    def __init__(self, *, mock: bool = False) -> None:
        # gpiozero's own variable lets a laptop try out settings that name pins.
        self._mock = mock or os.environ.get("GPIOZERO_PIN_FACTORY") == "mock"
        self._factory: Any = None
        self._opened: list[Any] = []

    @property
    def factory(self) -> Any:
        if self._factory is None:
            self._factory = _mock_factory() if self._mock else _lgpio_factory()
        return self._factory

    def open(self, kind: str, pin: int, **options: object) -> Any:
        """A gpiozero device of the class named `kind`, closed with the board."""
        import gpiozero

        try:
            device = getattr(gpiozero, kind)(pin, pin_factory=self.factory, **options)
        except Exception as error:  # lgpio's errors share no base class with gpiozero's
            raise PinError(
                f"cannot use GPIO {pin}: {error}. It needs a Raspberry Pi with python3-lgpio, "
                "membership of the group gpio, and a pin that nothing else holds"
            ) from None
        self._opened.append(device)
        return device

    def close(self) -> None:
        while self._opened:
            self._opened.pop().close()
        if self._factory is not None:
            self._factory.close()


def _mock_factory() -> Any:
    from gpiozero.pins.mock import MockFactory, MockPWMPin

    return MockFactory(pin_class=MockPWMPin)


def _lgpio_factory() -> Any:
    """Named outright, as gpiozero would otherwise fall back to drivers that a Pi 5 ignores."""
    with _in_scratch_folder():
        from gpiozero.pins.lgpio import LGPIOFactory

        return LGPIOFactory()


@contextlib.contextmanager
def _in_scratch_folder() -> Iterator[None]:
    """lgpio opens a pipe in the working directory as it is imported, and fails if it cannot."""
    import tempfile

    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(Path(scratch)):
        yield
