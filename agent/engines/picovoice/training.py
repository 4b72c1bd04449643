"""Has Picovoice's service compile a context or a wake phrase."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

import yaml

from agent.access_key import AccessKey
from agent.engines.picovoice.errors import translated
from agent.errors import DeskvoiceError
from agent.files import replacing
from agent.grammar import Context
from agent.grammar.merge import merge


def build_context(
    key: AccessKey, contexts: Sequence[Context], target: Path, platform: str | None, limit: float
) -> None:
    with translated():
        import pvrhino

    def train(output: Path) -> None:
        source = output.with_name("context.yml")
        source.write_text(yaml.safe_dump(merge(contexts), default_style='"', width=10_000))
        pvrhino.train_context_from_yaml(
            access_key=key.secret,
            output_path=str(output),
            language="en",
            yaml_path=str(source),
            platform=platform,
        )

    _build(train, key, target, limit)


def build_keyword(
    key: AccessKey, phrase: str, target: Path, platform: str | None, limit: float
) -> None:
    with translated():
        import pvporcupine

    def train(output: Path) -> None:
        pvporcupine.train_wake_word_from_phrase(
            access_key=key.secret,
            output_path=str(output),
            language="en",
            phrase=phrase,
            platform=platform,
        )

    _build(train, key, target, limit)


def _build(train: Callable[[Path], None], key: AccessKey, target: Path, limit: float) -> None:
    """The SDK has no time limit and writes in place, so it gets a thread and a scratch folder."""
    outcome: Future[None] = Future()

    def work(output: Path) -> None:
        try:
            train(output)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        output = Path(scratch, "model")
        threading.Thread(target=work, args=[output], daemon=True).start()
        try:
            outcome.result(limit)
            if not output.stat().st_size:
                raise RuntimeError("the reply was empty")
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                shutil.copyfile(output, draft)
                draft.chmod(0o660)  # the service reads it through its group
        except (RuntimeError, ValueError, OSError) as error:
            cause = str(error).replace(key.secret, "<key>")[:500] or f"no reply in {limit:g} s"
            raise DeskvoiceError(f"{target}: not built: {cause}") from None
