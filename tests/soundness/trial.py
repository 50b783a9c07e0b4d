"""One trial: the provers and the search each get a claim, and neither hears of the other."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random

from tests.soundness.grammar import generate
from tests.soundness.mutations import mutate, true_claim
from verify.errors import InputError
from verify.exact import Refuted, refute
from verify.kernel import Proved, ProvedUpTo, Rejected, Theorem
from verify.language import Entry
from verify.language.library import shipped_entries
from verify.prove import prove_by_dimension, prove_every_p
from verify.runtime.budget import OutOfBudget, time_limit
from verify.search import find_witness, run_round

MAX_P = 4
EVERY_P = math.inf
# What the kernel may raise when it is handed the proof of another claim.
MISFIT = (Rejected, OutOfBudget, ArithmeticError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    proved_up_to: float = 0
    refuted: Refuted | None = None

    @property
    def conflict(self):
        return self.refuted is not None and self.refuted.point.p <= self.proved_up_to

    def __str__(self):
        entry, point = self.entry, self.refuted and self.refuted.point
        return (
            f"{entry.name}: {entry.text!r} for {entry.where!r} let {entry.let}; "
            f"proved up to p = {self.proved_up_to}; counterexample {point}"
        )


def claim_number(seed):
    """The well-formed claim with this seed and, if it is a mutant, the claim that it came from."""
    rng = Random(seed)
    while True:
        with suppress(InputError, OutOfBudget):
            original = true_claim(rng) if seed % 3 == 0 else generate(rng)
            is_mutant = seed % 3 == 0 or rng.random() < 0.15
            entry = mutate(original, rng) if is_mutant else original
            if entry.claim and original.claim:
                return entry, original if is_mutant else None


@cache
def prove_the_library():
    """A stored theorem is proved when it is first used, which one trial has no time for."""
    for entry in shipped_entries():
        if entry.expect == "proved":
            with time_limit(10):
                prove_every_p(entry, find_witness(entry.claim))


def try_claim(entry, original, seconds):
    """`seconds` is what each prover is given, for the claim and for each written step."""
    with time_limit(seconds):
        witness = find_witness(entry.claim)
    if witness is None:
        return Outcome(entry)
    bound = _proved_up_to(entry, witness, seconds)
    if original and bound < EVERY_P:
        bound = max(bound, _with_the_proofs_of(original, witness, seconds))
    # Only a counterexample to what was accepted can show a fault, so the effort goes there.
    passes = [(1, min(bound, MAX_P), 3 * min(bound, MAX_P))] if bound else []
    passes += [(MAX_P + 1, 13, 4)] if bound == EVERY_P else [(bound + 1, bound + 3, 3)]
    refuted = refute(entry.claim, witness.point)
    for min_p, max_p, rounds in passes:
        if refuted is None or min_p <= bound < refuted.point.p:
            refuted = _search(entry.claim, min_p, max_p, rounds, 10 * seconds) or refuted
    return Outcome(entry, bound, refuted)


def _proved_up_to(entry, witness, seconds):
    bound = 0
    try:
        with time_limit(seconds * (1 + len(entry.steps))):
            bound = EVERY_P if prove_every_p(entry, witness).proved else 0
    except InputError:
        pass  # the written proof no longer fits the changed claim
    except Rejected:
        # The kernel accepted a theorem, and only the witness's being a counterexample stopped it.
        if witness.holds:
            raise
        bound = EVERY_P
    if bound < EVERY_P:
        with suppress(OutOfBudget), time_limit(seconds):
            for proof in prove_by_dimension(entry.claim, witness, MAX_P):
                bound = EVERY_P if isinstance(proof, Proved) else proof.p
    return bound


@lru_cache(maxsize=500)
def _proofs(entry, seconds):
    """The claim's theorem for every p, if one is found, and its evidence at each small p."""
    proved, evidence = None, ()
    with time_limit(10 * seconds):
        witness = find_witness(entry.claim)
    if witness and witness.holds:
        with suppress(InputError), time_limit(seconds * (1 + len(entry.steps))):
            proved = prove_every_p(entry, witness).proved
        with suppress(OutOfBudget), time_limit(seconds):
            for proof in prove_by_dimension(entry.claim, witness, MAX_P):
                evidence = getattr(proof, "evidence", evidence)
    return proved and proved.theorems[-1], evidence


def _with_the_proofs_of(original, witness, seconds):
    """How far the kernel accepts the original's proofs as proofs of the mutant, with no finder."""
    theorem, evidence = _proofs(original, seconds)
    if theorem:
        with suppress(*MISFIT), time_limit(seconds):
            Theorem(theorem.name, witness.claim, theorem.record, theorem.lemmas)
            return EVERY_P
    bounded = None
    with suppress(*MISFIT), time_limit(seconds):
        for dimension in evidence:
            bounded = ProvedUpTo(bounded, witness, dimension)
    return bounded.p if bounded else 0


def _search(claim, min_p, max_p, rounds, seconds):
    with suppress(OutOfBudget), time_limit(seconds):
        for number in range(rounds):
            if refuted := run_round(claim, 0, number, min_p, max_p).refuted:
                return refuted
    return None
