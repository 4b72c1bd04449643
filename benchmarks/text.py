"""What people say to assistants, typed to `deskvoice ask --each --dry-run`."""

import json
import os
import subprocess
import sys
from collections import defaultdict

from benchmarks.harness import scratch, share

FAMILIES = {
    label: families.split()
    for families, labels in {
        "timer": "timer",
        "alarm": "alarm alarm_set alarm_query alarm_remove",
        "clock": "time date datetime_query",
        "math": "calculator",
        "convert": "measurement_conversion",
        "list": "shopping_list shopping_list_update lists_createoradd lists_query",
        "reminder memory": "reminder_update",
        "volume": "change_volume audio_volume_up audio_volume_down",
    }.items()
    for label in labels.split()
}
UNRELATED = {
    *("oos", "transfer", "pay_bill", "freeze_account", "book_flight", "book_hotel"),
    *("cancel_reservation", "pin_change", "cook_time", "pto_request", "email_query"),
    *("transport_ticket", "qa_factoid", "social_post"),
}
# Those that the corpus's recordings name. Nothing connects to the broker in a dry run.
HOUSE = """
mqtt.broker = "mqtt://127.0.0.1:1"
[devices]
"Standing Light" = { kind = "lamp", pin = 5, room = "Office" }
"Bed Light" = { kind = "lamp", pin = 6, room = "Bedroom" }
"Counter Light" = { kind = "lamp", rgb_pins = [7, 8, 9], room = "Kitchen" }
EcoBee = { kind = "sensor", topic = "ecobee", measures = "temperature" }
"Outdoor Humidity" = { kind = "sensor", topic = "outdoor", measures = "humidity" }
"""


def deskvoice(*arguments, lines=()):
    """The events of each source, in order."""
    home = scratch() / "house"
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(HOUSE)
    done = subprocess.run(
        [sys.executable, "-m", "agent", *arguments, "--dry-run", "--json"],
        input="".join(f"{line}\n" for line in lines),
        env=os.environ | {"DESKVOICE_HOME": str(home)},
        stdout=subprocess.PIPE,
        text=True,
    )
    events = defaultdict(list)
    for event in map(json.loads, done.stdout.splitlines()):
        events[event["source"]].append(event)
    return list(events.values())


def of(kind, events):
    return [event for event in events if event["event"] == kind]


def labelled(folder):
    """Each with whether it is held out: every other sentence of a label was never looked at."""
    seen = defaultdict(int)
    for name in ("clinc150", "slurp"):
        for entry in _read(folder / f"text/{name}.jsonl"):
            seen[entry["label"]] += 1
            yield entry["text"], entry["label"], seen[entry["label"]] % 2 == 0


def route(label, events):
    """By which it reached its family, if it did."""
    routes = {each["handler"].partition(".")[0]: each["route"] for each in of("intent", events)}
    return next((routes[family] for family in FAMILIES[label] if family in routes), None)


def changes(events):
    return any(call["effect"] != "read" for call in of("call", events))


def sentences(folder):
    timers = _read(folder / "text/timers.jsonl")
    turns = deskvoice("ask", "--each", lines=[each["text"] for each in timers])
    exact = sum(
        [call["args"].get("duration") for call in of("call", events)] == [each["seconds"]]
        for each, events in zip(timers, turns, strict=True)
    )
    rows = [["Typed: timers with the exact duration", share(exact, len(timers))]]
    cases = [each for each in labelled(folder) if each[1] in FAMILIES or each[1] in UNRELATED]
    turns = deskvoice("ask", "--each", lines=[text for text, *_ in cases])
    results = [(*case[1:], events) for case, events in zip(cases, turns, strict=True)]
    reached = []
    for name, half in (("seen", False), ("held-out", True)):
        routes = [route(l, e) for l, held, e in results if l in FAMILIES and held == half]  # noqa: E741
        reached += filter(None, routes)
        count = len(routes) - routes.count(None)
        rows.append([f"Typed: reach their family, {name} half", share(count, len(routes))])
    others = [changes(events) for label, _, events in results if label in UNRELATED]
    rows.append(["Typed: of those, with no LLM", share(reached.count("text"), len(reached))])
    rows.append(["Typed: unrelated ones that change state", share(sum(others), len(others))])
    return {"rows": [[*row, ""] for row in rows]}


def recordings(folder):
    labels = _read(folder / "commands/labels.jsonl")
    typed = deskvoice("ask", "--each", lines=[each["text"] for each in labels])
    heard = deskvoice("replay", "--button", *(folder / "commands" / e["audio"] for e in labels))
    same = sum(_calls(one) == _calls(other) for one, other in zip(typed, heard, strict=True))
    row = "Recorded commands that make the call of their text", share(same, len(labels)), ""
    return {"rows": [row]}


def _calls(events):
    return str([(call["handler"], call["args"]) for call in of("call", events)]).lower()


def _read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
