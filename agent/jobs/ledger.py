"""The record of each job: its brief, which never changes, and its evidence."""

import secrets
from statistics import median
from typing import Any, Literal, NamedTuple

import msgspec

from agent.jobs.brief import Task
from agent.language.wording import count
from agent.store import Store

KEPT = 200  # finished jobs

How = Literal["spoken", "typed", "corrected"]
Place = Literal["room", "console", "ask"]


class Asking(msgspec.Struct, frozen=True):
    """How a brief came to be accepted."""

    place: Place = "ask"
    how: How = "typed"
    capture: float = 0.0  # seconds
    clarification: float = 0.0


class Brief(msgspec.Struct, frozen=True):
    repository: str  # none, for research in the owner's documents
    task: Task
    asking: Asking
    accepted: float  # Unix time


class Result(msgspec.Struct, frozen=True):
    state: Literal["done", "failed", "cancelled", "timed out", "lost"]
    cause: str = ""
    passed: bool | None = None  # None unless the check ran to its end
    files: int = 0
    times: dict[str, float] = {}
    diff: str = ""
    check: str = ""


class Job(NamedTuple):
    id: int
    key: str  # names it on the machine that runs it
    brief: Brief
    state: str
    dispatch: float | None  # seconds from the yes until it had been started
    result: Result | None  # without its long parts

    @property
    def branch(self) -> str:
        return f"deskvoice/job-{self.id}-{self.key[:6]}" * (self.brief.task.kind == "quick edit")

    @property
    def verdict(self) -> str:
        """From facts that code established. Nothing that the job printed is in it."""
        name, result = f"Job {self.id}", self.result
        if result is None:
            doing = {"accepted": "being sent", "queued": "waiting for its repository"}
            return f"{name} is {doing.get(self.state, self.state)}."
        if result.state != "done":
            ends = {"failed": "failed", "timed out": "ran out of time"}
            return f"{name} {ends.get(result.state, f'was {result.state}')}."
        if not self.branch:
            return f"{name} is done, and its findings are on the console."
        files = f"{count(result.files, 'file')} changed"
        checks = {True: "the checks passed", False: "the checks failed", None: "no checks were run"}
        return f"{name} has finished: {files}, and {checks[result.passed]}."


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, brief: Brief) -> Job:
        with self._store.transaction():
            [(number,)] = self._store.run(
                "INSERT INTO jobs (key, brief, state) VALUES (?, ?, 'accepted') RETURNING id",
                secrets.token_hex(16),
                msgspec.json.encode(brief),
            )
            self._store.run("DELETE FROM jobs WHERE id <= ? AND result NOT NULL", number - KEPT)
        return self._select("id = ?", number)[0]

    def get(self, number: int) -> Job | None:
        return next(iter(self._select("id = ?", number)), None)

    def all(self) -> list[Job]:
        """The newest first."""
        return self._select("true")

    def active(self) -> list[Job]:
        return self._select("result IS NULL")

    def untold(self, place: Place) -> list[Job]:
        jobs = self._select("result NOT NULL AND NOT told")
        return [job for job in reversed(jobs) if job.brief.asking.place == place]

    def evidence(self, number: int) -> tuple[str, str, str]:
        """The output, the diff and the check's output."""
        rows = self._store.run("SELECT output, diff, checked FROM jobs WHERE id = ?", number)
        return tuple(rows[0]) if rows else ("", "", "")

    def update(self, job: Job, **columns: object) -> None:
        names = ", ".join(f"{name} = ?" for name in columns)
        self._store.run(f"UPDATE jobs SET {names} WHERE key = ?", *columns.values(), job.key)

    def finish(self, job: Job, result: Result, output: str) -> None:
        short = msgspec.json.encode(msgspec.structs.replace(result, diff="", check=""))
        evidence = {"output": output, "diff": result.diff, "checked": result.check}
        self.update(job, state=result.state, result=short, **evidence)

    def medians(self) -> dict[str, dict[str, Any]]:
        """In seconds, by how the brief was given."""
        samples: dict[str, list[dict[str, float | None]]] = {}
        for job in self.all():
            asking, times = job.brief.asking, job.result.times if job.result else {}
            samples.setdefault(asking.how, []).append(
                {
                    "to accepted": asking.capture + asking.clarification,
                    "capture": asking.capture,
                    "clarification": asking.clarification,
                    "dispatch": job.dispatch,
                    "execution": times.get("running"),
                    "verification": times.get("checking"),
                }
            )
        return {
            how: {"jobs": len(rows)} | {stage: _median(rows, stage) for stage in rows[0]}
            for how, rows in samples.items()
        }

    def _select(self, condition: str, *values: object) -> list[Job]:
        query = f"SELECT id, key, brief, state, dispatch, result FROM jobs WHERE {condition}"
        decode = msgspec.json.decode
        return [
            Job(
                number,
                key,
                decode(brief, type=Brief),
                state,
                sent,
                end and decode(end, type=Result),
            )
            for number, key, brief, state, sent, end in self._store.run(
                f"{query} ORDER BY id DESC", *values
            )
        ]


def _median(rows: list[dict[str, float | None]], stage: str) -> float | None:
    values = [value for row in rows if (value := row[stage]) is not None]
    return round(median(values), 2) if values else None
