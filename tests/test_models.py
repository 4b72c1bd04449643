"""Fetching, against a stand-in for the hub on loopback."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from agent import paths
from agent.engines.local.whisper import model as whisper
from agent.engines.local.whisper.search import transcribe
from agent.errors import DeskvoiceError
from agent.models import library
from agent.models.catalog import CATALOG
from agent.models.library import Library
from tests.support import assert_refused, recording, run

NAME = "piper-john"
CONTENT = b"weights" * 1000


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        self.send_response(404 if self.server.broken and self.path.endswith("onnx") else 200)
        self.send_header("X-Repo-Commit", CATALOG[NAME].revision)
        self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    def convert(source, target):  # what this hub serves is no graph, and cannot be cut in two
        shutil.copyfile(next(source.glob("*.onnx")), target / "voice.onnx")

    monkeypatch.setattr("agent.models.piper_onnx.convert", convert)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths, server.broken = [], False
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_model_is_fetched_once_at_its_revision(hub, tmp_path):
    models = Library(tmp_path / "models")
    assert (models.fetch(NAME) / "voice.onnx").read_bytes() == CONTENT
    assert {path.split("/")[4] for path in hub.paths if "piper" in path} == {CATALOG[NAME].revision}
    hub.paths.clear()
    assert list(models.root.iterdir()) == [models.fetch(NAME)] and hub.paths == []


def test_a_gguf_is_fetched_by_its_hub_name(hub, tmp_path):
    folder = Library(tmp_path).fetch("hf:someone/tiny-GGUF/q8/tiny.gguf")
    assert (folder / "model.gguf").read_bytes() == CONTENT and folder.parent == tmp_path
    assert hub.paths[-1] == "/someone/tiny-GGUF/resolve/main/q8/tiny.gguf"


def test_a_failed_download_leaves_no_model_and_recovers(hub, tmp_path):
    models, hub.broken = Library(tmp_path), True
    with pytest.raises(DeskvoiceError, match=f"cannot download {NAME}"):
        models.fetch(NAME)
    assert not models.folder(NAME).exists()
    hub.broken = False
    assert models.fetch(NAME) and models.is_intact(NAME)


def test_an_interrupted_preparation_recovers_without_downloading_again(hub, tmp_path, monkeypatch):
    def interrupt(model, files, target):
        (target / "half").write_text("done")
        raise KeyboardInterrupt

    models = Library(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(library, "_prepare", interrupt)
        models.fetch(NAME)
    assert not models.has(NAME)
    hub.paths.clear()
    assert not (models.fetch(NAME) / "half").exists() and hub.paths == []


def test_damage_is_found_and_mended(hub, tmp_path):
    models = Library(tmp_path)
    (models.fetch(NAME) / "voice.onnx").write_bytes(CONTENT[::-1])
    assert not models.is_intact(NAME)
    assert (models.fetch(NAME, thorough=True) / "voice.onnx").read_bytes() == CONTENT


def test_models_travel_on_a_stick(tmp_path, monkeypatch):
    stick = tmp_path / "stick"
    assert run("models", "export", stick).returncode == 0
    monkeypatch.setenv("DESKVOICE_MODELS", str(tmp_path / "offline"))
    assert run("models", "import", stick).returncode == 0
    assert run("models", "list").stdout.count("configured, fetched") == 6
    next(stick.glob("piper-*/voice.json")).write_text("torn")
    assert_refused(run("models", "import", stick), "damaged")


def test_the_short_window_scores_like_the_whole_one(monkeypatch):
    model = whisper.Whisper(Library(paths.models()).fetch("whisper-base.en"), 2)
    audio = recording(0.3, "The quick brown fox jumps over the lazy dog.", 0.2)
    short = transcribe(model.listen(audio), (), 40)
    monkeypatch.setattr(whisper, "_NEAR", 1500 - len(audio) // 320 - 41)
    whole = transcribe(model.listen(audio), (), 40)
    assert short.tokens == whole.tokens and np.isclose(short.score, whole.score, atol=0.3)
