"""One turn, from the request to the end of its reply. Pure: news in, actions out."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from agent.grammar import Match
from agent.health import describe
from agent.language.secrets import redact, redact_within
from agent.orchestrator import decisions as to
from agent.orchestrator.decisions import Call, Decision, Proposal, Question, Situation, Voice
from agent.orchestrator.handler import Effect
from agent.runtime import MAX_TEXT
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.announcements import Notices
from agent.runtime.conversation import Conversation
from agent.runtime.script import Script
from agent.runtime.task import Task

Actions = Iterator[do.Action]
Decide = Callable[[Match | str | Proposal, Situation], Decision]
Stage = Literal["listening", "thinking", "speaking"]

FILLER = "One moment."
FILLER_AFTER = 1.5  # seconds of work with nothing said
_APOLOGY = "Sorry, something went wrong."
_TOLD_AFTER = 0.7  # seconds of a result's wording, by which the owner knows what happened


class Origin(NamedTuple):
    """Where a turn's events go, and when their clock started."""

    conversation: Conversation
    source: str
    start: float

    def report(self, event: str, turn: int, now: float, **fields: Any) -> do.Report:
        t = round(max(now - self.start, 0), 3)
        common = {"event": event, "turn": turn, "source": self.source, "t": t}
        return do.Report(self.conversation, common | redact_within(fields))


