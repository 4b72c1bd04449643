"""Random interleavings of speech, the button, alarms and slow or failing engines.

The same scripts go through the pure machine and through the real threads, under one referee.
"""

import itertools
import random
import re
import threading
from contextlib import closing

import numpy as np
import pytest

from agent.audio import OUTPUT_RATE
from agent.audio.playback import Playback
from agent.clock import VirtualClock
from agent.engines import Speech, Wake
from agent.orchestrator.decisions import Proposal
from agent.orchestrator.handler import Done
from agent.orchestrator.router import Router
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.announcements import Notice
from agent.runtime.conversation import Conversation
from agent.runtime.driver import Parts, Runtime
from agent.runtime.machine import ALARM_WAIT, Machine
from agent.runtime.mind import Mind
from agent.runtime.mouth import Mouth
from agent.runtime.turn import Origin

SECRET = "swordfish"
WOKE = on.Woke(Wake(), 0)
REQUESTS = (
    *("turn on the heater", "turn off the heater", "turn on the desk lamp", "set a timer"),
    *("ten minutes", "what time is it", "no", "stop", "why number {}", "why number {}"),
)
EVENTS = (
    *(WOKE, on.Button(True), on.Button(False), on.Interjected(), on.Talk(True), on.Talk(False)),
    *(on.Mute(True), on.Mute(False), on.Mute(False), on.Due(Notice("News."))),
    on.Due(Notice("Ring.", "alarm")),
)


def answer_to(question):
    return f"Answer {question.split()[-1]}. The password is {SECRET}. That is all."


class Referee(Machine):
    """Checks each step as it is taken. `faults` has what went wrong."""

    def __init__(self, router):
        super().__init__(router.decide, Origin(Conversation(), "", 0), "jarvis", itertools.count(1))
        self.faults, self.log = [], []
        self.addressed, self.read_back, self.heard, self.alarms = set(), {}, {}, []

    def handle(self, event, now):
        before = self.turn
        if isinstance(event, on.Heard) and self.state == "listening":
            self.heard.setdefault(event.turn, event.text)
        if isinstance(event, on.Due) and event.notice.kind == "alarm":
            self.alarms.append(now)
        try:
            actions = super().handle(event, now)
        except Exception as error:
            self.faults.append(repr(error))
            raise
        for action in actions:
            self._check(action, event, before, now)
        return actions

    def hears(self, text):
        """Of something that has reached the speaker."""
        asked = self.heard.get(self.turn and self.turn.number, "")
        stale = (number := re.match(r"Answer (\d+)", text)) and asked != f"why number {number[1]}"
        self._expect(not stale and self.turn, "a stale reply", text)
        self._expect(SECRET not in text, "a spoken secret", text)

    def _check(self, action, event, before, now):
        match action:
            case do.Report(_, fields):
                self._note(fields, event, before, now)
            case do.Listen():
                self._expect(not self.muted, "listening while muted", action)
            case do.Speak(turn, text):
                self._expect(self.turn and self.turn.number == turn, "speech out of turn", action)
                self._expect(SECRET not in text, "a spoken secret", action)
                opens = self.turn is not before
                held = text == "News." and opens and self._announcements.talking and now < 120
                self._expect(not held, "news over talk", action)
            case do.Run(turn, call) if call.effect == "consequential":
                confirmed = self.heard[turn] == "yes" and self.outcome_of(turn - 1) == "asked"
                self._expect(confirmed, "an unconfirmed effect", action)
                self._expect(self.read_back.get(turn - 1) == call.arguments, "changed", action)
            case do.Run(turn, call) if call.effect != "read":
                invited = turn in self.addressed or self.heard[turn] == "ten minutes"
                self._expect(invited, "an effect for the radio", action)

    def _note(self, fields, event, before, now):
        self.log.append(fields)
        self._expect(SECRET not in str(fields), "a logged secret", fields)
        if fields["event"] == "wake":
            self.addressed.add(fields["turn"])
        elif fields["event"] == "confirm":
            self.read_back[fields["turn"]] = fields["args"]
        elif fields.get("outcome") == "cancelled" and not isinstance(event, on.News):
            by_alarm = isinstance(event, on.Tick) and any(
                now >= t + ALARM_WAIT or (before and before.answering_since <= t)
                for t in self.alarms
            )
            by_owner = isinstance(event, on.Woke | on.Button | on.Interjected | on.Mute)
            self._expect(by_alarm or by_owner, "a turn cut short", event)

    def outcome_of(self, turn):
        return next((e["outcome"] for e in self.log if e["turn"] == turn and "outcome" in e), None)

    def _expect(self, holds, fault, about):
        if not holds:
            self.faults.append((fault, about))


