"""Stands where systemd would."""

import os
import socket
import subprocess
import tempfile

from tests.support import DESKVOICE


class Supervised:
    """The service, with a real notify socket."""

    def __init__(self, stack):
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        self._socket = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self._socket.bind(f"{folder}/notify")
        self._socket.settimeout(60)
        environment = os.environ | {"NOTIFY_SOCKET": f"{folder}/notify", "WATCHDOG_USEC": "800000"}
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        self.process = subprocess.Popen([*DESKVOICE, "run"], env=environment, text=True, **pipes)
        stack.enter_context(self.process)
        stack.callback(self.process.kill)

    def expect(self, text):
        while text not in (message := self._socket.recv(4096).decode()):
            pass
        return message

    def stop(self):
        self.process.terminate()
        self.expect("STOPPING=1")
        return self.process.communicate()[0]
