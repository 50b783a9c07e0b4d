"""How far a proof reaches. A claim says nothing where it is undefined, which may be most data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from random import Random
from typing import TYPE_CHECKING

from verify.exact import Scope, Witness
from verify.language import Claim, Term
from verify.language.assumptions import Assumption, known_in
from verify.language.linear import follows, impossible, is_linear_in_integers, positive
from verify.language.sizes import fixed_sizes
from verify.language.terms import QSTAR, TRUE, P, compare, conjuncts, make
from verify.runtime.budget import OutOfBudget, check_time, time_limit
from verify.search import find_witness
from verify.search.points.candidate import UNUSABLE
from verify.search.problem import problem_of
from verify.search.sampling.exact_trials import trial

if TYPE_CHECKING:
    from verify.kernel import Proved, ProvedUpTo

_SECONDS = 1.0
_DIMENSIONS, _POINTS_AT_EACH, _TRIES_AT_EACH = 4, 3, 12
_FULL_KRYLOV_SPACE = compare(QSTAR, "==", P)


@dataclass(frozen=True)
class Reach:
    sizes: tuple[Term, ...] = ()
    """Those that a literal fixes, such as `p == 2`."""
    only_where: tuple[Assumption, ...] = ()
    """The assumptions that ordinary data may fail, although they meet the conditions."""
    special: bool = False
    """Whether the claim was undefined at each ordinary point that was tried."""
    never_met: Assumption | None = None
    """An assumption that is known to fail, and not known ever to hold, where it is made."""

    @property
    def dimensions(self) -> str:
        """Such as `every p`, or `p = 2`."""
        fixed = [f"{size.args[0]} = {size.args[1]}" for size in self.sizes]
        free = all(size.args[0] is not P for size in self.sizes)
        return " and ".join(["every p"] * free + fixed)

    @property
    def limit(self) -> str:
        """The words that lead to `only_where`."""
        return "but defined only " + "in special cases, " * self.special + "where"

    @property
    def objection(self) -> str | None:
        """Why the proof does not count."""
        return self.never_met and (
            f"it holds wherever it is defined, but it assumes {self.never_met}, and no point is "
            f"known that meets this where `{self.never_met.term}` is read"
        )

    @property
    def exceptions(self) -> str:
        listed = "; ".join(dict.fromkeys(map(str, self.only_where)))
        return listed and f", {self.limit} {listed}"

    def __str__(self) -> str:
        return f"for {self.dimensions}{self.exceptions}"


@lru_cache(maxsize=4)
def reach_of(proof: Proved | ProvedUpTo) -> Reach:
    """It depends on the claim and the witness alone, so a replay gives what the check gave."""
    claim = proof.claim
    sizes = fixed_sizes(claim.conditions, claim.body)
    doubtful = tuple(each for each in claim.assumptions if each.statement not in sizes)
    survey = _Survey(claim, sizes)
    try:
        with time_limit(_SECONDS):
            only_where = tuple(filter(survey.may_exclude, doubtful))
            special = bool(only_where and survey.outcomes) and all(survey.outcomes)
            never = (each for each in claim.assumptions if _is_never_met(each, proof.witness))
            found = Reach(sizes, only_where, special, next(never, None))
            check_time()
    except OutOfBudget:
        return Reach(sizes, doubtful)
    return found


class _Survey:
    def __init__(self, claim: Claim, sizes: tuple[Term, ...]) -> None:
        self._claim, self._sizes = claim, sizes
        stated = (*(part for each in claim.conditions for part in conjuncts(each)), *sizes)
        ordinary = (*stated, _FULL_KRYLOV_SPACE)
        self._known = stated if impossible(ordinary) else ordinary

    def may_exclude(self, assumption: Assumption) -> bool:
        """An inequality may, unless it is seen to hold. A divisor may, if it is seen to vanish."""
        known = (*self._known, *known_in(assumption.context))
        statement, matrix = assumption.statement, assumption.regular_matrix
        if follows(statement, known) or (matrix and positive(matrix, known)):
            return False
        if is_linear_in_integers(statement):
            return True
        if assumption.is_regularity:
            evident = statement.value == "!=" and positive(statement.args[0], known)
            return not evident and assumption in self.outcomes
        from verify.prove import holds_throughout  # a claim that is refuted needs no prover

        return not holds_throughout(self._about(assumption), assumption.formula)

    def _about(self, assumption: Assumption) -> Claim:
        """The claim with no body, and without any condition that itself assumes this."""
        kept = (c for c in self._claim.conditions if assumption not in self._made_by(c))
        return replace(self._claim, conditions=(*kept, *self._sizes), body=TRUE)

    def _made_by(self, statement: Term) -> tuple[Assumption, ...]:
        return replace(self._claim, conditions=(), body=statement).assumptions

    @cached_property
    def outcomes(self) -> list[Assumption | None]:
        """At each of some points with no coincidence, the assumption that leaves it undefined."""
        claim, found = self._claim, list[Assumption | None]()
        for scope in _ordinary_points(claim):
            truths = (_truth(scope, each) for each in claim.conditions)
            met = next((truth for truth in truths if not truth), True)
            if met and _truth(scope, claim.body) is not None:
                found.append(None)
            elif met is not False:
                failing = (a for a in claim.assumptions if not _truth(scope, a.formula))
                found += filter(None, [next(failing, None)])
        return found


def _ordinary_points(claim: Claim) -> Iterator[Scope]:
    problem, rng = problem_of(claim), Random(0)
    for p in problem.dimensions(1, None)[:_DIMENSIONS]:
        drafts = (trial(problem, p, rng, plain=True, generic=True) for _ in range(_TRIES_AT_EACH))
        met = 0
        for draft in filter(None, drafts):
            scopes = [scope for _, scope in draft.cases()]
            yield from scopes
            met += any(all(_truth(scope, c) for c in claim.conditions) for scope in scopes)
            if met == _POINTS_AT_EACH:
                break


def _truth(scope: Scope, statement: Term) -> bool | None:
    try:
        return bool(scope.raw(statement))
    except UNUSABLE:
        return None


def _is_never_met(assumption: Assumption, witness: Witness) -> bool:
    """The witness defines the claim, but may do so by going round a part that is never defined."""
    claim, formula = witness.claim, assumption.formula
    met = (*conjuncts(assumption.reached), formula)
    scope = Scope(witness.point)
    if not assumption.context or all(_truth(scope, part) for part in met):
        return False
    if find_witness(replace(claim, conditions=(*claim.conditions, *met)), briefly=True):
        return False
    failing = (*claim.conditions, *met[:-1])
    if not assumption.is_recursion:
        failing += (make("not", formula),)
    return bool(find_witness(replace(claim, conditions=failing, body=TRUE), briefly=True))
