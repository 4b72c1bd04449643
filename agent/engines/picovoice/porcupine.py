"""The wake phrase, by Porcupine."""

from pathlib import Path

from agent.access_key import AccessKey
from agent.audio import Samples
from agent.engines import Wake, phrase_frames
from agent.engines.picovoice.errors import translated
from agent.language.words import letters, spoken

_LATENESS = 6  # frames by which a detection may trail the end of the phrase


def keyword_file(home: Path, phrase: str) -> Path:
    """The owner's file for the phrase, unless there is none and the SDK has one."""
    own = home / f"{spoken(phrase).replace(' ', '_')}.ppn"
    if own.exists():
        return own
    with translated():
        import pvporcupine

    bundled = {letters(name): Path(file) for name, file in pvporcupine.KEYWORD_PATHS.items()}
    return bundled.get(letters(phrase), own)


class Porcupine:
    def __init__(self, key: AccessKey, keyword: Path, phrase: str) -> None:
        import pvporcupine

        self._engine = pvporcupine.create(
            access_key=key.secret, keyword_paths=[str(keyword)], device="cpu:1"
        )
        self._phrase = phrase
        self._pending: list[int] = []
        self._frames = 0

    def process(self, frame: Samples, speech: bool, hurry: bool) -> Wake | None:
        self._pending += frame.tolist()
        self._frames += 1
        length, heard = self._engine.frame_length, False
        while len(self._pending) >= length:
            heard |= self._engine.process(self._pending[:length]) >= 0
            del self._pending[:length]
        if not heard:
            return None
        # The phrase goes along, as cutting it off could clip a request made in the same breath.
        lookback = min(self._frames, phrase_frames(self._phrase))
        return Wake(lookback, self._phrase, max(lookback - _LATENESS, 0))

    def reset(self) -> None:
        """Porcupine has none, and needs none: it remembers only a moment."""
        self._frames = 0

    def close(self) -> None:
        self._engine.delete()
