"""Input past a stated limit is refused in one line, within little memory and processor time."""

import random
import resource
import string

import pytest

from agent.grammar import Grammar, lint, load_context
from agent.knowledge.passages import MAX_TEXT_BYTES, read_passages
from tests.support import assert_refused, run

EXPRESSIONS = "context:\n  expressions:\n    go:\n"
SLOT = f'{EXPRESSIONS}      - "go $s:s"\n  slots:\n    s:\n'


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if hasattr(resource, "prlimit"):  # only Linux holds a process to it
        resource.setrlimit(resource.RLIMIT_DATA, (500_000_000,) * 2)


CONTEXTS = {
    "nesting depth": "[" * 400_000,
    "larger than": "#" * 2_000_000,
    "aliases expand": f"{SLOT}      - &p {'a' * 100}\n" + "      - *p\n" * 20_000,
    "200 characters": f"{SLOT}      - {'a' * 900_000}\n",
    "40 parts": f'{EXPRESSIONS}      - "go{" (a)" * 900}"\n',
    "5000 expressions": EXPRESSIONS + "      - go\n" * 20_000,
    "needs a list": "context: &a\n  expressions: *a\n",
}
SETTINGS = {
    "larger than": "#" * 300_000,
    "4000 characters": "a." * 90_000 + "b = 1",
    "nested too deeply": "a = " + "[\n" * 50_000,
}


@pytest.mark.parametrize("cause", CONTEXTS)
def test_a_context(tmp_path, cause):
    (file := tmp_path / "large.yml").write_text(CONTEXTS[cause])
    assert_refused(run("context", "check", file, preexec_fn=cap), file, cause)


@pytest.mark.parametrize("cause", SETTINGS)
def test_the_settings(home, cause):
    (home / "config.toml").write_text(SETTINGS[cause])
    assert_refused(run("ask", "stop", preexec_fn=cap), "config.toml", cause)


def test_a_typed_line_is_never_held_whole():
    done = run("ask", "--json", input="a" * 50_000_000 + "\nstop\n", preexec_fn=cap)
    assert done.events.outcomes == ["error", "handled"]


def test_a_document(home):
    (home / "documents").mkdir()
    with (home / "documents/huge.txt").open("w") as file:
        file.truncate(100 * MAX_TEXT_BYTES)
    assert "larger than the limit" in run("documents", preexec_fn=cap).stderr


@pytest.mark.parametrize("unit", [" #", "1.", "password is ", "pin 1 ", "a", "1.1.\n"])
def test_no_text_makes_a_pattern_run_away(tmp_path, unit):
    (file := tmp_path / "odd.md").write_text("# a" + unit * (1_000_000 // len(unit)) + "b")
    assert all(len(passage.text) < 10_000 for passage in read_passages(file))


def test_the_largest_context_can_be_checked(tmp_path):
    letters = random.Random(0)
    words = ["".join(letters.choices(string.ascii_lowercase, k=8)) for _ in range(4999)]
    lines = "".join(f'      - "(please) [set, {word}s] the {word} (now)"\n' for word in words)
    (file := tmp_path / "large.yml").write_text(
        f"{EXPRESSIONS}{lines}    other: [set the {words[9]}]"
    )
    done = run("context", "check", file, preexec_fn=cap)
    assert_refused(done, f"'set the {words[9]}' also matches go at {file}:13")


def test_a_tangled_context_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(lint, "_MAX_STEPS", 20_000)
    slots = " ".join(f"($pv.TwoDigitInteger:s{n})" for n in range(38))
    (file := tmp_path / "tangled.yml").write_text(f'{EXPRESSIONS}      - "go {slots} now"')
    assert "too tangled" in list(lint.ambiguities(Grammar(load_context(file).rules)))[-1]
