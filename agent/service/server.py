"""Serves the other commands over a Unix socket that only the home's owner and group can open."""

import contextlib
import os
import select
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from agent.errors import DeskvoiceError
from agent.service.client import SOCKET_NAME
from agent.service.requests import Request

_MAX_REQUEST = 64_000  # bytes
_TO_FINISH = 2.0  # seconds, for a request that is in hand when the service stops

Responder = Callable[[Request], Iterable[dict[str, Any]]]


class Server:
    """Listens from the first, so a command that comes during a start or restart waits its turn."""

    def __init__(self, home: Path) -> None:
        self._path = home / SOCKET_NAME
        self._socket = socket.socket(socket.AF_UNIX)
        umask = os.umask(0o117)
        try:
            self._path.unlink(missing_ok=True)
            with contextlib.chdir(home):  # the whole path may be too long for a socket's name
                self._socket.bind(SOCKET_NAME)
        except OSError as error:
            raise DeskvoiceError(f"{self._path}: {error.strerror}") from None
        finally:
            os.umask(umask)
        self._socket.listen()

    @contextlib.contextmanager
    def serving(self, new_responder: Callable[[], Responder]) -> Iterator[None]:
        """Each connection gets a thread and a responder of its own."""
        clients: dict[threading.Thread, socket.socket] = {}
        stop, stopped = socket.socketpair()

        def accept() -> None:
            while stopped not in select.select([self._socket, stopped], [], [])[0]:
                with contextlib.suppress(ConnectionError):
                    connection, _ = self._socket.accept()
                    for ended in [each for each in clients if not each.is_alive()]:
                        del clients[ended]
                    arguments = connection, new_responder()
                    thread = threading.Thread(target=_converse, args=arguments, daemon=True)
                    clients[thread] = connection
                    thread.start()

        acceptor = threading.Thread(target=accept, name="control", daemon=True)
        acceptor.start()
        try:
            yield
        finally:
            stop.close()
            acceptor.join()
            stopped.close()
            deadline = time.monotonic() + _TO_FINISH
            for thread, connection in clients.items():
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RD)
                    thread.join(deadline - time.monotonic())
                    connection.shutdown(socket.SHUT_RDWR)  # so that no client waits for ever

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._socket.close()


def _converse(connection: socket.socket, respond: Responder) -> None:
    def send(reply: dict[str, Any]) -> None:
        connection.sendall(msgspec.json.encode(reply) + b"\n")

    with contextlib.suppress(OSError), connection, connection.makefile("rb") as lines:
        try:
            while line := lines.readline(_MAX_REQUEST):
                for reply in respond(msgspec.json.decode(line, type=Request)):
                    send(reply)
        except (msgspec.DecodeError, DeskvoiceError) as error:
            send({"refused": str(error)})