class Turn:
    def __init__(self, number: int, origin: Origin, decide: Decide, now: float) -> None:
        self.number = number
        self.conversation = conversation = origin.conversation
        self.task = Task.NEW
        self.stage: Stage | None = None
        self.outcome = "cancelled"  # until something else has been achieved
        self.voice = Voice.OWNER
        self.notices: Notices = ()  # what this turn announces
        self.question: Question | None = None  # the one that this turn asks
        self.pending = conversation.resume(now)  # the one that it may answer
        self.script = Script()
        self.interrupted: Script | None = None  # what the speech that opened this turn cut short
        self.now = now  # kept up to date by the machine
        self.requested, self.filler_at = -math.inf, math.inf
        self.answering_since = math.inf  # when the LLM was asked
        self._origin = origin
        self._decide = decide
        self._request = self._consulted = ""
        self._calls: list[Call] = []
        self._draining = 0  # an apology may follow what was to have been the last word
        self._effects: list[str] = []
        self._stage_start = now
        self._seconds: dict[str, float] = {}

    @property
    def alarm(self) -> bool:
        return any(notice.kind == "alarm" for notice in self.notices)

    @property
    def audible(self) -> bool:
        return not (self.conversation.typed or self.conversation.dry_run)

    @property
    def can_stand_aside(self) -> bool:
        """A typed answer makes no sound and can lead to no call, so it need not hold the floor."""
        return self.conversation.typed and self.task is Task.ANSWERING

    @property
    def untold(self) -> list[str]:
        """The wording of what this turn has changed, unless the owner has heard it."""
        told = self.task is Task.OVER or self.now > self.script.began + _TOLD_AFTER
        return [] if told else self._effects

    def report(self, event: str, **fields: Any) -> do.Report:
        return self._origin.report(event, self.number, self.now, **fields)

    def listen(self, voice: Voice, woke: on.Woke | None = None) -> Actions:
        self.task, self.voice = self.task.then(Task.LISTENING), voice
        yield from self._enter("listening")
        yield do.Listen(self.number, woke, addressed=voice is Voice.OWNER)
        invited = voice is Voice.OWNER or isinstance(self.pending, to.Confirm | to.Fill)
        if invited and not self.interrupted:
            yield from self._tone("listening")

    def announce(self, notices: Notices, outcome: str) -> Actions:
        self.notices = notices
        yield from self._enter("speaking")
        yield from self._tone("alarm" if self.alarm else "news")
        self.question = to.Ringing() if self.alarm else None
        yield from self._conclude(" ".join(dict.fromkeys(each.text for each in notices)), outcome)

    def request(self, heard: Match | str | Call) -> Actions:
        self.task = self.task.then(Task.DECIDING)
        yield from self._enter("thinking")
        if isinstance(heard, Call):
            yield from self._follow(Decision(to.Perform((heard,))))
            return
        if isinstance(heard, str) and len(heard) > MAX_TEXT:
            cause = f"{self._origin.source}: a request may have {MAX_TEXT} characters at most"
            yield from self._fail(cause, "That's too long for me.")
            return
        heard = heard.replace("\u00a0", " ") if isinstance(heard, str) else heard
        self._request = heard if isinstance(heard, str) else heard.sentence
        self.requested = self.now
        self.filler_at = self.now + FILLER_AFTER if self.audible else math.inf
        yield from self._consider(heard)

    def handle(self, news: on.News) -> Actions:
        match self.task, news:
            case Task.LISTENING, on.Heard(_, match, text):
                yield from self._heard(match, text)
            case Task.LISTENING, on.Paused(_, text) if self.audible:
                if isinstance(self._decide(text, self._situation).step, to.Interpret):
                    yield do.Prefill(self.number, self.conversation.prompt(text))
            case Task.LISTENING, on.HeardNothing(_, outcome):
                if self.voice is Voice.OWNER:
                    yield from self._tone("idle")
                self.task, self.outcome = self.task.then(Task.OVER), outcome
            case Task.DECIDING, on.Proposed(_, proposal):
                yield from self._consider(proposal)
            case Task.RUNNING, on.Ran():
                yield from self._ran(news)
            case Task.ANSWERING, on.Clause(_, text):
                yield from self._say(text)
            case Task.ANSWERING, on.Answered():
                yield from self._conclude("", "answered")
            case Task.CLOSING, on.Drained():
                self._draining -= 1
                self.task = self.task.then(Task.CLOSING if self._draining else Task.OVER)
            case _, on.Sounded(_, text, seconds):
                yield from self._sounded(text, seconds)
            case _, on.Failed(_, message):
                yield from self._fail(message, _APOLOGY)

    def fill_silence(self) -> Actions:
        self.filler_at = math.inf
        yield self.report("filler", text=FILLER)
        yield do.Speak(self.number, FILLER, filler=True)

    def close(self, resting: str) -> Actions:
        """A yes counts only for what was read back in full; history keeps only what was heard."""
        if self.task is not Task.OVER:
            self.outcome, self.question = "cancelled", None
        heard = self.script.heard_by(math.inf if self.task is Task.OVER else self.now)
        if self._consulted and heard and self.outcome != "error":
            self.conversation.remember(self._consulted, heard)
        self.conversation.suspend(self.now, self.question)
        self._time_stage()
        yield self.report("state", state=resting)
        facts = {"seconds": self._seconds, "request": self._request}
        yield self.report("done", outcome=self.outcome, **facts)

    @property
    def _situation(self) -> Situation:
        return Situation(self.pending, self.conversation.topic, self.voice)

    def _heard(self, match: Match | None, text: str) -> Actions:
        unprompted = self.voice is not Voice.OWNER and not self.pending
        if unprompted and self.interrupted and self.interrupted.is_echoed_by(text):
            self.task, self.outcome = self.task.then(Task.OVER), "echo"
            return
        if match is None:
            yield self.report("transcript", text=text)
        yield from self.request(match or text)

    def _consider(self, heard: Match | str | Proposal) -> Actions:
        try:
            decision = self._decide(heard, self._situation)
        except Exception as error:  # an argument's reader may need the store, or a model
            yield from self._fail(describe(error), _APOLOGY)
        else:
            yield from self._follow(decision)

    def _follow(self, decision: Decision) -> Actions:
        for intent in decision.intents:
            found = intent.match
            meaning = {"intent": found.intent, "slots": found.slots, "handler": intent.handler}
            yield self.report("intent", **meaning, route=intent.route, heard=found.sentence)
        match decision.step:
            case to.Perform(calls):
                self._calls = list(calls)
                yield from self._run_next()
            case to.Confirm() | to.Fill() as question:
                yield from self._ask(question)
            case to.Reply(text, outcome):
                if text:  # "cancel that" is now about this request, and not the one before
                    self.conversation.topic = None
                yield from self._conclude(text, outcome)
            case to.Interpret(text):
                yield do.Interpret(self.number, redact(text))
            case to.Consult() if self.conversation.dry_run:
                yield from self._conclude("", "unanswered")
            case to.Consult(text):
                self.conversation.topic = None
                yield from self._consult(text)
                yield from self._tone("thinking")

    def _consult(self, text: str, evidence: tuple[str, ...] = ()) -> Actions:
        self.task, self._consulted = self.task.then(Task.ANSWERING), text
        self.answering_since = self.now
        yield do.Answer(self.number, self.conversation.prompt(text), evidence)

    def _run_next(self) -> Actions:
        self.task = self.task.then(Task.RUNNING)
        while self._calls:
            call = self._calls[0]
            yield self.report("call", **_described(call), effect=call.effect)
            if not self.conversation.dry_run:
                yield do.Run(self.number, call)
                return
            self.conversation.topic = to.Topic(self._calls.pop(0), {})
        yield from self._conclude("", "handled")

    def _ran(self, ran: on.Ran) -> Actions:
        call, done = self._calls.pop(0), ran.done
        yield self.report("result", handler=call.handler.name, ok=ran.ok)
        if ran.missing:
            yield from self._ask(to.Fill(call.handler, call.arguments, ran.missing, done.text))
        elif ran.error:
            yield from self._fail(ran.error, done.text)
        elif not ran.ok:
            yield from self._conclude(done.text, "declined")
        else:
            self.conversation.topic = to.Topic(call, done.subject)
            self._effects += [done.text] * (call.effect is not Effect.READ)
            yield from self._say(done.text)
            if done.evidence and not self._calls:
                yield from self._consult(self._request, done.evidence)
            else:
                yield from self._run_next()

    def _fail(self, message: str, apology: str) -> Actions:
        yield self.report("error", message=message)
        if self.alarm or self.outcome == "error":  # a broken voice still rings, and cannot be sorry
            return
        self.question = None
        yield from self._enter(self.stage if self.stage == "speaking" else "thinking")
        yield from self._tone("error")
        yield from self._conclude(apology, "error")

    def _ask(self, question: to.Confirm | to.Fill) -> Actions:
        self.question = question
        if isinstance(question, to.Confirm):
            yield from (self.report("confirm", **_described(call)) for call in question.calls)
        else:
            yield self.report("question", handler=question.handler.name, slot=question.parameter)
        yield from self._conclude(question.question, "asked")

    def _conclude(self, text: str, outcome: str) -> Actions:
        self.task, self.outcome, self.filler_at = self.task.then(Task.CLOSING), outcome, math.inf
        yield from self._say(text)
        if self.audible:
            self._draining += 1
            yield do.Drain(self.number)
        else:
            self.task = self.task.then(Task.OVER)

    def _say(self, text: str) -> Actions:
        if text and self.audible:
            self.filler_at = math.inf
            yield do.Speak(self.number, redact(text), self.alarm)
        elif text and not self.conversation.dry_run:
            yield from self._sounded(redact(text), 0)

    def _sounded(self, text: str, seconds: float) -> Actions:
        self.script.add(text, self.now, seconds)
        yield from self._enter("speaking")
        yield self.report("say", text=text)

    def _tone(self, name: str) -> Actions:
        if self.audible:
            yield do.Tone(name)

    def _enter(self, stage: Stage) -> Actions:
        if stage != self.stage:
            self._time_stage()
            self.stage = stage
            yield self.report("state", state=stage)

    def _time_stage(self) -> None:
        if self.stage:
            self._seconds[self.stage] = round(max(self.now - self._stage_start, 0), 3)
        self._stage_start = self.now


def _described(call: Call) -> dict[str, Any]:
    return {"handler": call.handler.name, "args": call.handler.plain(call.arguments)}
