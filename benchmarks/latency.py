"""Delays by the wall clock, with the audio paced as a microphone would give it."""

import itertools
import re
import time

import numpy as np
import yaml

from agent.audio import RATE
from agent.engines import INSTRUCTIONS, Message
from agent.engines.local.whisper.model import Whisper
from agent.engines.local.whisper.search import transcribe
from benchmarks import material
from benchmarks.harness import corpus, kit, milliseconds, ours, rhino, scratch

COMMANDS = (
    "Set a timer for twelve minutes.",
    "What time is it now?",
    "What's today's date?",
    "Turn on the desk lamp.",
    "Switch off the heater.",
    "Set the volume to forty percent.",
    "Cancel all timers.",
    "Start a timer for one hour and twenty minutes.",
    "Turn down the volume.",
    "Is the desk lamp on?",
)
QUESTIONS = (
    "Why is the sky blue?",
    "Who wrote Pride and Prejudice?",
    "How far away is the moon?",
    "What do pandas eat?",
    "How does a refrigerator work?",
    "What is the tallest mountain in Africa?",
    "When did the Roman Empire fall?",
    "Give me a tip for better sleep.",
)


def intents(folder, count=56):
    """A clean order, then one at each ratio of noise, and so on round."""
    c, waits, complete, cpu = corpus(folder), ([], []), [], ([], [])
    engine = kit(c.context)
    conditions = itertools.cycle([None, *material.SNRS])
    for index, order in enumerate(c.orders[:count]):
        audio = c.order(index, next(conditions))
        mine, theirs = ours(engine, audio, realtime=True), rhino(c.compiled, audio)
        for result, wait, cost in zip((mine, theirs), waits, cpu, strict=True):
            cost.append(result.cpu)
            if result.intent:
                wait.append(result.t - order.speech_end)
        if mine.intent and {"milkAmount", "sugarAmount"} <= mine.slots.keys():
            complete.append(waits[0][-1])
    return {
        "rows": [
            ["End of speech to intent", *map(milliseconds, waits)],
            ["The same, where the sentence is complete", milliseconds(complete), ""],
            ["Processor time for an order", *map(milliseconds, cpu)],
        ],
        "plot": {"waits": waits},
    }


def replies(folder):
    engine = kit()
    engine.load()
    engine.engines.language_model.wait_until_ready()
    commands, answers, baseline = [], [], []
    for seed, text in enumerate(COMMANDS):
        result = ours(engine, material.speak(text, seed), realtime=True, until="say")
        commands.append(result.first_sound - result.t)
    for seed, text in enumerate(QUESTIONS):
        audio = material.speak(text, seed)
        result = ours(engine, audio, realtime=True, until="say")
        answers.append(result.first_sound - material.speech_end(audio))
    whisper = Whisper(
        engine.library.fetch(engine.settings.models.whisper), engine.settings.engines.thread_count
    )
    for seed, text in enumerate(QUESTIONS):
        baseline.append(_usual_chain(engine, whisper, material.speak(text, seed)))
    return {
        "rows": [
            ["Intent to the first sound of a reply", milliseconds(commands), ""],
            [
                "End of speech to the first sound of an LLM answer",
                milliseconds(answers),
                f"usual chain: {milliseconds(baseline)}",
            ],
        ]
    }


def _usual_chain(engine, whisper, audio):
    """The same models: a 1 s endpoint, a 30 s window, and speech from the first whole sentence."""
    start, pieces = time.perf_counter(), []

    def take(piece):
        pieces.append(piece)
        return not re.search(r"[.!?]\s", "".join(pieces))

    tokens = transcribe(
        whisper.listen(np.pad(audio, (0, 30 * RATE - len(audio)))[: 28 * RATE]), (), 100
    ).tokens
    question = Message("user", whisper.vocabulary.text(tokens))
    engine.engines.language_model.answer([INSTRUCTIONS, question], take)
    list(engine.engines.voice.synthesize("".join(pieces)).pieces)
    return 1.0 + time.perf_counter() - start


def grammar_size(folder, count=12):
    """The coffee grammar, with its drinks made up to 100 and to 1,000 from the wordlist."""
    c, cells = corpus(folder), []
    vocabulary = Whisper(kit().library.fetch(kit().settings.models.wake), 1).vocabulary
    pieces = (vocabulary.text([token]) for token in range(5000, 30_000))
    nouns = list(dict.fromkeys(piece for piece in pieces if re.fullmatch("[a-z]{5,}", piece)))
    for size in (100, 1000):
        data = yaml.safe_load(c.context.read_text())
        drinks = data["context"]["slots"]["coffeeDrink"]
        drinks += [f"{nouns[2 * i]} {nouns[2 * i + 1]}" for i in range(size - len(drinks))]
        (context := scratch() / f"{size}.yml").write_text(yaml.safe_dump(data))
        start = time.perf_counter()
        engine = kit(context)
        loading = time.perf_counter() - start
        results = [(ours(engine, c.order(i, 12), realtime=True), c.orders[i]) for i in range(count)]
        waits = [result.t - order.speech_end for result, order in results if result.intent]
        cells.append(f"{np.median(waits) * 1000:.0f} ms, loads in {loading:.1f} s")
    return {
        "rows": [
            [f"Time to intent, {n} slot values", cell, ""]
            for n, cell in zip(("100", "1,000"), cells, strict=True)
        ]
    }
