"""Answers by picoLLM."""

from collections.abc import Callable, Sequence
from pathlib import Path

from agent.access_key import AccessKey, read_key
from agent.engines import MAX_ANSWER_TOKENS, Message, Schema
from agent.engines.picovoice.errors import PicovoiceError, Policy, translated

# Those of every template that the SDK has; a model can only ever produce its own.
STOP_PHRASES = {
    "<|eot_id|>",
    "<|end|>",
    "<|user|>",
    "<|assistant|>",
    "<|im_end|>",
    "<|endoftext|>",
    "<end_of_turn>",
    "</s>",
}


def from_key_file(key_file: Path, model: Path, threads: int) -> "PicoLLM":
    """For a child process, which reads the key for itself."""
    return PicoLLM(read_key(key_file), model, threads)


class PicoLLM:
    def __init__(self, key: AccessKey, model: Path, threads: int) -> None:
        with translated():
            import picollm

            self._engine = picollm.create(
                access_key=key.secret,
                model_path=str(model),
                device=f"cpu:{threads}",
                enable_context_caching=True,
            )

    def answer(
        self, messages: Sequence[Message], take: Callable[[str], bool], schema: Schema | None = None
    ) -> None:
        """picoLLM cannot be held to a schema."""
        held, wanted, stopped = "", True, False

        def receive(piece: str) -> None:
            """The stream includes the stop phrase, in pieces, so its beginnings are held back."""
            nonlocal held, wanted, stopped
            if wanted and not stopped:
                text, held, stopped = _split_at_stop(held + piece)
                wanted = not text or take(text)
            if not wanted:
                self._engine.interrupt()  # here, since an idle engine would ignore it

        with translated():
            self._engine.generate(
                self._fitting_prompt(messages),
                completion_token_limit=MAX_ANSWER_TOKENS,
                stop_phrases=STOP_PHRASES,
                stream_callback=receive,
            )

    def close(self) -> None:
        self._engine.release()

    def _fitting_prompt(self, messages: Sequence[Message]) -> str:
        system, *turns = (message.content for message in messages)
        room = self._engine.context_length - MAX_ANSWER_TOKENS
        for start in range(0, len(turns), 2):
            prompt = self._prompt(system, turns[start:])
            if system not in prompt:  # some templates drop it
                prompt = self._prompt(None, [f"{system}\n\n{turns[start]}", *turns[start + 1 :]])
            if len(self._engine.tokenize(prompt, bos=True, eos=False)) < room:
                return prompt
        raise PicovoiceError("the question is too long for the model", Policy.BAD_INPUT)

    def _prompt(self, system: str | None, turns: Sequence[str]) -> str:
        """From a new dialog each time, as a turn that fails leaves the old one jammed."""
        dialog = self._engine.get_dialog(history=None, system=system)
        for index, text in enumerate(turns):
            (dialog.add_llm_response if index % 2 else dialog.add_human_request)(text)
        return str(dialog.prompt())


def _split_at_stop(text: str) -> tuple[str, str, bool]:
    """What is safe to pass on, what to hold, and whether a stop phrase has come."""
    for index in range(len(text)):
        rest = text[index:]
        if any(rest.startswith(phrase) for phrase in STOP_PHRASES):
            return text[:index], "", True
        if any(phrase.startswith(rest) for phrase in STOP_PHRASES):
            return text[:index], rest, False
    return text, "", False
