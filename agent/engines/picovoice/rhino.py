"""Speech-to-intent by Rhino."""

from collections.abc import Sequence
from pathlib import Path

from agent.access_key import AccessKey
from agent.audio import RATE
from agent.audio.utterance import Utterance
from agent.engines import Transcriber
from agent.engines.agreement import adds_meaning, changes_number, nearest_sentence
from agent.engines.picovoice.errors import PicovoiceError
from agent.engines.picovoice.feed import Feed
from agent.grammar import Context, Grammar, Match
from agent.grammar.merge import is_same, merge

# Long, because the runtime decides when an utterance ends, and then supplies this much silence.
_ENDPOINT = 1.5


class Rhino:
    """Rhino gives no confidence and skips words that it does not know, such as "don't".

    So each hit is checked against the transcript.
    """

    def __init__(
        self,
        key: AccessKey,
        compiled: Path,
        contexts: Sequence[Context],
        transcriber: Transcriber,
    ) -> None:
        import pvrhino

        self._engine = pvrhino.create(
            access_key=key.secret,
            context_path=str(compiled),
            device="cpu:1",
            endpoint_duration_sec=_ENDPOINT,
        )
        if not is_same(self._engine.context_info, merge(contexts)):
            self.close()
            raise PicovoiceError(
                f"{compiled} does not match the contexts; run `deskvoice context build`"
            )
        self._grammar = Grammar(rule for context in contexts for rule in context.rules)
        self._transcriber = transcriber
        self._feed = Feed(self._engine.frame_length, self._restart)
        self._hit: Match | None = None

    def follow(self, utterance: Utterance) -> None:
        for frame in self._feed.frames(utterance, utterance.lead_frames, last=False):
            self._process(frame)

    def recognize(self, utterance: Utterance) -> Match | None:
        for frame in self._feed.frames(utterance, utterance.lead_frames, last=True):
            self._process(frame)
        length = self._engine.frame_length
        for _ in range(round((_ENDPOINT + 0.5) * RATE / length)):  # there is no flush
            if self._hit or self._process([0] * length):
                break
        if self._hit is None:
            return None
        text = self._transcriber.transcribe(utterance)
        sentence = nearest_sentence(self._grammar, self._hit, text)
        if sentence is None or adds_meaning(text, sentence) or changes_number(text, sentence):
            return None
        return Match(self._hit.intent, self._hit.slots, sentence)

    def close(self) -> None:
        self._engine.delete()

    def _restart(self) -> None:
        self._engine.reset()
        self._hit = None

    def _process(self, frame: list[int]) -> bool:
        """Whether Rhino came to a conclusion. After a miss it listens on, as it may be early."""
        if not self._engine.process(frame):
            return False
        inference = self._engine.get_inference()
        if inference.is_understood:
            self._hit = Match(inference.intent, dict(inference.slots))
        return True
