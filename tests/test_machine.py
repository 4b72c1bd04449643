"""The state machine alone: no threads, no sound, and time as a number."""

import itertools

import pytest

from agent.engines import Wake
from agent.orchestrator.decisions import Proposal
from agent.orchestrator.handler import Done
from agent.orchestrator.router import Router
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.announcements import RING_GAP, RING_LIMIT, Notice
from agent.runtime.conversation import Conversation
from agent.runtime.machine import ALARM_WAIT, DISTRUST, STALL, Machine
from agent.runtime.turn import FILLER, FILLER_AFTER, Origin
from tests.support import Events

WOKE = on.Woke(Wake(), 0)
TAP = on.Button(True), on.Button(False)
TEA = Notice("Tea is done.", "alarm")
WHY = "why is the sky blue"
QUESTION = [WOKE, on.Heard(1, None, WHY), on.Proposed(1, Proposal(WHY))]
STAGES = {
    "listening": [WOKE],
    "thinking": QUESTION,
    "speaking": [*QUESTION, on.Clause(1, "Because"), on.Sounded(1, "Because")],
}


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

    def hear(self, text):
        return self.send(on.Heard(self.machine.turn.number, None, text))

    def finish(self):
        return self.send(on.Drained(self.machine.turn.number))

    def result(self, text, **facts):
        run = self.of(do.Run)[-1]
        return self.send(on.Ran(run.turn, run.call, Done(text, **facts)))

    def wait(self):
        return self.send(on.Tick(), after=self.machine.deadline - self.now + 1e-6)

    @property
    def events(self):
        return Events(action.fields for action in self.actions if isinstance(action, do.Report))

    @property
    def spoken(self):
        return [speak.text for speak in self.of(do.Speak)]

    def of(self, kind):
        return [action for action in self.actions if isinstance(action, kind)]


@pytest.fixture
def bench(kit, desk):
    return Bench(Router(kit.registry, desk.world))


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
    [prefill] = bench.send(on.Paused(1, WHY))
    assert isinstance(prefill, do.Prefill) and bench.machine.state == "listening"


def test_a_bouncing_button_starts_one_turn(bench):
    bench.send(*TAP * 3, on.Button(True), after=0.004)
    assert len(bench.events.of("wake")) == 1 and bench.of(do.Hold)[-1].grip == "held"
    assert bench.send(on.Button(False), after=2) == [do.Hold(1, "released")]


@pytest.mark.parametrize("opening", [[], [WOKE], TAP])
def test_an_answer_is_listened_for_only_once_the_question_has_been_heard(bench, opening):
    bench.send(WOKE, on.Heard(1, None, "turn on the heater"))
    bench.send(on.Sounded(1, "Turn on the heater?"), after=1)  # the speaker starts late
    assert len(bench.of(do.Listen)) == 1
    assert do.Listen(2, addressed=False) in bench.send(on.Drained(1))
    bench.send(*opening, on.Heard(2, None, "yes"))
    assert [run.call.arguments for run in bench.of(do.Run)] == [{"name": "heater", "state": "on"}]


@pytest.mark.parametrize(
    "between",
    [
        [on.Drained(1), on.HeardNothing(2, "silence"), WOKE],
        [on.Mute(True), on.Drained(1), on.Mute(False), WOKE],
        [WOKE],
        [on.Interjected()],
    ],
)
def test_a_yes_at_any_other_time_confirms_nothing(bench, between):
    bench.send(WOKE, on.Heard(1, None, "turn on the heater"), *between)
    bench.hear("yes")
    assert bench.of(do.Run) == []


def test_a_missing_slot_may_be_given_over_the_question(bench):
    bench.send(WOKE, on.Heard(1, None, "set a timer"), on.Interjected())
    bench.hear("ten minutes")
    assert bench.events.calls == [("timer.set", {"duration": 600})]


@pytest.mark.parametrize("text", ["turn on the desk lamp", "turn on the heater", "set a timer"])
def test_the_window_for_an_answer_takes_no_other_order(bench, text):
    bench.send(WOKE, on.Heard(1, None, "set an alarm"), on.Drained(1))
    bench.hear(text)
    bench.finish()
    assert bench.events.outcomes == ["asked", "unaddressed"] and bench.machine.state == "idle"


