"""`python -m tests.soundness`: look for a claim that is both proved and refuted."""

import argparse
import sys
import time
import traceback
from collections import Counter

from tests.soundness.trial import EVERY_P, claim_number, prove_the_library, try_claim


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soundness", description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="how many different claims")
    parser.add_argument("--first-seed", type=int, default=0, help="seeds run upward from this")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each prover, on each claim")
    parser.add_argument("--verbose", action="store_true", help="print every outcome")
    options = parser.parse_args()
    prove_the_library()
    counts, seen, seed, start = Counter(), set(), options.first_seed - 1, time.monotonic()
    while len(seen) < options.count:
        seed += 1
        entry, original = claim_number(seed)
        if entry in seen:
            continue
        seen.add(entry)
        try:
            outcome = try_claim(entry, original, options.seconds)
        except Exception:
            counts["crashed"] += 1
            print(f"CRASH at seed {seed}: {entry}\n{traceback.format_exc()}", flush=True)
            continue
        counts["proved"] += outcome.proved_up_to == EVERY_P
        counts["bounded"] += 0 < outcome.proved_up_to < EVERY_P
        counts["refuted"] += outcome.refuted is not None
        counts["neither"] += not (outcome.proved_up_to or outcome.refuted)
        counts["conflicts"] += outcome.conflict
        if outcome.conflict or options.verbose:
            print(f"{'CONFLICT at ' * outcome.conflict}seed {seed}: {outcome}", flush=True)
        if len(seen) % 500 == 0:
            print(f"{len(seen)} claims: {dict(counts)}", file=sys.stderr, flush=True)
    print(
        f"Tried {len(seen)} claims (seeds {options.first_seed} to {seed}) in "
        f"{time.monotonic() - start:.0f} s: {counts['proved']} proved for every p, "
        f"{counts['bounded']} proved up to some p, {counts['refuted']} refuted (at a larger p, if "
        f"proved up to some), {counts['neither']} neither; {counts['conflicts']} in conflict, "
        f"{counts['crashed']} crashed."
    )
    return 1 if counts["conflicts"] or counts["crashed"] else 0


if __name__ == "__main__":
    sys.exit(main())
