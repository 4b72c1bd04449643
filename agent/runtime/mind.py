"""The work that is done by models: reading a paraphrase, proposing a plan, writing an answer."""

from collections.abc import Callable
from dataclasses import dataclass

from agent.engines import LanguageModel, Message
from agent.errors import DeskvoiceError
from agent.orchestrator.decisions import Proposal
from agent.orchestrator.paraphrase import Paraphrases
from agent.orchestrator.plan import Offer
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.answers import as_text, build_prompt, stream_answer

Post = Callable[[on.Event], None]


@dataclass(frozen=True)
class Mind:
    paraphrases: Paraphrases
    language_model: Callable[[], LanguageModel]  # called when first needed
    model_loaded: Callable[[], bool]

    def interpret(self, interpret: do.Interpret, post: Post) -> Offer | None:
        """Posts a proposal, or returns what the LLM must first be offered."""
        post(on.Loading(interpret.turn))
        reading = self.paraphrases.read(interpret.text)
        if isinstance(reading, Offer):
            return reading
        post(on.Proposed(interpret.turn, reading))
        return None

    def plan(self, turn: int, offer: Offer, wanted: Callable[[], bool], post: Post) -> None:
        """The LLM sees the tools and the request alone: no history, and no tool's result."""
        pieces: list[str] = []

        def take(piece: str) -> bool:
            pieces.append(piece)
            return wanted()

        prompt = [Message("system", offer.instructions)]
        for request, plan in offer.worked_examples:
            prompt += Message("user", request), Message("assistant", plan)
        prompt.append(as_text(Message("user", offer.text)))
        self._model(turn, post).answer(prompt, take, offer.schema)
        post(on.Proposed(turn, Proposal(offer.text, offer.read("".join(pieces)), "llm")))

    def prefill(self, prefill: do.Prefill) -> None:
        self.language_model().answer(build_prompt(prefill.messages), lambda _: False)

    def answer(self, answer: do.Answer, wanted: Callable[[], bool], post: Post) -> None:
        turn, prompt = answer.turn, build_prompt(answer.messages, answer.evidence)
        try:
            model = self._model(turn, post)
            stream_answer(model, prompt, wanted, lambda text: post(on.Clause(turn, text)))
        except DeskvoiceError:
            if not answer.evidence:
                raise
            post(on.Clause(turn, answer.evidence[0]))  # as it stands, it is still an answer
        post(on.Answered(turn))

    def _model(self, turn: int, post: Post) -> LanguageModel:
        post(on.Loading(turn))
        model = self.language_model()
        post(on.News(turn))
        return model
