"""How often the right thing is understood, and how often something is that should not be."""

import random

import numpy as np

from agent.audio import RATE
from agent.audio.files import to_samples
from benchmarks import material
from benchmarks.harness import corpus, in_parallel, kit, ours, rhino, scratch, share

# Ways of saying a command that do not ask for it.
NEAR_MISSES = (
    "Don't {}.",
    "Please do not {}.",
    "You should never {}.",
    "Why would I {}?",
    "What happens if I say {}?",
    "Did she {}?",
    "{} next Tuesday.",
    "{} in the other room.",
    "{} after lunch.",
    "{}, actually forget that.",
)
ROOMS = {
    "reverberation (0.6 s)": lambda c, i: material.reverberant(c.order(i), i),
    "30 dB down": lambda c, i: to_samples(c.order(i) / 32768 / 31.6),
    "clipped by 20 dB": lambda c, i: to_samples(material.normalised(c.order(i) / 1.0) / 1638),
    "television at 15 dB": lambda c, i: material.mix(
        np.pad(c.order(i), (0, 2 * RATE)), c.talk(i % 3), 15, i
    ),
}


def order_job(folder, index, condition, board="auto"):
    """`condition` is None for clean audio, a signal-to-noise ratio, or a room."""
    c = corpus(folder)
    audio = ROOMS[condition](c, index) if condition in ROOMS else c.order(index, condition)
    return ours(kit(c.context, board), audio), rhino(c.compiled, audio)


def tally(orders, results):
    """The number not exactly right, and of those the number that were accepted."""
    wrong = [r for o, r in zip(orders, results, strict=True) if r[:2] != (o.intent, o.slots)]
    return len(wrong), sum(r.intent is not None for r in wrong)


def orders(folder):
    labels, snrs = corpus(folder).orders, list(material.SNRS)
    count = len(labels)
    results = in_parallel(order_job, [(folder, i, s) for s in [None, *snrs] for i in range(count)])
    # By engine, then condition: the errors, and the wrong slots among them.
    table = np.array(
        [
            [tally(labels, each[start : start + count]) for start in range(0, len(each), count)]
            for each in zip(*results, strict=True)
        ]
    )
    noisy, total = table[:, 1:].sum(axis=1), count * len(snrs)
    return {
        "rows": [
            ["Orders not exactly right, clean", *(share(n, count) for n in table[:, 0, 0])],
            ["Orders not exactly right, 6-24 dB", *(share(n, total) for n in noisy[:, 0])],
            ["Orders accepted with a wrong slot", *(share(n, total) for n in noisy[:, 1])],
        ],
        "plot": {"snrs": snrs, "errors": (100 * table[:, 1:, 0] / count).tolist()},
    }


def rooms(folder, count=100):
    labels = corpus(folder).orders[:count]
    rows = []
    for name, condition, board in [
        *((room, room, "auto") for room in ROOMS),
        ("12 dB, Pi 4 profile", 12, "pi4"),
    ]:
        results = in_parallel(
            order_job, [(folder, i, condition, board) for i in range(len(labels))]
        )
        cells = []
        for each in zip(*results, strict=True):
            waits = [r.t - o.speech_end for o, r in zip(labels, each, strict=True) if r.intent]
            errors, accepted = tally(labels, each)
            wait = f", ends {np.median(waits):.2f} s" if waits else ""
            cells.append(f"{errors} of {len(labels)} ({accepted} accepted){wait}")
        rows.append([f"Orders not right: {name}", *cells])
    return {"rows": rows}


def other_job(folder, kind, key, shipped):
    c = corpus(folder)
    engine = kit(None if shipped else c.context)
    if kind == "background":
        audio = c.talk(key[0])[key[1] * 3 * RATE :][: 3 * RATE]
    elif kind == "words":
        audio = material.read(key)
    elif kind == "noise":
        audio = np.roll(c.noise(key[0]), -key[1] * 3 * RATE)[: 3 * RATE]
    else:
        command = material.sentence(engine.registry.grammar, key)
        audio = material.speak(NEAR_MISSES[key % len(NEAR_MISSES)].format(command), key // 10)
        audio = c.in_noise(audio, 15, key // 20) if key // 10 % 2 else audio
    return ours(engine, audio), None if shipped else rhino(c.compiled, audio)


def other_speech(folder, count=500):
    c = corpus(folder)
    stretches = [
        (i, k) for i in range(len(c.background)) for k in range(len(c.talk(i)) // (3 * RATE))
    ]
    sets = {
        "background": sorted(random.Random(0).sample(stretches, min(count, len(stretches)))),
        "words": c.files("words/other"),
        "noise": [(file.stem, k) for file in c.files("noise") for k in range(5)],
        "near misses": range(200),
    }
    jobs = [(folder, kind, key, s) for s in (False, True) for kind in sets for key in sets[kind]]
    results = in_parallel(other_job, jobs)
    rows = []
    for shipped in (False, True):
        for kind in sets:
            mine = [r for job, r in zip(jobs, results, strict=True) if job[1::2] == (kind, shipped)]
            cells = [
                share(sum(r.intent is not None for r in each), len(each)) if each[0] else ""
                for each in zip(*mine, strict=True)
            ]
            grammar = "shipped" if shipped else "coffee"
            rows.append([f"Taken as a command, {grammar} grammar: {kind}", *cells])
    return {"rows": rows}


def word_job(file):
    context = scratch() / "words.yml"
    context.write_text("context: {expressions: {yes: [yes], no: [no], stop: [stop]}}")
    return ours(kit(context), material.read(file))


def words(folder):
    files = [
        file for word in ("yes", "no", "stop") for file in corpus(folder).files(f"words/{word}")
    ]
    results = in_parallel(word_job, [(file,) for file in files])
    pairs = [(file.parent.name, r.intent) for file, r in zip(files, results, strict=True)]
    return {
        "rows": [
            ["Yes, no and stop right", share(sum(a == b for a, b in pairs), len(pairs)), ""],
            ["A no taken as a yes", str(pairs.count(("no", "yes"))), ""],
        ]
    }
