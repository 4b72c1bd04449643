"""The state machine alone: no threads, no sound, and time as a number."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.engines import Wake
from agent.orchestrator.decisions import Proposal
from agent.orchestrator.router import Router
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.conversation import Conversation
from agent.runtime.machine import ALARM_WAIT, STALL, Machine
from agent.runtime.turn import Origin
from tests.support import Events

WOKE = on.Woke(Wake(), 0)
TAP = on.Button(True), on.Button(False)


class Bench:
    def __init__(self, router):
        room = Origin(Conversation(), "room", 0)
        self.machine = Machine(router.decide, room, "jarvis", itertools.count(1))
        self.now = 0.0
        self.actions = []

    def send(self, *events, after=0.1):
        """The actions that follow. Each event comes `after` the one before."""
        start = len(self.actions)
        for event in events:
            self.now += after
            self.actions += self.machine.handle(event, self.now)
        return self.actions[start:]

    @property
    def events(self):
        return Events(action.fields for action in self.actions if isinstance(action, do.Report))

    def of(self, kind):
        return [action for action in self.actions if isinstance(action, kind)]


@pytest.fixture
def router(kit, desk):
    return Router(kit.registry, desk.world)


@pytest.fixture
def bench(router):
    return Bench(router)


WHY = "why is the sky blue"
QUESTION = [WOKE, on.Heard(1, None, WHY), on.Proposed(1, Proposal(WHY))]
STAGES = {
    "listening": [WOKE],
    "thinking": QUESTION,
    "speaking": [*QUESTION, on.Clause(1, "Because"), on.Sounded(1, "Because")],
}


@pytest.mark.parametrize("stage", STAGES)
def test_the_button_cancels_any_turn_and_late_news_is_dropped(bench, stage):
    bench.send(*STAGES[stage])
    assert bench.machine.state == stage
    assert do.Hush() in bench.send(*TAP)
    assert bench.events.outcomes == ["cancelled"]
    assert bench.machine.state == ("idle" if stage == "listening" else "listening")
    assert bench.send(on.Heard(1, None, "stop"), on.Clause(1, "late"), on.Drained(1)) == []


def test_a_pause_starts_work_but_no_effect(bench):
    bench.send(WOKE)
    assert bench.send(on.Paused(1, "turn on the desk lamp")) == []
    [prefill] = bench.send(on.Paused(1, "why is the sky blue"))
    assert isinstance(prefill, do.Prefill) and bench.machine.state == "listening"


def test_a_bouncing_button_starts_one_turn(bench):
    bench.send(*TAP * 3, on.Button(True), after=0.004)
    assert len(bench.events.of("wake")) == 1 and bench.of(do.Hold)[-1].grip == "held"
    assert bench.send(on.Button(False), after=2) == [do.Hold(1, "released")]


def test_an_answer_is_listened_for_only_once_the_question_has_been_heard(bench):
    bench.send(WOKE, on.Heard(1, None, "turn on the heater"), on.Sounded(1, "Turn on the heater?"))
    assert len(bench.of(do.Listen)) == 1
    assert do.Listen(2) in bench.send(on.Drained(1))
    bench.send(on.Heard(2, None, "yes"))
    assert [run.call.arguments for run in bench.of(do.Run)] == [{"name": "heater", "state": "on"}]


@pytest.mark.parametrize(
    "between",
    [
        [on.Drained(1), on.HeardNothing(2, "silence")],
        [on.Mute(True), on.Drained(1), on.Mute(False)],
        [],
    ],
)
def test_a_yes_at_any_other_time_confirms_nothing(bench, between):
    bench.send(WOKE, on.Heard(1, None, "turn on the heater"), *between, WOKE)
    bench.send(on.Heard(bench.machine.turn.number, None, "yes"))
    assert bench.of(do.Run) == []


def test_a_typist_waits_for_the_room_and_cannot_answer_for_it(bench):
    typed = on.Typed(Conversation(typed=True, dry_run=True), "yes", "line:1")
    bench.send(WOKE, on.Heard(1, None, "turn on the heater"), typed, on.Drained(1))
    assert bench.events.outcomes == ["asked"]
    bench.send(on.HeardNothing(2, "silence"))
    assert bench.events.outcomes == ["asked", "silence", "unanswered"]


def test_it_is_not_woken_by_its_own_reply(bench):
    bench.send(*QUESTION, on.Clause(1, "Call me Jarvis."))
    assert bench.send(WOKE) == []


def test_history_keeps_only_what_was_heard(bench):
    bench.send(*STAGES["speaking"], on.Clause(1, "unheard"), WOKE, on.Heard(2, None, "really"))
    assert [m.content for m in bench.of(do.Answer)[-1].messages] == [
        "why is the sky blue",
        "Because",
        "really",
    ]


def test_a_turn_holds_a_timer_back_only_so_long(bench):
    bench.send(*STAGES["speaking"], on.Due("Tea is done."))
    assert bench.machine.deadline == bench.now + ALARM_WAIT
    assert do.Speak(2, "Tea is done.", alarm=True) in bench.send(on.Tick(), after=ALARM_WAIT)
    assert do.Announced() in bench.send(*TAP) and bench.machine.state == "idle"


def test_muted_it_does_not_listen_but_timers_ring(bench):
    assert do.Capture(False) in bench.send(WOKE, on.Mute(True))
    bench.send(WOKE, *TAP)
    assert bench.machine.state == "muted" and len(bench.of(do.Listen)) == 1
    assert do.Tone("alarm") in bench.send(on.Due("Tea is done."))


def test_a_stalled_turn_is_given_up(bench):
    bench.send(*QUESTION, on.Loading(1))
    assert bench.machine.deadline is None and bench.send(on.Tick(), after=10 * STALL) == []
    bench.send(on.News(1), on.Tick(), after=STALL)
    assert bench.events.of("error") and bench.machine.state == "idle"


def test_a_broken_voice_apologises_once(bench):
    bench.send(*QUESTION, on.Failed(1, "a"), on.Failed(1, "b"), on.Drained(1))
    assert len(bench.of(do.Speak)) == 1 and bench.events.outcomes == ["error"]


texts = st.sampled_from(["turn on the heater", "yes", "no", "set a timer", "ten minutes", "why"])
# A worker's news is for the current turn, or one back.
age = st.sampled_from([0, 0, 0, 1])
happenings = st.one_of(
    st.tuples(st.just(None), st.sampled_from([WOKE, *TAP, on.Tick(), on.Due("x")])),
    st.tuples(st.just(None), st.builds(on.Mute, st.booleans())),
    st.tuples(age, texts.map(lambda text: lambda turn: on.Heard(turn, None, text))),
    st.tuples(
        age, st.sampled_from([on.Drained, on.Answered, lambda turn: on.Ran(turn, True, "ok")])
    ),
    st.tuples(age, st.sampled_from([lambda t: on.Failed(t, "x"), lambda t: on.Clause(t, "x")])),
)


@settings(max_examples=300)
@given(st.lists(st.tuples(happenings, st.sampled_from([0.01, 0.3, 6])), max_size=40))
def test_any_interleaving_keeps_the_promises(router, script):
    bench = Bench(router)
    for (turns_back, event), delay in script:
        if turns_back is not None:
            event = event((bench.machine.turn.number if bench.machine.turn else 0) - turns_back)
        for action in bench.send(event, after=delay):
            assert not turns_back, action
            if isinstance(action, do.Run) and action.call.effect == "consequential":
                assert (
                    event.text == "yes"
                    and bench.events.of("confirm")[-1]["turn"] == action.turn - 1
                )
            assert not (isinstance(action, do.Listen) and bench.machine.muted)
    turns = itertools.groupby((e for e in bench.events if e["turn"]), key=lambda e: e["turn"])
    ends = [(number, [e["event"] for e in events]) for number, events in turns]
    assert [number for number, _ in ends] == list(range(1, len(ends) + 1))
    assert all(kinds.index("done") == len(kinds) - 1 for _, kinds in ends[:-1])
