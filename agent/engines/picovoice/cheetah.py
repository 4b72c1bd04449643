"""The transcript, by Cheetah."""

from pathlib import Path

from rapidfuzz.distance import Levenshtein

from agent.access_key import AccessKey
from agent.audio.utterance import Utterance
from agent.engines.picovoice.feed import Feed
from agent.language.words import letters, split


class Cheetah:
    """Hears the same kept audio as Rhino, so that a miss costs no second attempt."""

    def __init__(self, key: AccessKey, model: Path | None, threads: int) -> None:
        import pvcheetah

        self._engine = pvcheetah.create(
            access_key=key.secret,
            model_path=model and str(model),
            device=f"cpu:{threads}",
            enable_automatic_punctuation=True,
        )
        self._feed = Feed(self._engine.frame_length, self._restart)
        self._pieces: list[str] = []
        self._last: tuple[Utterance, int, str] | None = None

    def follow(self, utterance: Utterance) -> None:
        self._hear(utterance, last=False)

    def transcribe(self, utterance: Utterance) -> str:
        if not (self._last and self._last[:2] == (utterance, len(utterance.frames))):
            self._hear(utterance, last=True)
            text = "".join([*self._pieces, self._engine.flush()])
            self._last = utterance, len(utterance.frames), _without_lead(text, utterance.lead)
        return self._last[2]

    def close(self) -> None:
        self._engine.delete()

    def _restart(self) -> None:
        self._engine.flush()  # there is no reset
        self._pieces = []

    def _hear(self, utterance: Utterance, *, last: bool) -> None:
        for frame in self._feed.frames(utterance, last=last):
            piece, _ = self._engine.process(frame)
            self._pieces.append(piece)


def _without_lead(text: str, lead: str) -> str:
    """Drops the first words, up to those most like the wake phrase, which may be misheard."""
    if not lead:
        return text.strip()
    words, wanted = split(text)[: len(lead.split()) + 3], letters(lead)
    spans = [(0, 0)] + [(a, b) for b in range(1, len(words) + 1) for a in range(b)]

    def distance(span: tuple[int, int]) -> float:
        said = "".join(word.spoken for word in words[slice(*span)]).replace(" ", "")
        return Levenshtein.normalized_distance(said, wanted) if said else 0.7

    _, end = min(spans, key=distance)
    return text[words[end - 1].end if end else 0 :].lstrip(" ,.!?").strip()