class Pure:
    """Stands in for the workers, whose news comes in order, but late."""

    def __init__(self, referee):
        self.referee, self.now, self.failing = referee, 0.0, False
        self._queues = {do.Run: [], do.Interpret: [], do.Answer: [], do.Speak: []}

    def post(self, event):
        for action in self.referee.handle(event, self.now):
            queue = self._queues.get(do.Speak if isinstance(action, do.Drain) else type(action))
            if queue is not None:
                queue += self._news(action)

    def pass_time(self, seconds):
        self.now += seconds
        if (deadline := self.referee.deadline) is not None and deadline <= self.now:
            self.post(on.Tick())

    def work(self, chooser):
        for queue in self._queues.values():
            if queue and chooser.random() < 0.8:
                self.post(queue.pop(0))

    def close(self):
        pass

    def _news(self, action):
        match action:
            case do.Drain(turn):
                return [on.Drained(turn)]
            case do.Run(turn, call) if self.failing:
                return [on.Ran(turn, call, Done("Sorry."), ok=False, error="it failed")]
            case _ if self.failing:
                return [on.Failed(action.turn, "it failed")]
            case do.Run(turn, call):
                return [on.Ran(turn, call, Done(f"Did it with token = {SECRET}"))]
            case do.Interpret(turn, text):
                return [on.Proposed(turn, Proposal(text))]
            case do.Answer(turn, messages):
                return [on.Clause(turn, answer_to(messages[-1].content)), on.Answered(turn)]
            case do.Speak(turn, text, _, filler):
                return [] if filler else [on.Sounded(turn, text, 0.3)]


class Threaded:
    """The real driver, whose engines each wait for leave to take a step."""

    def __init__(self, referee):
        self.referee, self.failing = referee, False
        self._clock, self._clauses, self._leave = VirtualClock(), [None], threading.Semaphore(0)
        self._playback = Playback(lambda: 1.0, self._clock.now)
        mouth = Mouth(lambda: self, self._playback, tones=False)
        mouth.tone = lambda name: None
        mind = Mind(self, lambda: self, lambda: False)
        self._runtime = Runtime(referee, Parts(self._clock, self._perform, mind, None, mouth))

    def post(self, event):
        self._runtime.post(event)
        self._runtime.loop.wait()

    def pass_time(self, seconds):
        self._runtime.loop.submit(lambda: self._play(round(seconds * OUTPUT_RATE)))
        self._clock.advance(seconds)
        self._runtime.loop.wait()

    def work(self, chooser):
        if chooser.random() < 0.5:
            self._leave.release(chooser.randint(1, 3))
        else:
            self._leave.release(10**3)
            self._runtime.settle()
            while self._leave.acquire(blocking=False):
                pass

    def close(self):
        self._leave.release(10**3)
        assert self._runtime.close()

    def read(self, text):
        self._step()
        return Proposal(text)

    def answer(self, messages, take, schema=None):
        for word in answer_to(messages[-1].content).split():
            self._step()
            if not take(f"{word} "):
                return

    def synthesize(self, text):
        self._step()
        self._clauses.append(text)
        return Speech(0.25, [np.full(OUTPUT_RATE // 8, len(self._clauses) - 1, np.int16)] * 2)

    def _perform(self, call):
        self._step()
        return Done(f"Did it with token = {SECRET}")

    def _step(self):
        self._leave.acquire()
        if self.failing:
            raise RuntimeError(SECRET)

    def _play(self, samples):
        for number in np.unique(self._playback.take(samples)):
            self.referee.hears(self._clauses[number] or "")
        self._playback.advance(samples)


def play(rig, seed, steps=120):
    chooser, machine = random.Random(seed), rig.referee
    for step in range(steps):
        turn, luck = machine.turn, chooser.random()
        rig.failing = chooser.random() < 0.04
        if luck < 0.15:
            rig.post(chooser.choice(EVENTS))
        elif turn is None and luck < 0.6:
            rig.post(WOKE)
        elif turn and machine.state == "listening" and luck < 0.7:
            asked = turn.number - 1 in machine.read_back and chooser.random() < 0.7
            text = "yes" if asked or luck < 0.2 else chooser.choice(REQUESTS).format(step)
            rig.post(on.Heard(turn.number - (chooser.random() < 0.1), None, text))
        rig.work(chooser)
        rig.pass_time(chooser.choice([0.01, 0.1, 0.3, 0.3, 2]))
    # Whatever went before, a plain request that is left alone completes.
    rig.failing = False
    rig.post(on.Mute(False))
    for _ in range(100):
        if machine.turn is None and not machine.ringing:
            break
        if machine.ringing or machine.state == "listening":
            rig.post(on.Button(True))
            rig.post(on.Button(False))
        rig.work(chooser)
        rig.pass_time(0.3)
    rig.post(WOKE)
    number = machine.turn.number
    rig.post(on.Heard(number, None, "why number 0"))
    for _ in range(100):
        if machine.outcome_of(number):
            break
        rig.work(chooser)
        rig.pass_time(0.3)
    assert machine.outcome_of(number) == "answered", seed


@pytest.mark.parametrize(("kind", "seeds"), [(Pure, 400), (Threaded, 60)])
def test_any_interleaving_keeps_the_promises(kit, desk, kind, seeds):
    router, log = Router(kit.registry, desk.world), []
    for seed in range(seeds):
        referee = Referee(router)
        with closing(kind(referee)) as rig:
            play(rig, seed)
        assert referee.faults == [], seed
        turns = itertools.groupby((e for e in referee.log if e["turn"]), key=lambda e: e["turn"])
        kinds = [[event["event"] for event in events] for _, events in turns]
        assert all(each.index("done") == len(each) - 1 for each in kinds[:-1]), seed
        log += referee.log
    # The scripts do reach what is being promised about.
    assert sum(event.get("effect") == "consequential" for event in log) > seeds / 5
    outcomes = {event.get("outcome") for event in log}
    assert outcomes >= {"answered", "cancelled", "error", "announced", "unaddressed", "repeated"}
