"""What the console's forms do. Each ends back on the page that it came from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import msgspec
from flask import Blueprint, redirect, request
from werkzeug.wrappers import Response

from agent.console.seat import seat
from agent.errors import DeskvoiceError
from agent.handlers import alarm, job
from agent.handlers.when import read_alarm_time
from agent.jobs.brief import Kind, Task
from agent.knowledge.lists import Lists
from agent.knowledge.memories import Memories
from agent.language.secrets import NOT_KEPT, redact
from agent.orchestrator.decisions import Call
from agent.orchestrator.handler import DeclinedError
from agent.runtime import MAX_TEXT

views = Blueprint("edits", __name__)

_ID = "<int(max=1000000000):number>"


def _form(path: str) -> Callable[[Callable[..., None]], Any]:
    def declare(function: Callable[..., None]) -> Any:
        @wraps(function)
        def view(**named: object) -> Response:
            try:
                function(**named)
            except (DeclinedError, DeskvoiceError) as reason:
                seat().reply, seat().question = str(reason), None
                seat().world.screen.change()
            back = (request.referrer or "").removeprefix(request.host_url)
            return redirect(f"{request.host_url}{back * (back != request.referrer)}", 303)

        return views.post(path)(view)

    return declare


def _text(field: str = "text") -> str:
    text = " ".join(request.form.get(field, "").split())
    if len(text) > MAX_TEXT:
        raise DeclinedError("That's too long for me.")
    if redact(text) != text:
        raise DeclinedError(NOT_KEPT)
    return text


def _rewrite(kept: Lists | Memories, number: int) -> None:
    text = "" if "remove" in request.form else _text()
    seat().change(lambda: kept.rewrite(number, text) if text else kept.remove(number))


@_form("/ask")
def ask() -> None:
    typing = request.form.get("typing", 0.0, type=float)
    seat().ask(request.form.get("text", "")[: MAX_TEXT + 1], typing if 0 < typing < 3600 else 0)


@_form(f"/answer/{_ID}")
def answer(number: int) -> None:
    """Only the question that was on the page: another page may have raised a newer one."""
    with seat().lock:
        if (question := seat().question) is None or question.turn != number:
            raise DeclinedError("That question is no longer open.")
        seat().ask("yes" if "yes" in request.form else "no")


@_form("/withdraw")
def withdraw() -> None:
    seat().withdraw()


@_form(f"/draft/{_ID}")
def submit_draft(number: int) -> None:
    """The button is the yes, and it is for the brief as the form has it."""
    here, clerk = seat(), seat().device.clerk
    assert clerk
    with here.lock:
        here.withdraw()
        if (draft := clerk.draft) is None or draft.turn != number:
            raise DeclinedError("That brief is no longer waiting.")
        if "remove" in request.form:
            clerk.drop_draft()
            here.ask("no")
            return
        fields = {name: _text(name) for name in Task.__struct_fields__}
        repository, jobs = _text("repository"), here.world.settings.jobs
        task = msgspec.convert(fields, Task) if fields["kind"] in get_args(Kind) else None
        known = repository in jobs.repositories and fields["runtime"] in ("", *jobs.runtimes)
        if not (task and task.text and known):
            raise DeclinedError("That brief is not complete.")
        same = {"repository": repository, **fields} == draft.fields
        clerk.admitting = draft if same else draft._replace(how="corrected")
        try:
            here.ask(Call(job.start, {"repository": repository, "task": task}, job.start.effect))
        finally:
            clerk.admitting = None


@_form("/mute")
def mute() -> None:
    controls, wanted = seat().world.controls, "on" in request.form
    seat().change(lambda: controls.mute(wanted))


@_form(f"/alerts/{_ID}")
def edit_alert(number: int) -> None:
    world, form, when = seat().world, request.form.copy(), _text()

    def edit() -> None:
        for alert in (each for each in world.alerts.all() if each.id == number):
            if "pause" in form and alert.kind == "timer":
                world.alerts.adjust(alert, alert.left, paused=not alert.paused)
            elif "remove" in form:
                world.alerts.remove([alert])
            else:
                try:
                    alarm.move(world, alert, read_alarm_time(when, world))
                except ValueError:
                    raise DeclinedError("That isn't a time, or a length of time.") from None

    seat().change(edit)


@_form("/lists")
def add_item() -> None:
    world, name, text = seat().world, _text("name"), _text()
    if text and name in world.lists.names():
        seat().change(lambda: world.lists.put(name, [text]))


@_form(f"/items/{_ID}")
def edit_item(number: int) -> None:
    _rewrite(seat().world.lists, number)


@_form(f"/memories/{_ID}")
def edit_memory(number: int) -> None:
    _rewrite(seat().world.memories, number)


@_form(f"/jobs/{_ID}")
def edit_job(number: int) -> None:
    foreman = seat().world.jobs
    if foreman is None or (found := foreman.ledger.get(number)) is None:
        return
    if "seen" in request.form:
        seat().change(lambda: foreman.ledger.update(found, told=True))
    else:
        foreman.cancel(found)
