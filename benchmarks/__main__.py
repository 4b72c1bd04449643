"""python -m benchmarks CORPUS [SECTION...]"""

import argparse
import json
import os
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the deskvoice command sets it

from benchmarks import (
    accuracy,
    adapters,
    desk,
    endurance,
    harness,
    interruption,
    knowledge,
    language_models,
    latency,
    report,
    resources,
    text,
    wake,
)

SECTIONS = {
    section.__name__: section
    for section in (
        accuracy.orders,
        accuracy.other_speech,
        accuracy.words,
        latency.intents,
        latency.replies,
        wake.wake,
        resources.waiting,
        resources.footprint,
        latency.grammar_size,
        accuracy.rooms,
        resources.slow_core,
        adapters.adapters,
        text.sentences,
        text.recordings,
        desk.breadth,
        endurance.soak,
        endurance.under_load,
        endurance.kills,
        knowledge.documents,
        interruption.barge_in,
        interruption.live_barge_in,
        language_models.language_models,
    )
}
RESULTS = Path(__file__).with_name("results.json")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("corpus", type=Path, help="laid out as docs/performance.md describes")
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    if not (arguments.corpus / "coffee/labels.jsonl").exists():
        parser.error(f"{arguments.corpus} has no coffee/labels.jsonl")
    for name in arguments.sections or SECTIONS:
        result = SECTIONS[name](arguments.corpus)
        harness.close_kits()
        print(report.table({name: result}), flush=True)
        results = (json.loads(RESULTS.read_text()) if RESULTS.exists() else {}) | {name: result}
        results = {key: results[key] for key in SECTIONS if key in results}
        RESULTS.write_text(json.dumps(results) + "\n")
        report.write(results)


if __name__ == "__main__":
    main()