def test_a_typist_waits_for_the_room_and_cannot_answer_for_it(bench):
    typed = on.Typed(Conversation(typed=True, dry_run=True), "yes", "line:1")
    bench.send(WOKE, on.Heard(1, None, "turn on the heater"), typed, on.Drained(1))
    assert bench.events.outcomes == ["asked"]
    bench.send(on.HeardNothing(2, "silence"))
    assert bench.events.outcomes == ["asked", "silence", "declined"]


def test_it_is_not_woken_by_its_own_reply_nor_by_its_echo(bench):
    bench.send(*QUESTION, on.Clause(1, "Call me Jarvis."))
    assert bench.send(WOKE) == []
    bench.send(on.Answered(1), on.Drained(1))
    assert bench.send(WOKE, after=0.5) == [] and bench.send(WOKE, after=1)


def test_having_heard_itself_it_heeds_only_the_wake_phrase_for_a_while(bench):
    bench.send(*QUESTION, on.Sounded(1, "The air scatters blue light."), on.Interjected())
    bench.hear("scatters blue")
    assert bench.events.outcomes == ["cancelled", "echo"] and not bench.machine.heeds_speech
    bench.send(WOKE, on.Heard(3, None, "what time is it"))
    assert bench.send(on.Interjected()) == []
    bench.send(on.Tick(), after=DISTRUST)
    assert bench.machine.heeds_speech


def test_history_keeps_only_what_was_heard(bench):
    bench.send(*QUESTION, on.Sounded(1, "one two three four", 2), on.Clause(1, "unheard"))
    bench.send(WOKE, after=0.9)
    bench.send(on.Heard(2, None, "really"), on.Proposed(2, Proposal("really")))
    assert [m.content for m in bench.of(do.Answer)[-1].messages] == [WHY, "one two", "really"]


@pytest.mark.parametrize("in_time", [True, False])
def test_an_effect_that_was_not_told_is_owned_up_to_afterwards(bench, in_time):
    bench.send(WOKE, on.Heard(1, None, "five minute timer"))
    steps = [lambda: bench.result("Timer set."), lambda: bench.send(WOKE)]
    for step in steps if in_time else reversed(steps):
        step()
    before = len(bench.spoken)
    bench.hear("stop")
    bench.result("")
    assert len(bench.spoken) == before
    bench.finish()
    assert bench.spoken[before:] == ["This was already done: Timer set."]


@pytest.mark.parametrize(("delay", "undone"), [(0.4, True), (3, False)])
def test_only_an_afterthought_takes_a_call_back_with_no_wake_phrase(bench, delay, undone):
    bench.send(WOKE, on.Heard(1, None, "turn on the desk lamp"))
    bench.result("The desk lamp is on.")
    bench.send(on.Interjected(), after=delay)
    bench.hear("Actually, forget that.")
    assert (bench.events.calls[-1][0] == "system.undo") is undone


def test_slow_work_is_acknowledged_once(bench):
    bench.send(*QUESTION)
    assert bench.wait()[-1] == do.Speak(1, FILLER, filler=True)
    assert bench.now == pytest.approx(0.2 + FILLER_AFTER) and bench.machine.deadline > STALL
    assert bench.events.of("filler") and not bench.events.said


def test_news_is_held_and_merged_while_anyone_talks(bench):
    bench.send(*STAGES["speaking"], on.Due(Notice("One.")), on.Talk(True), on.Due(Notice("Two.")))
    bench.send(on.Answered(1), on.Drained(1), on.Tick(), after=20)
    assert bench.machine.state == "idle"
    bench.send(on.Talk(False))
    assert bench.spoken[-1] == "One. Two."
    bench.send(WOKE, on.HeardNothing(3, "silence"))  # before it had made a sound
    assert bench.spoken.count("One. Two.") == 2 and not bench.of(do.Settle)


@pytest.mark.parametrize("turn", [[WOKE], QUESTION[:2], [WOKE, on.Heard(1, None, "louder")]])
def test_a_turn_holds_an_alarm_back_only_so_long(bench, turn):
    bench.send(*turn, on.Due(Notice("News.")), on.Due(TEA))
    due = bench.now
    while TEA.text not in bench.spoken:
        bench.wait()
    assert bench.now == pytest.approx(due + ALARM_WAIT) and "News." not in bench.spoken


