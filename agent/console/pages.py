"""The pages. Jinja escapes every value, so what a user or a job wrote stays text."""

from datetime import datetime
from typing import Any

import segno
from flask import Blueprint, abort, render_template, request

from agent.audit import Entry
from agent.console.seat import seat
from agent.handlers import goal, review, terminal
from agent.handlers.when import say_when
from agent.jobs.progress import steps
from agent.language.durations import say_duration
from agent.language.secrets import redact
from agent.orchestrator.handler import DeclinedError

views = Blueprint("pages", __name__)

_TURNS = 20
_MOST = 200  # rows of one kind
_LOG_LINES = 2000
_WAIT = 25.0  # seconds


@views.app_context_processor
def _for_every_page() -> dict[str, Any]:
    here = seat()
    return {
        "seat": here,
        "version": here.world.screen.version,
        "state": here.device.runtime.machine.state,
        "settings": here.world.settings,
        "troubles": here.world.health.troubles,
        "draft": here.device.clerk and here.device.clerk.draft,
        "news": here.world.jobs.ledger.untold("console") if here.world.jobs else [],
    }


@views.app_template_filter()
def moment(unix: float) -> str:
    local: datetime = seat().world.time.local(unix)
    return f"{local:%a %H:%M}"


@views.get("/")
def home() -> str:
    turns = [_turn(entry) for entry in reversed(seat().world.audit.latest(_TURNS))]
    longest = max((sum(turn["seconds"].values()) for turn in turns), default=0)
    return render_template("home.html", turns=turns, longest=longest or 1)


@views.get("/timers")
def timers() -> str:
    world = seat().world
    alerts = [
        (
            each,
            f"paused, {say_duration(round(each.left))} left"
            if each.paused
            else say_when(world, each),
        )
        for each in world.alerts.all()[:_MOST]
    ]
    return render_template("timers.html", alerts=alerts)


@views.get("/lists")
def all_lists() -> str:
    world = seat().world
    contents = {name: world.lists.items(name) for name in world.lists.names()}
    return render_template("lists.html", lists=contents, most=_MOST)


@views.get("/memories")
def memories() -> str:
    world = seat().world
    return render_template(
        "memories.html", memories=world.memories.newest(_MOST), total=len(world.memories)
    )


@views.get("/jobs")
@views.get("/repositories/<repository>")
def jobs(repository: str = "") -> str:
    world = seat().world
    if repository and repository not in world.settings.jobs.repositories:
        abort(404)
    assert world.jobs
    listed = [job for job in world.jobs.ledger.all() if repository in ("", job.brief.repository)]
    return render_template("jobs.html", jobs=listed, repository=repository)


@views.get("/jobs/<int(max=1000000000):number>")
def job(number: int) -> str:
    foreman = seat().world.jobs
    if foreman is None or (found := foreman.ledger.get(number)) is None:
        abort(404)
    _, diff, check = foreman.ledger.evidence(number)
    return render_template(
        "job.html",
        job=found,
        repository=found.brief.repository,
        trouble=redact(foreman.trouble(found) or (found.result.cause if found.result else "")),
        log=steps(foreman.output(found))[-_LOG_LINES:],
        diff=diff.splitlines(),
        check=redact(check),
    )


@views.get("/goals")
def goals() -> str:
    world = seat().world
    standing = {name: goal.steps(world, name) for name in goal.names(world)}
    proposals = review.proposals(world) if world.settings.jobs.enabled else []
    return render_template("goals.html", goals=standing, proposals=proposals)


@views.get("/terminals")
def terminals() -> str:
    world, screens = seat().world, {}
    for name in world.settings.jobs.terminals:
        try:
            screens[name] = redact(terminal.screen(world, name)).rstrip()
        except DeclinedError as reason:
            screens[name] = str(reason)
    return render_template("terminals.html", screens=screens)


@views.get("/pair")
def pair() -> str:
    return render_template(
        "pair.html", code=segno.make(seat().address()).svg_data_uri(scale=7, light="#fff")
    )


@views.get("/changes")
def changes() -> dict[str, Any]:
    """Answers once there is something new, or after a while."""
    screen, seen = seat().world.screen, request.args.get("seen", 0, type=int)
    page, repository = (request.args.get(name, "")[:100] for name in ("page", "repository"))
    screen.wait(page, repository, seen, _WAIT)
    asked_at, destination = screen.destination
    return {"version": screen.version, "go": destination if asked_at > seen else ""}


@views.post("/leave")
def leave() -> tuple[str, int]:
    seat().world.screen.leave(request.args.get("page", ""))
    return "", 204


def _turn(entry: Entry) -> dict[str, Any]:
    def each(kind: str, field: str) -> list[str]:
        return [
            str(event[field]) for event in entry.events if event["event"] == kind and field in event
        ]

    done = entry.events[-1]
    return {
        "time": entry.time,
        "heard": "(expired)" if entry.expired else entry.request,
        "said": " ".join(each("say", "text")),
        "route": ", ".join(dict.fromkeys(each("intent", "route")))
        or "llm" * (done["outcome"] == "answered"),
        "handlers": ", ".join(dict.fromkeys(each("intent", "handler") + each("call", "handler"))),
        "outcome": done["outcome"],
        "seconds": done["seconds"],
    }
