"""Stands in for the three engines that listen, while their models cannot be had."""

from typing import NoReturn

from agent.errors import DeskvoiceError


class Deaf:
    """Never wakes, and fails any turn that the button opens. Alarms and typing still work."""

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def process(self, *_: object, **__: object) -> None:
        pass

    def recognize(self, utterance: object) -> NoReturn:
        raise DeskvoiceError(self._cause)

    reset = close = process
    follow = transcribe = recognize
