"""One turn, from the request to the end of its reply. Pure: news in, actions out."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from agent.grammar import Match
from agent.orchestrator.decisions import Call, Confirm, Consult, Decision, Fill, Question, Reply
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.conversation import Conversation

Actions = Iterator[do.Action]
Decide = Callable[[Match | str, Question | None], Decision]
Stage = Literal["listening", "thinking", "speaking"]

MAX_TEXT = 2000  # characters


class Turn:
    def __init__(
        self,
        number: int,
        conversation: Conversation,
        source: str,
        origin: float,
        decide: Decide,
        now: float,
    ) -> None:
        self.number = number
        self.conversation = conversation
        self.stage: Stage | None = None
        self.outcome = "cancelled"  # until something else has been achieved
        self.over = False
        self.alarm = False
        self.question: Question | None = None  # the one that this turn asks
        self.now = now  # kept up to date by the machine
        self._source = source
        self._origin = origin
        self._decide = decide
        self._pending = conversation.resume(now)
        self._call: Call | None = None
        self._consulted = ""
        self._said: list[str] = []
        self._stage_start = now
        self._seconds: dict[str, float] = {}

    def report(self, event: str, **fields: Any) -> do.Report:
        t = round(max(self.now - self._origin, 0), 3)
        common = {"event": event, "turn": self.number, "source": self._source, "t": t}
        return do.Report(self.conversation, common | fields)

    def listen(self, woke: on.Woke | None = None) -> Actions:
        yield from self._enter("listening")
        yield do.Listen(self.number, woke)
        yield from self.tone("listening")

    def announce(self, text: str) -> Actions:
        self.alarm = True
        yield from self._enter("speaking")
        yield from self.tone("alarm")
        yield from self._conclude(text, "announced")

    def request(self, heard: Match | str) -> Actions:
        yield from self._enter("thinking")
        if isinstance(heard, str) and len(heard) > MAX_TEXT:
            cause = f"{self._source}: a request may have {MAX_TEXT} characters at most"
            yield from self._fail(cause, "That's too long for me.")
            return
        decision = self._decide(heard, self._pending)
        if intent := decision.intent:
            found = intent.match
            yield self.report(
                "intent",
                intent=found.intent,
                slots=found.slots,
                handler=intent.handler,
                route=intent.route,
                heard=found.sentence,
            )
        match decision.step:
            case Call() as call:
                yield from self._run(call)
            case Confirm() | Fill() as question:
                yield from self._ask(question)
            case Reply(text, outcome):
                yield from self._conclude(text, outcome)
            case Consult() if self.conversation.dry_run:
                yield from self._conclude("", "unanswered")
            case Consult(text):
                self._consulted = text
                yield do.Answer(self.number, self.conversation.prompt(text))
                yield from self.tone("thinking")

    def handle(self, news: on.News) -> Actions:
        match news:
            case on.Heard(_, match, text) if self.stage == "listening":
                if match is None:
                    yield self.report("transcript", text=text)
                yield from self.request(match or text)
            case on.Paused(_, text) if self._audible:
                if isinstance(self._decide(text, self._pending).step, Consult):
                    yield do.Prefill(self.number, self.conversation.prompt(text))
            case on.HeardNothing(_, outcome):
                yield from self.tone("idle")
                self.outcome, self.over = outcome, True
            case on.Ran() if self._call:
                yield from self._ran(self._call, news)
            case on.Clause(_, text):
                yield from self._say(text)
            case on.Answered():
                yield from self._conclude("", "answered")
            case on.Sounded(_, text):
                yield from self._sounded(text)
            case on.Drained():
                self.over = True
            case on.Failed(_, message):
                yield from self._fail(message, "Sorry, something went wrong.")

    def close(self, resting: str) -> Actions:
        """A question stands only if it was asked in full; history keeps only what was heard."""
        if not self.over:
            self.outcome, self.question = "cancelled", None
        if self._consulted and self._said and self.outcome != "error":
            self.conversation.remember(self._consulted, " ".join(self._said))
        self.conversation.suspend(self.now, self.question)
        self._time_stage()
        yield self.report("state", state=resting)
        yield self.report("done", outcome=self.outcome, seconds=self._seconds)

    def tone(self, name: str) -> Actions:
        if self._audible:
            yield do.Tone(name)

    @property
    def _audible(self) -> bool:
        return not (self.conversation.typed or self.conversation.dry_run)

    def _run(self, call: Call) -> Actions:
        name, args = call.handler.name, dict(call.arguments)
        yield self.report("call", handler=name, args=args, effect=call.effect)
        if self.conversation.dry_run:
            yield from self._conclude("", "handled")
        else:
            self._call = call
            yield do.Run(self.number, call)

    def _ran(self, call: Call, ran: on.Ran) -> Actions:
        yield self.report("result", handler=call.handler.name, ok=ran.ok)
        if ran.missing:
            yield from self._ask(Fill(call.handler, call.arguments, ran.missing, ran.text))
        elif ran.error:
            yield from self._fail(ran.error, ran.text)
        else:
            yield from self._conclude(ran.text, "handled" if ran.ok else "declined")

    def _fail(self, message: str, apology: str) -> Actions:
        yield self.report("error", message=message)
        if self.outcome != "error":  # if the voice is what failed, the apology fails too
            self.question = None
            yield from self._enter(self.stage if self.stage == "speaking" else "thinking")
            yield from self.tone("error")
            yield from self._conclude(apology, "error")

    def _ask(self, question: Question) -> Actions:
        self.question = question
        if isinstance(question, Confirm):
            call = question.call
            yield self.report("confirm", handler=call.handler.name, args=dict(call.arguments))
        else:
            yield self.report("question", handler=question.handler.name, slot=question.parameter)
        yield from self._conclude(question.question, "asked")

    def _conclude(self, text: str, outcome: str) -> Actions:
        self.outcome = outcome
        if text:
            yield from self._say(text)
        if self._audible:
            yield do.Drain(self.number)
        else:
            self.over = True

    def _say(self, text: str) -> Actions:
        if self._audible:
            yield do.Speak(self.number, text, self.alarm)
        elif not self.conversation.dry_run:
            yield from self._sounded(text)

    def _sounded(self, text: str) -> Actions:
        self._said.append(text)
        yield from self._enter("speaking")
        yield self.report("say", text=text)

    def _enter(self, stage: Stage) -> Actions:
        if stage != self.stage:
            self._time_stage()
            self.stage = stage
            yield self.report("state", state=stage)

    def _time_stage(self) -> None:
        if self.stage:
            self._seconds[self.stage] = round(max(self.now - self._stage_start, 0), 3)
        self._stage_start = self.now
