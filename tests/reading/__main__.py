"""`python -m tests.reading`: look for a verdict that contradicts the plain meaning of a text."""

import argparse
import sys
import time
from collections import Counter

from tests.reading.texts import distinct_texts
from tests.reading.trial import try_text


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.reading", description=__doc__)
    parser.add_argument("--count", type=int, default=20_000, help="how many different texts")
    parser.add_argument("--first-seed", type=int, default=0, help="seeds run upward from this")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each text")
    parser.add_argument("--verbose", action="store_true", help="print every outcome")
    options = parser.parse_args()
    counts, start, seed = Counter(), time.process_time(), options.first_seed
    for seed, family, text in distinct_texts(options.count, options.first_seed):
        outcome = try_text(text, options.seconds)
        counts.update(["texts", outcome.verdict])
        counts.update(judged=outcome.judged, conflicts=outcome.conflict is not None)
        if outcome.conflict or options.verbose:
            news = f"CONFLICT {outcome.conflict}" if outcome.conflict else outcome.verdict
            print(f"seed {seed} ({family}): {text}\n    {news}", flush=True)
        if counts["texts"] % 1000 == 0:
            print(dict(counts), file=sys.stderr, flush=True)
    print(
        f"Tried {counts['texts']} distinct texts (seeds {options.first_seed} to {seed}) in "
        f"{time.process_time() - start:.0f} s of CPU: {counts['refused']} refused, "
        f"{counts['proved']} proved, {counts['bounded']} proved up to some p, "
        f"{counts['refuted']} refuted, {counts['open']} open, {counts['crashed']} crashed. "
        f"{counts['judged']} verdicts were held against the plain meaning; "
        f"{counts['conflicts']} conflicts."
    )
    return 1 if counts["conflicts"] else 0


if __name__ == "__main__":
    sys.exit(main())
