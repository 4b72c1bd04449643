"""Threads that each work through a queue, and a way to wait until all have run dry."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable

from agent.health import describe

log = logging.getLogger(__name__)

Task = Callable[[], object]
_JOIN = 5.0  # seconds


class Crew:
    def __init__(self) -> None:
        self._workers: list[Worker] = []
        self._unfinished = 0
        self._lock = threading.Condition()

    def hire(self, name: str, patience: float = 30, *, thorough: bool = False) -> "Worker":
        """A task may take `patience` seconds. A thorough worker finishes its queue to stop."""
        self._workers.append(Worker(name, self._count, patience, thorough))
        return self._workers[-1]

    def stuck(self) -> list[str]:
        """The workers that have been at one task for too long."""
        return [worker.name for worker in self._workers if time.monotonic() > worker.due]

    def settle(self) -> None:
        """Returns once no task is queued or running, including those that tasks have queued."""
        with self._lock:
            self._lock.wait_for(lambda: not self._unfinished)

    def close(self) -> bool:
        """Whether every worker stopped. If one did not, its engine must not be closed under it."""
        for worker in self._workers:
            worker.stop()
        stuck = [worker.name for worker in self._workers if not worker.join()]
        if stuck:
            log.error("still busy at exit: %s", ", ".join(stuck))
        return not stuck

    def _count(self, change: int) -> None:
        with self._lock:
            self._unfinished += change
            if not self._unfinished:
                self._lock.notify_all()


class Worker:
    def __init__(
        self, name: str, count: Callable[[int], None], patience: float, thorough: bool
    ) -> None:
        self.name = name
        self.due = math.inf  # when the task in hand should be over
        self._patience = patience
        self._thorough = thorough
        self._count = count
        self._tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return self._tasks.qsize()

    def submit(self, task: Task) -> None:
        self._count(1)
        self._tasks.put(task)

    def stop(self) -> None:
        self._stopping = not self._thorough
        self.submit(lambda: setattr(self, "_stopping", True))

    def wait(self) -> None:
        """Until the tasks so far are done, or for a few seconds."""
        reached = threading.Event()
        self.submit(reached.set)
        reached.wait(_JOIN)

    def join(self) -> bool:
        self._thread.join(_JOIN)
        return not self._thread.is_alive()

    def _run(self) -> None:
        last_fault = ""
        while not self._stopping:
            task = self._tasks.get()
            self.due = time.monotonic() + self._patience
            try:
                task()
            except Exception as error:  # one bad task must not take the thread with it
                if (fault := describe(error)) != last_fault:  # or one could come with every frame
                    log.error("%s: %s", self.name, fault)
                last_fault = fault
            finally:
                self.due = math.inf
                self._count(-1)
