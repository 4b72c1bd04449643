"""Runs where the work is: reads one request as JSON, and writes its replies as lines of JSON.

This file is sent over the link each time, so it needs only Python 3.9 there, and git or tmux.
A job is a detached process with a folder of its own. It holds a lock there for as long as it lives.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any

MAX_OUTPUT, MAX_TAIL, MAX_DIFF = 1_000_000, 100_000, 1_000_000  # bytes
_LOOK_EVERY = 0.2  # seconds; a file that grows gives no sign
_AUTHOR = "-c", "user.name=deskvoice", "-c", "user.email=deskvoice@localhost"


class StoppedError(Exception):
    """Its message is the job's state."""


class Job:
    def __init__(self, key: str) -> None:
        state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
        self.folder = Path(state, "deskvoice-jobs", f"{int(key, 16):x}")

    def start(self, **order: Any) -> None:
        """Does nothing if it has been started, so a request may be sent again."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with (self.folder / "alive").open("a") as alive, contextlib.suppress(BlockingIOError):
            fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not (self.folder / "pid").exists():
                self._detach(order)
        _reply(started=True)

    def follow(self, offset: int) -> None:
        while True:
            alive = self._alive()
            fresh = self._read("output")[offset:]
            fresh = fresh[: fresh.rfind(b"\n") + 1] if alive else fresh
            offset += len(fresh)
            phase = self._read("phase").decode() or "queued"
            _reply(phase=phase, output=fresh.decode(errors="replace"), offset=offset)
            if not alive:
                _reply(result=json.loads(self._read("result") or '{"state": "lost"}'))
                return
            for _ in range(50):
                time.sleep(_LOOK_EVERY)
                grown = b"\n" in self._read("output")[offset:]
                if grown or not self._alive() or self._read("phase").decode() not in ("", phase):
                    break

    def cancel(self) -> None:
        if self._alive():
            os.kill(int(self._read("pid")), signal.SIGTERM)
        _reply(cancelled=True)

    def discard(self) -> None:
        if not self._alive():
            shutil.rmtree(self.folder, ignore_errors=True)
        _reply(discarded=True)

    def _detach(self, order: dict[str, Any]) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        if pid := os.fork():
            (self.folder / "pid").write_text(str(pid))
            return
        try:
            os.setsid()
            for descriptor in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            (self.folder / "result").write_text(json.dumps(Work(self.folder, **order).run()))
        finally:
            os._exit(0)

    def _alive(self) -> bool:
        try:
            with (self.folder / "alive").open() as alive:
                fcntl.flock(alive, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def _read(self, name: str) -> bytes:
        with contextlib.suppress(FileNotFoundError):
            return (self.folder / name).read_bytes()
        return b""


class Work:
    """One job, in a worktree of its own. With no `branch`, whatever it changes is thrown away."""

    def __init__(self, folder: Path, **order: Any) -> None:
        self._folder, self._tree = folder, folder / "tree"
        self._order = order
        self._result: dict[str, Any] = {"state": "failed", "times": {}}

    def run(self) -> dict[str, Any]:
        for number, state in ((signal.SIGTERM, "cancelled"), (signal.SIGALRM, "timed out")):
            signal.signal(number, lambda *_, state=state: _stop(state))
        try:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            path = self._order["path"]
            shared = Path(path, _git(path, "rev-parse", "--git-common-dir").strip())
            with (shared / "deskvoice.lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                signal.setitimer(signal.ITIMER_REAL, self._order["seconds"])
                self._in_worktree(path, self._order["branch"])
        except StoppedError as stop:
            self._result["state"] = str(stop)
        except OSError as error:
            self._result["cause"] = f"{error.filename or ''}: {error.strerror or error}".lstrip(
                ": "
            )
        return self._result

    def _in_worktree(self, path: str, branch: str) -> None:
        base = _git(path, "rev-parse", "HEAD").strip()
        _git(
            path, "worktree", "add", *(["-b", branch] if branch else ["--detach"]), self._tree, base
        )
        try:
            try:
                status = self._phase(
                    "running", self._order["command"], "output", self._order["brief"]
                )
            finally:  # what a cancelled job had done is evidence too
                if branch:
                    self._commit(base)
            if status:
                self._result["cause"] = f"it exited with status {status}"
                return
            if branch and self._order["check"]:
                self._result["passed"] = not self._phase(
                    "checking", self._order["check"], "check", ""
                )
            self._result["state"] = "done"
        finally:
            _ignore_stops()
            with contextlib.suppress(FileNotFoundError):
                self._result["check"] = (
                    (self._folder / "check").read_bytes().decode(errors="replace")
                )
            _git(path, "worktree", "remove", "--force", self._tree)

    def _commit(self, base: str) -> None:
        tree = self._tree
        _git(tree, "add", "--all")
        if _git(tree, "diff", "--cached", "--name-only"):
            message = f"--message={self._order['title']}"
            _git(tree, *_AUTHOR, "commit", "--no-verify", "--no-gpg-sign", message)
        self._result["files"] = _git(tree, "diff", "--name-only", base, "HEAD").count("\n")
        diff = _git(tree, "diff", "--no-color", "--no-ext-diff", base, "HEAD")
        self._result["diff"] = diff[:MAX_DIFF] + "\n[the rest is on the branch]" * (
            len(diff) > MAX_DIFF
        )

    def _phase(self, name: str, command: list[str], log: str, given: str) -> int:
        (self._folder / "phase").write_text(name)
        (self._folder / "input").write_text(given, "utf-8")
        began = time.monotonic()
        with (self._folder / "input").open() as source:
            pipes = {"stdin": source, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            process = subprocess.Popen(command, cwd=self._tree, start_new_session=True, **pipes)  # type: ignore[call-overload]
        keeper = threading.Thread(
            target=_keep, args=(process.stdout, self._folder / log), daemon=True
        )
        keeper.start()
        try:
            return int(process.wait())
        finally:
            with contextlib.suppress(OSError):  # with all that it has left running
                os.killpg(process.pid, signal.SIGKILL)
            keeper.join(2)
            self._result["times"][name] = time.monotonic() - began


def terminal(session: str, socket: str, keys: str = "", enter: bool = False) -> None:
    """Types `keys`, then perhaps Enter, and replies with the screen."""

    def tmux(*arguments: str, given: str = "") -> str:
        return _output(["tmux", "-u", *["-S", socket] * bool(socket), *arguments], given)

    target = "-t", f"={session}:"
    if keys:  # through a buffer, as tmux would read a final semicolon in an argument
        tmux("load-buffer", "-b", "deskvoice", "-", given=keys)
        tmux("paste-buffer", "-d", "-b", "deskvoice", *target)
        time.sleep(_LOOK_EVERY)  # for the program there to show them
    if enter:
        tmux("send-keys", *target, "Enter")
    _reply(screen=tmux("capture-pane", "-p", "-J", *target))


def _keep(pipe: IO[bytes], log: Path) -> None:
    """The start, and the end, where the verdict is."""
    size, tail = 0, b""
    with log.open("wb", buffering=0) as file:
        while chunk := os.read(pipe.fileno(), 65_536):
            room = max(MAX_OUTPUT - size, 0)
            file.write(chunk[:room])
            size, tail = size + len(chunk), (tail + chunk[room:])[-MAX_TAIL:]
        file.write(b"\n[some output was left out]\n" * (size > MAX_OUTPUT + MAX_TAIL) + tail)


def _stop(state: str) -> None:
    _ignore_stops()
    raise StoppedError(state)


def _ignore_stops() -> None:
    for number in (signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, lambda *_: None)


def _git(folder: str | Path, *arguments: str | Path) -> str:
    return _output(["git", "-C", folder, *arguments], "")


def _output(command: list[Any], given: str) -> str:
    done = subprocess.run(
        command, input=given, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise OSError(done.stderr.strip().rpartition("\n")[2] or f"{command[0]} failed")
    return done.stdout


def _reply(**fields: Any) -> None:
    print(json.dumps(fields), flush=True)


def main() -> None:
    request = json.loads(sys.stdin.readline())
    operation = request.pop("operation")
    try:
        if operation == "terminal":
            terminal(**request)
        else:
            getattr(Job(request.pop("key")), operation)(**request)
    except BrokenPipeError:
        pass
    except OSError as error:
        _reply(error=str(error))


if __name__ == "__main__":
    main()
