"""Talks to the running service: a line of JSON for each request, and lines of JSON back."""

import contextlib
import json
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent.errors import DeskvoiceError

SOCKET_NAME = "control.sock"


class Desk:
    def replies(self, kind: str, **fields: object) -> Iterator[dict[str, Any]]:
        """To one of the requests in `agent.service.requests`."""
        raise NotImplementedError

    def request(self, kind: str, **fields: object) -> dict[str, Any]:
        return next(self.replies(kind, **fields))

    def ask(self, text: str, source: str, fresh: bool, dry_run: bool) -> Iterator[dict[str, Any]]:
        for event in self.replies("Ask", text=text, source=source, fresh=fresh, dry_run=dry_run):
            yield event
            if event["event"] == "done":
                return


class Client(Desk):
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._replies = connection.makefile("rb")

    @classmethod
    def connect(cls, home: Path) -> "Client | None":
        """None if no service is running."""
        connection = socket.socket(socket.AF_UNIX)
        try:
            with contextlib.chdir(home):  # the whole path may be too long for a socket's name
                connection.connect(SOCKET_NAME)
        except OSError as error:
            connection.close()
            if isinstance(error, PermissionError):
                remedy = "join the group that owns it, and log in again"
                raise DeskvoiceError(f"{home}: permission denied; {remedy}") from None
            return None
        return cls(connection)

    def replies(self, kind: str, **fields: object) -> Iterator[dict[str, Any]]:
        with contextlib.suppress(OSError):  # the missing reply will tell
            self._connection.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")
        while True:
            yield self._receive()

    def close(self) -> None:
        self._replies.close()
        self._connection.close()

    def _receive(self) -> dict[str, Any]:
        try:
            reply: dict[str, Any] = json.loads(self._replies.readline())
        except (OSError, ValueError):
            raise DeskvoiceError("the service stopped before it had answered") from None
        if "refused" in reply:
            raise DeskvoiceError(reply["refused"])
        return reply


def request(home: Path, kind: str, **fields: object) -> dict[str, Any] | None:
    """One request to the service. None if there is no service."""
    if (client := Client.connect(home)) is None:
        return None
    with contextlib.closing(client):
        return client.request(kind, **fields)