@pytest.mark.parametrize("stage", ["thinking", "speaking"])
def test_an_answer_gives_way_to_an_alarm_at_once(bench, stage):
    bench.send(*STAGES[stage], on.Due(TEA))
    due = bench.now
    assert do.Tone("alarm") in bench.wait() and bench.now < due + 0.001


def test_an_alarm_that_came_during_a_question_waits_for_a_short_answer(bench):
    bench.send(QUESTION[0], on.Due(TEA), *QUESTION[1:], on.Clause(1, "Because"), on.Answered(1))
    assert bench.machine.deadline > bench.now and not bench.machine.ringing
    assert do.Tone("alarm") in bench.finish() and bench.events.outcomes == ["answered"]


def test_a_typed_answer_goes_on_while_an_alarm_rings(bench):
    bench.send(on.Typed(Conversation(typed=True), WHY, ""), QUESTION[2], on.Due(TEA))
    assert do.Tone("alarm") in bench.wait() and bench.machine.wanted == {1, 2}
    bench.send(on.Clause(1, "Because"), on.Answered(1))
    assert bench.events.said == "Because" and bench.events.outcomes == ["answered"]
    assert bench.spoken == [TEA.text] and bench.machine.wanted == {2}


@pytest.mark.parametrize("ending", [TAP, [WOKE], "stop", "Turn off the alarm."])
def test_an_alarm_rings_until_it_is_dismissed(bench, ending):
    bench.send(on.Due(TEA))
    for talk in ("what time is it", "turn on the desk lamp", "okay"):
        bench.finish()
        bench.hear(talk)
        bench.finish()
        bench.wait()
    assert bench.spoken == [TEA.text] * 4 and not bench.of(do.Run) and not bench.of(do.Settle)
    bench.finish()
    if isinstance(ending, str):
        bench.hear(ending)
        bench.result("", quiets=True)
    else:
        bench.send(*ending)
    assert bench.of(do.Settle) == [do.Settle((TEA,), heard=True)] and not bench.machine.ringing


def test_typing_stop_does_not_wait_for_the_ring_to_end(bench):
    bench.send(on.Due(TEA), on.Typed(Conversation(typed=True), "stop", "line:1"))
    bench.result("", quiets=True)
    assert not bench.machine.ringing and bench.machine.state == "idle"


def test_a_radio_cannot_keep_an_alarm_from_being_heard(bench):
    bench.send(on.Due(TEA), on.Talk(True), on.Interjected())
    bench.wait()
    assert bench.now < 0.4 + RING_GAP + ALARM_WAIT and bench.machine.turn.alarm
    assert bench.send(on.Interjected()) == []


def test_muted_and_voiceless_it_rings_for_ten_minutes(bench):
    assert do.Capture(False) in bench.send(WOKE, on.Mute(True))
    bench.send(WOKE, *TAP, on.Due(TEA))
    while bench.machine.ringing:
        bench.send(on.Failed(bench.machine.turn.number, "no voice"), after=3)
        bench.finish()
        if bench.machine.deadline:
            bench.wait()
    assert len(bench.of(do.Listen)) == 1 and bench.of(do.Tone).count(do.Tone("alarm")) > 90
    assert bench.of(do.Settle) == [do.Settle((TEA,), heard=False)]
    assert RING_LIMIT < bench.now < RING_LIMIT + 10


def test_a_stalled_turn_is_given_up(bench):
    bench.send(*STAGES["speaking"], on.Loading(1))
    assert bench.machine.deadline is None and bench.send(on.Tick(), after=10 * STALL) == []
    bench.send(on.News(1), on.Tick(), after=STALL)
    assert bench.events.of("error") and bench.machine.state == "idle"


def test_a_broken_voice_apologises_once(bench):
    bench.send(*QUESTION, on.Failed(1, "a"), on.Failed(1, "b"), on.Drained(1))
    assert len(bench.of(do.Speak)) == 1 and bench.events.outcomes == ["error"]


def test_a_turn_lasts_until_its_apology_has_been_heard(bench):
    bench.send(*QUESTION, on.Answered(1), on.Failed(1, "a"), on.Drained(1))
    assert bench.events.outcomes == [] and bench.finish() and bench.events.outcomes == ["error"]
