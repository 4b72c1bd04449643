"""Goals: steps to take in order. One that names a repository is a job, and needs its own yes."""

import re
from typing import Annotated, NamedTuple

import msgspec

from agent.handlers import job
from agent.handlers.slots import read_name
from agent.handlers.world import World
from agent.jobs.brief import read_task
from agent.language.wording import count, say_some
from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler


class Step(msgspec.Struct, frozen=True):
    step: int
    goal: str
    text: str
    repository: str


class Standing(NamedTuple):
    step: Step
    state: str  # "to do", "done", or the state of a job that is not over
    job: int | None


def steps(world: World, goal: str) -> list[Standing]:
    """A step whose job failed, or failed its checks, is to do again."""
    found = []
    query = "SELECT id, text, repository, done, job FROM steps WHERE goal = ? ORDER BY id"
    for number, text, repository, done, job_id in world.store.run(query, goal):
        work = world.jobs.ledger.get(job_id) if job_id and world.jobs else None
        result = work and work.result
        done = done or (result and result.state == "done" and result.passed is not False)
        state = "done" if done else work.state if work and not result else "to do"
        found.append(Standing(Step(number, goal, text, repository), state, job_id))
    return found


def names(world: World) -> list[str]:
    return [name for (name,) in world.store.run("SELECT name FROM goals ORDER BY rowid")]


def _read_new(words: str, world: World) -> str:
    job.require_enabled(world)
    return spoken(read_name(words, world))


def _read_goal(words: str, world: World) -> str:
    job.require_enabled(world)
    said = re.sub(r"^(?:next step ?)?(?:the |my )?| goal$", "", spoken(words))
    if not (known := names(world)) or (said and said not in known):
        raise DeclinedError("You have no such goal." if known else "You have no goals.")
    if not said and len(known) > 1:
        raise UnclearError("goal", "")
    return said or known[0]


def _read_next(words: str, world: World) -> Step:
    goal = _read_goal(words, world)
    if (standing := next((s for s in steps(world, goal) if s.state != "done"), None)) is None:
        raise DeclinedError(f"The {goal} goal has no steps left.")
    if standing.state != "to do":
        raise DeclinedError(f"The next step is job {standing.job}, which isn't over yet.")
    return standing.step


Goal = Annotated[str, Slot("Which goal?", _read_goal, free=True)]
Next = Annotated[Step, Slot("Of which goal?", _read_next, {"next": "next step"}, free=True)]
_GOAL = "(the, my) $text:goal goal"


@handler(
    "goal.create",
    Effect.REVERSIBLE,
    patterns=["[create, make, start] a (new) goal [called, named] $text:goal"],
)
def create(
    world: World, goal: Annotated[str, Slot("What shall I call it?", _read_new, free=True)]
) -> str:
    """Start a goal, with no steps."""
    world.store.run("INSERT OR IGNORE INTO goals VALUES (?)", goal)
    return f"The {goal} goal is ready."


@handler(
    "goal.add",
    Effect.REVERSIBLE,
    patterns=[
        f"add (a step) to {_GOAL} $text:text",
        f"add (a step) to {_GOAL} in (the, my) $text:named {job.REPO} $text:text",
        f"add (the step) $text:text to {_GOAL}",
    ],
)
def add(
    world: World,
    goal: Goal,
    text: Annotated[str, Slot("What's the step?", free=True, quotes=True)],
    named: Annotated[str, Slot(free=True)] = "",
) -> str:
    """Add a step to a goal."""
    try:
        repository = named and job.read_repository(named, world)
        if repository:
            read_task(text, ())
    except (UnclearError, ValueError):
        raise DeclinedError("I don't know that repository, or what to do there.") from None
    world.store.run("INSERT INTO steps VALUES (NULL, ?, ?, ?, false, NULL)", goal, text, repository)
    where = f", in {repository}" * bool(repository)
    return f"That's step {len(steps(world, goal))} of the {goal} goal{where}."


def _read_back(world: World, step: Step) -> str:
    return job.read_back(world, step.repository, read_task(step.text, world.settings.jobs.runtimes))


@handler(
    "goal.next",
    Effect.CONSEQUENTIAL,
    patterns=["[do, start, take] the next step [of, in, for] (the, my) $text:step goal"],
    question=_read_back,
    harmless=lambda world, step: not step.repository,
)
def take_next(world: World, step: Next) -> str | Done:
    """Start a goal's next step if it is a job, or else tell it."""
    if not step.repository:
        return f"The next step is yours: {step.text}."
    started = job.admit(world, step.repository, read_task(step.text, world.settings.jobs.runtimes))
    world.store.run("UPDATE steps SET job = ? WHERE id = ?", started.id, step.step)
    return Done(f"That's job {started.id}.", undo=_cannot_undo)


def _cannot_undo() -> None:
    raise DeclinedError("I can't undo that, but you can cancel the job.")


@handler(
    "goal.tick",
    Effect.REVERSIBLE,
    patterns=["[tick off, skip] the next step [of, in, for] (the, my) $text:step goal"],
)
def tick(world: World, step: Next) -> str:
    """Mark a goal's next step as done."""
    world.store.run("UPDATE steps SET done = true WHERE id = ?", step.step)
    return f"Ticked off: {step.text}."


@handler("goal.status", Effect.READ, patterns=[f"[how is, how's, read, check] {_GOAL} (going)"])
def tell_goals(world: World, goal: Goal = "") -> str:
    """Tell how a goal stands, or all of them."""
    job.require_enabled(world)
    described = []
    for name in [goal] if goal else names(world):
        left = [each.step.text for each in steps(world, name) if each.state != "done"]
        following = f", and the next is: {left[0]}" if left else ""
        described.append(f"{name} has {count(len(left), 'step')} left{following}")
    return f"{say_some(described)}." if described else "You have no goals."


@handler(
    "goal.delete",
    Effect.CONSEQUENTIAL,
    patterns=[f"[delete, remove, drop] {_GOAL}"],
    question="Delete the {goal} goal, with its steps?",
)
def delete(world: World, goal: Goal) -> str:
    """Delete a goal. Its jobs go on."""
    with world.store.transaction():
        world.store.run("DELETE FROM steps WHERE goal = ?", goal)
        world.store.run("DELETE FROM goals WHERE name = ?", goal)
    return f"Deleted the {goal} goal."
