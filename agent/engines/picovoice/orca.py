"""Speech by Orca."""

import textwrap
import unicodedata
from pathlib import Path

import numpy as np
import soxr

from agent.access_key import AccessKey
from agent.audio import OUTPUT_RATE
from agent.engines import Speech

_PLAIN_FORMS = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2013": "-", "\u2014": ", "}
)
_SIGNS = {"%": " percent", "&": " and ", "+": " plus ", "=": " equals "}


class Orca:
    """Orca has no interrupt, so it gets one clause at a time, and the speaker is cut instead."""

    def __init__(self, key: AccessKey, model: Path | None, threads: int) -> None:
        import pvorca

        self._engine = pvorca.create(
            access_key=key.secret, model_path=model and str(model), device=f"cpu:{threads}"
        )
        # Braces and bars are valid, but as pronunciation markup, which text must never become.
        self._valid = set(self._engine.valid_characters) - set("{|}")

    def synthesize(self, text: str) -> Speech:
        parts = textwrap.wrap(self._sayable(text), self._engine.max_character_limit)
        pcm = [sample for part in parts for sample in self._engine.synthesize(part)[0]]
        sound = np.array(pcm, np.int16)
        if self._engine.sample_rate != OUTPUT_RATE:
            sound = soxr.resample(sound, self._engine.sample_rate, OUTPUT_RATE)
        return Speech(len(sound) / OUTPUT_RATE, [sound])

    def close(self) -> None:
        self._engine.delete()

    def _sayable(self, text: str) -> str:
        plain = unicodedata.normalize("NFKD", text.translate(_PLAIN_FORMS))
        kept = "".join(
            sign if sign in self._valid else _SIGNS.get(sign, " ")
            for sign in plain
            if not unicodedata.combining(sign)
        )
        return " ".join(kept.split()) if any(sign.isalnum() for sign in kept) else ""
