"""Runs a language model in a child process, where a crash or lack of memory harms nothing else."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from agent.engines import INSTRUCTIONS, LanguageModel, Message, Schema, TooLongError
from agent.errors import DeskvoiceError
from agent.health import describe

_SILENCE = 60.0  # seconds without a word, after which the child is taken to have hung
_STOP = "stop"


class Isolated:
    """`build` is pickled and called in the child. A child that has died is started afresh."""

    def __init__(self, build: Callable[[], LanguageModel]) -> None:
        self._build = build
        self._ready = False
        self._start()

    def answer(
        self, messages: Sequence[Message], take: Callable[[str], bool], schema: Schema | None = None
    ) -> None:
        if self.process.poll() is not None:
            self.close()
            self._start()
        self.wait_until_ready()
        self._exchange((list(messages), schema), take)

    def wait_until_ready(self) -> None:
        """The child loads while the parent gets on with other things."""
        if not self._ready:
            self._exchange(None, lambda _: True)
            self._ready = True

    def _exchange(self, request: object, take: Callable[[str], bool]) -> None:
        try:
            if request:
                self._link.send(request)
            wanted = True
            while isinstance(reply := self._receive(), str):
                if wanted and not (wanted := take(reply)):
                    self._link.send(_STOP)
        except (EOFError, OSError):
            self.close()
            raise DeskvoiceError("the language model stopped, and will be restarted") from None
        if reply is not None:
            if not isinstance(reply, TooLongError):
                self.close()
            raise reply

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._link.close()

    def _start(self) -> None:
        self._ready = False
        ours, theirs = socket.socketpair()
        with theirs:
            # Its output is dropped, since a native library's messages may quote the prompt.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._link = Connection(ours.detach())
        self._link.send(self._build)

    def _receive(self) -> str | DeskvoiceError | None:
        """A piece of the answer, a failure, or None at the end."""
        if not self._link.poll(_SILENCE):
            raise TimeoutError
        reply: str | DeskvoiceError | None = self._link.recv()
        return reply


def _serve(link: Connection) -> None:
    os.nice(5)  # listening and speaking come first
    with contextlib.suppress(OSError):  # if memory runs out, this is the process to kill
        Path("/proc/self/oom_score_adj").write_text("1000")

    def take(piece: str) -> bool:
        link.send(piece)
        return not link.poll()

    build = link.recv()
    try:
        model = build()
        model.answer([INSTRUCTIONS, Message("user", "Hello")], lambda _: False)  # fills the cache
        link.send(None)
        while True:
            if (request := link.recv()) != _STOP:
                try:
                    model.answer(request[0], take, request[1])
                    link.send(None)
                except TooLongError as error:
                    link.send(error)
    except EOFError:
        pass
    except Exception as error:
        link.send(error if isinstance(error, DeskvoiceError) else DeskvoiceError(describe(error)))
        link.recv()  # stays until the parent has read that


if __name__ == "__main__":
    _serve(Connection(0))
    os._exit(0)  # native threads may not survive the interpreter's shutdown
