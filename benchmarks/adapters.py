"""The real Rhino 1.6 and Porcupine 1.9 behind our adapters, through the whole runtime.

Cheetah has no keyless release, so the transcript is Whisper's.
"""

import numpy as np

from agent.audio import RATE
from benchmarks import material
from benchmarks.accuracy import NEAR_MISSES, tally
from benchmarks.harness import corpus, in_parallel, kit, ours, rhino, share


def job(folder, kind, index):
    c = corpus(folder)
    engine = kit(c.context, phrase="computer", rhino=c.compiled, porcupine=True)
    if kind == "other speech":
        audio = c.talk(index % 2)[index * 3 * RATE :][: 3 * RATE]
    elif kind == "near misses":
        command = material.sentence(engine.registry.grammar, index)
        audio = material.speak(NEAR_MISSES[index % len(NEAR_MISSES)].format(command), index // 10)
    else:
        audio = c.order(index)
    if kind != "wake":
        return ours(engine, audio), rhino(c.compiled, audio)
    phrase = material.read(c.files("wake/computer")[index])
    return ours(engine, np.concatenate([phrase, audio]), button=False), rhino(c.compiled, audio)


def adapters(folder, count=60):
    labels, rows = corpus(folder).orders[:count], []
    kinds = ("button", "wake", "other speech", "near misses")
    results = in_parallel(job, [(folder, kind, i) for kind in kinds for i in range(count)])
    for number, kind in enumerate(kinds):
        inside, alone = zip(*results[number * count :][:count], strict=True)
        if kind in ("button", "wake"):
            by_rhino = sum(r.route == "grammar" for r in inside)
            right = [share(count - tally(labels, each)[0], count) for each in (inside, alone)]
            rows.append(
                [f"Adapters: orders right, by {kind}", f"{right[0]}, {by_rhino} by Rhino", right[1]]
            )
        else:
            taken = [share(sum(bool(r.intent) for r in each), count) for each in (inside, alone)]
            through = sum(bool(r.transcript) for r in inside)
            rows.append(
                [f"Adapters: {kind} taken", f"{taken[0]}, {through} fell through", taken[1]]
            )
    return {"rows": rows}
