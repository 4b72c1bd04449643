"""Serves the other commands over a Unix socket that only the home's owner and group can open."""

import contextlib
import os
import socket
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec

from agent.errors import DeskvoiceError
from agent.service.client import SOCKET_NAME
from agent.service.requests import Request

_MAX_REQUEST = 64_000  # bytes

Responder = Callable[[Request], Iterable[dict[str, Any]]]


class Server:
    """Listens at once, so that a command which comes during start-up waits rather than fails."""

    def __init__(self, home: Path) -> None:
        self._path = home / SOCKET_NAME
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        umask = os.umask(0o117)
        try:
            with contextlib.chdir(home):  # the whole path may be too long for a socket's name
                self._socket.bind(SOCKET_NAME)
        finally:
            os.umask(umask)
        self._socket.listen()
        self._connections: WeakSet[socket.socket] = WeakSet()

    def serve(self, new_responder: Callable[[], Responder]) -> None:
        """Each connection gets a thread and a responder of its own."""

        def accept() -> None:
            with contextlib.suppress(OSError):  # raised once the socket is closed
                while True:
                    connection, _ = self._socket.accept()
                    self._connections.add(connection)
                    arguments = connection, new_responder()
                    threading.Thread(target=_converse, args=arguments, daemon=True).start()

        threading.Thread(target=accept, name="control", daemon=True).start()

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        for each in (self._socket, *self._connections):  # so that no client waits for ever
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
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
