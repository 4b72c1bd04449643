"""Handing work to other programs."""

import re
from typing import Annotated

import msgspec
from rapidfuzz import fuzz

from agent.handlers.world import World
from agent.jobs.brief import Task, read_task
from agent.jobs.foreman import Foreman
from agent.jobs.ledger import Brief, Job
from agent.jobs.progress import steps
from agent.language.numbers import read_whole_number
from agent.language.wording import MOST_LISTED
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler

_ALIKE = 85  # percent
_PROGRESS_WORDS = 25
REPO = "[repo, repository, project, codebase]"


def require_enabled(world: World) -> None:
    if not world.settings.jobs.enabled:
        raise DeclinedError("That's turned off in my settings.")


def foreman(world: World) -> Foreman:
    require_enabled(world)
    if world.jobs is None:
        raise DeclinedError("A replay can't do that.")
    return world.jobs


def read_repository(words: str, world: World) -> str:
    """One of the allowlist, or else it asks."""
    require_enabled(world)
    said = re.sub(r"^(?:in )?(?:the |my )?| (?:repo|repository|project)$", "", spoken(words))
    names = list(world.settings.jobs.repositories)
    if said in ("this", "that", "current", "this one"):
        found = [name for name in names if {name} == world.screen.repositories()]
    else:
        found = [name for name in names if letters(name) == letters(said)] or [
            name for name in names if fuzz.ratio(letters(name), letters(said)) >= _ALIKE
        ]
    if not names:
        raise DeclinedError("There are no repositories in my settings.")
    if len(found) != 1:
        raise UnclearError("repository", "")
    return found[0]


def _read_task(words: str, world: World) -> Task:
    require_enabled(world)
    return read_task(words, world.settings.jobs.runtimes)


def _read_number(words: str, world: World) -> int:
    return read_whole_number(spoken(words).removeprefix("job ").removeprefix("number "))


Repository = Annotated[str, Slot("In which repository?", read_repository, free=True)]
Work = Annotated[
    Task, Slot("What should it do?", _read_task, {"verb": "{}"}, free=True, quotes=True)
]
Number = Annotated[int, Slot("Which job?", _read_number)]


def read_back(world: World, repository: str, task: Task) -> str:
    kind = {"quick edit": "A quick edit", "investigation": "An investigation"}.get(task.kind)
    runtime = f", with {task.runtime}" * bool(task.runtime)
    return f"{kind or 'Research'} in {repository}{runtime}: {task.gist}. Shall I start?"


@handler(
    "job.start",
    Effect.CONSEQUENTIAL,
    patterns=[
        f"(start a job) [in, on, for] (the, my) $text:repository {REPO} ($text:task)",
        f"$text:task in (the, my) $text:repository {REPO}",
        "$looking:verb $text:task",
    ],
    question=read_back,
)
def start(world: World, repository: Repository, task: Work) -> Done:
    """Start a job in one of the repositories that the settings allow."""
    job = admit(world, repository, task)
    return Done(f"That's job {job.id}.", {"number": job.id})


@handler(
    "job.research",
    Effect.CONSEQUENTIAL,
    patterns=["$studying:verb $text:task (in my documents)"],
    question=lambda world, task: read_back(world, "your documents", task),
)
def research(world: World, task: Work) -> Done:
    """Gather what the owner's documents say about something."""
    job = admit(world, "", task)
    return Done(f"That's job {job.id}.", {"number": job.id})


@handler(
    "job.status",
    Effect.READ,
    patterns=[
        "[how is, how's, status of, what's the status of, check, check on] "
        "job $text:number (going, doing)",
        "is job $text:number [done, finished]",
    ],
    follow_ups=["[how is it going, how's it going, is it done, is it finished]"],
)
def tell_status(world: World, number: Number = 0) -> Done:
    """Tell how a job is going: by default, the latest."""
    jobs = foreman(world)
    jobs.follow(wait=2)
    job = _find(world, number, jobs.ledger.all()[:1])
    news = ""
    if jobs.trouble(job):
        news = " But I can't reach its machine."
    elif job.result is None and (progress := steps(jobs.output(job)[-100_000:])):
        news = f" Its output says: {' '.join(progress[-1].text.split()[:_PROGRESS_WORDS])[:200]}"
    return Done(job.verdict + news, {"number": job.id})


@handler("job.list", Effect.READ)
def list_jobs(world: World) -> str:
    """Tell how the latest jobs stand."""
    foreman(world).follow(wait=2)
    jobs = foreman(world).ledger.all()[:MOST_LISTED]
    return " ".join(job.verdict for job in jobs) or "There are no jobs."


@handler(
    "job.cancel",
    Effect.CONSEQUENTIAL,
    patterns=["[cancel, stop, abort, kill] job $text:number"],
    follow_ups=["[cancel, abort] [it, that]"],
    question="Cancel job {number}?",
)
def cancel(world: World, number: Number) -> str:
    """Stop a job. What it had changed stays on its branch."""
    if (job := _find(world, number, [])).result:
        raise DeclinedError(job.verdict)
    foreman(world).cancel(job)
    return f"I've told job {job.id} to stop."


def admit(world: World, repository: str, task: Task) -> Job:
    """Returns as soon as it is stored; it is sent in the background."""
    jobs = foreman(world)
    if repository:
        runtime = task.runtime or world.settings.jobs.repositories[repository].runtime
        task = msgspec.structs.replace(task, runtime=runtime)
    job = jobs.ledger.add(Brief(repository, task, jobs.asking, world.clock.wall()))
    jobs.follow()
    return job


def _find(world: World, number: int, otherwise: list[Job]) -> Job:
    job = foreman(world).ledger.get(min(number, 2**62)) if number else next(iter(otherwise), None)
    if job is None:
        raise DeclinedError("There's no such job.")
    return job
