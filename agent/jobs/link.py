"""Takes a request to the runner: over SSH, through the owner's unit, or in a child process."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from agent.errors import DeskvoiceError
from agent.settings.jobs import Host

# The whole of the command, always. The program and then the request follow on its input.
BOOTSTRAP = "import json,sys;exec(json.loads(sys.stdin.readline()))"
_SSH_OPTIONS = (
    *("BatchMode=yes", "StrictHostKeyChecking=yes", "ConnectTimeout=10", "ForwardAgent=no"),
    *("ServerAliveInterval=10", "ClearAllForwardings=yes"),
)
_PATIENCE = 15.0  # seconds, for a request with one reply


class LinkError(DeskvoiceError):
    pass


class Link:
    def __init__(self, host: Host | None, home: Path) -> None:
        self._host = host
        self._home = home
        self.drop: Callable[[], object] = lambda: None  # ends the exchange, from any thread

    def ask(self, operation: str, **fields: object) -> dict[str, Any]:
        giving_up = threading.Timer(_PATIENCE, lambda: self.drop())
        giving_up.daemon = True
        giving_up.start()
        try:
            with closing(self.stream(operation, **fields)) as replies:
                return next(replies)
        finally:
            giving_up.cancel()

    def stream(self, operation: str, **fields: object) -> Generator[dict[str, Any], None, None]:
        """The replies. Raises LinkError where they end, as the caller knows the last one."""
        request = json.dumps(_program()), json.dumps({"operation": operation, **fields})
        try:
            with self._open("".join(f"{line}\n" for line in request).encode()) as lines:
                for line in lines:
                    if line.startswith(b"{"):  # a login script may have printed something
                        if "error" in (reply := json.loads(line)):
                            raise LinkError(str(reply["error"]))
                        yield reply
        except (OSError, ValueError) as error:
            raise LinkError(f"the link failed: {error}") from None
        raise LinkError(f"{self._host.address if self._host else 'the runner'} does not answer")

    @contextmanager
    def _open(self, request: bytes) -> Iterator[IO[bytes]]:
        # Set by the sandboxed service's unit, which must start nothing itself.
        if self._host is None and (path := os.environ.get("DESKVOICE_JOBS_SOCKET")):
            if not Path(path).exists():
                raise LinkError("jobs on this machine need `sudo deskvoice install --jobs`")
            with socket.socket(socket.AF_UNIX) as unit:
                unit.connect(path)
                self.drop = partial(_hang_up, unit)
                unit.sendall(request)
                with unit.makefile("rb") as lines:
                    yield lines
            return
        command = self._ssh(self._host) if self._host else [sys.executable, "-Ic", BOOTSTRAP]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet) as process:
            assert process.stdin and process.stdout
            self.drop = process.kill
            try:
                process.stdin.write(request)
                process.stdin.close()
                yield process.stdout
            finally:
                process.kill()

    def _ssh(self, host: Host) -> list[str]:
        command = ["ssh", "-T", "-p", str(host.port), *(f"-o{each}" for each in _SSH_OPTIONS)]
        if host.identity:
            command += ["-i", str(self._home / host.identity), "-oIdentitiesOnly=yes"]
        if host.known_hosts:
            command += [f'-oUserKnownHostsFile="{self._home / host.known_hosts}"']
        return [*command, "--", host.address, f"python3 -Ic '{BOOTSTRAP}'"]


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _program() -> str:
    return (files("agent.jobs") / "runner.py").read_text()
