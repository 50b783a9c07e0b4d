"""Prove a claim for every p from its written steps, the facts and the theorems before it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

from verify.budget import OutOfBudget, check_time
from verify.errors import InputError
from verify.exact import Witness
from verify.kernel import Proved, ProvedUpTo, Rejected, Theorem
from verify.kernel.facts import FACTS
from verify.kernel.theorems import fact_statement, lemma_statement
from verify.language import Claim, Entry, Term
from verify.language.library import shipped_entries
from verify.language.typing_rules import INT, IllFormed
from verify.prove.context import Effort, Lemma
from verify.prove.goals import Plan, find_lines, induction_on
from verify.prove.lines import Line, fact_claim, lemmas_used, record, use
from verify.prove.triggers import lemma_triggers
from verify.prove.written import read_name, read_plan, read_values

_FUEL = 50_000
_FACTS = ("eigenvalues", "eigenvectors", "diagonal-definite")
_KRYLOV_FACTS = (
    *("snr-basis", "snr-orthogonal", "no-components", "krylov-empty", "krylov-start"),
    *("krylov-step", "krylov-nested", "krylov-dimension", "krylov-closed", "krylov-invariant"),
)
# Reading a lemma takes time, so the stored ones are first sorted by their words. This chooses
# only what the finder looks at.
_KRYLOV_WORDS = re.compile(r"\b(pls|snr|qstar|krylov|pivot|coupling)\b")


@dataclass(frozen=True)
class Attempt:
    proved: Proved | None = None
    failed_step: Entry | None = None
    """The first written step that could not be proved."""


class _StepFailed(Exception):
    def __init__(self, step: Entry) -> None:
        self.step = step


class Source:
    """A claim that others may use, with what it may use itself. It is proved when first needed."""

    def __init__(
        self, entry: Entry, name: str, near: Sequence[Source], far: Sequence[Source]
    ) -> None:
        self.entry, self.name = entry, name
        self.near, self.far = near, far
        """What is tried from the start, and what is tried if that is not enough."""
        self.theorem: Theorem | None = None
        self.failed = False
        self.is_krylov = bool(_KRYLOV_WORDS.search(" ".join((entry.text, entry.where, *entry.let))))

    @cached_property
    def lemma(self) -> Lemma:
        claim = self.entry.claim
        instance = partial(use, "lemma", self, claim, lemma_statement(claim))
        return Lemma(claim.variables, lemma_triggers(claim), instance)

    @cached_property
    def steps(self) -> list[Source]:
        steps: list[Source] = []
        for step in self.entry.steps:
            steps.append(Source(step, f"{self.name}/{step.name}", [*steps, *self.near], self.far))
        return steps

    def prove(self) -> Theorem | None:
        if self.theorem is None and not self.failed:
            for step in self.steps:
                with suppress(OutOfBudget):
                    step.prove()
                if step.theorem is None:
                    raise _StepFailed(step.entry)
            self.theorem = next(self._proofs(), None)
            self.failed = self.theorem is None
        return self.theorem

    def _proofs(self) -> Iterator[Theorem]:
        claim = self.entry.claim
        try:
            plan, named = self._written()
        except InputError as failure:
            raise InputError(f"the proof of {self.name!r}: {failure}") from None
        facts = [
            _fact_lemma(name) for name in (*_FACTS, *(_KRYLOV_FACTS if self.is_krylov else ()))
        ]
        near = [s for s in (*self.steps, *self.near) if self.is_krylov or not s.is_krylov]
        far = [s for s in self.far if self.is_krylov == s.is_krylov]
        # Cheap attempts first, so that one that wanders does not delay an easy proof.
        attempts = []
        if far or self.entry.use or self.entry.by:
            attempts.append((replace(plan, effort=Effort.LEMMAS, fuel=_FUEL), near))
        if self.entry.use or self.entry.by:
            attempts.append((replace(plan, effort=Effort.THOROUGH, fuel=3 * _FUEL), near))
        if far:
            attempts.append((replace(plan, effort=Effort.LEMMAS, fuel=_FUEL), near + far))
        attempts.append((replace(plan, effort=Effort.NESTED_SUMS, fuel=3 * _FUEL), near))
        if far:
            attempts.append((replace(plan, effort=Effort.THOROUGH, fuel=_FUEL), near + far))
        for induction in () if plan.induction else _inductions(claim):
            unasked = replace(plan, induction=induction, effort=Effort.THOROUGH, fuel=_FUEL // 2)
            attempts.append((unasked, near + far))
        for attempt, sources in attempts:
            if theorem := self._attempt(attempt, [*named, *facts], sources):
                yield theorem

    def _attempt(self, plan: Plan, lemmas: list[Lemma], sources: list[Source]) -> Theorem | None:
        claim = self.entry.claim
        while True:
            usable = [source for source in sources if not source.failed]
            try:
                last = find_lines(
                    claim, plan, list(dict.fromkeys([*lemmas, *(s.lemma for s in usable)]))
                )
            except (IllFormed, Rejected, OutOfBudget):
                check_time()
                return None
            if last is None:
                return None
            needed: list[Source] = lemmas_used(last)
            proved = [theorem for source in needed if (theorem := source.as_lemma())]
            if len(proved) == len(needed):
                with suppress(Rejected):
                    return Theorem(self.name, claim, record(last, plan.induction, 0), proved)
            if not any(source.failed for source in usable):
                return None

    def as_lemma(self) -> Theorem | None:
        try:
            return self.prove()
        except _StepFailed:
            check_time()
            self.failed = True
            return None

    def _written(self) -> tuple[Plan, list[Lemma]]:
        claim = self.entry.claim
        sources = {s.entry.name: s for s in (*self.far, *reversed(self.near), *self.steps)}
        known = [*sources, *(name for name, fact in FACTS.items() if fact.text)]
        given: list[Line] = []
        unplaced = []
        for text in self.entry.use:
            name = read_name(text, known)
            lemma = sources[name].lemma if name in sources else _fact_lemma(name)
            stated = sources[name].entry.claim if name in sources else fact_claim(name)
            values = read_values(text, stated, claim)
            if values is None:
                unplaced.append(lemma)
                continue
            try:
                given.append(lemma.instance(values))
            except Rejected as failure:
                raise InputError(f"cannot use {text!r}: {failure}") from None
        return replace(read_plan(claim, self.entry.by), given=tuple(given)), unplaced


def _inductions(claim: Claim) -> Iterator[tuple[Term, bool, Term]]:
    """Induction is worth trying unasked on a recursion, a product, a power, or a second index."""
    indices = [
        v
        for v in claim.variables
        if v.type == INT and not any(v in w.args for w in claim.variables)
    ]
    if len(indices) > 1 or claim.uses("call", "prod", "sum", "pow"):
        for upward in (True, False):
            yield from filter(
                None, (induction_on(claim, index, upward) for index in reversed(indices))
            )


@cache
def _fact_lemma(name: str) -> Lemma:
    claim = fact_claim(name)
    instance = partial(use, "fact", name, claim, fact_statement(claim))
    return Lemma(claim.variables, lemma_triggers(claim), instance)


@cache
def _library() -> dict[Entry, Source]:
    sources: dict[Entry, Source] = {}
    for entry in shipped_entries():
        if entry.expect == "proved":
            sources[entry] = Source(entry, entry.name, *_tiers(list(sources.values())))
    return sources


def _tiers(stored: list[Source]) -> tuple[list[Source], list[Source]]:
    basic = [source for source in stored if source.name.startswith("lemmas/")]
    return basic, [source for source in stored if source not in basic]


@lru_cache(maxsize=1000)
def _source(entry: Entry, earlier: tuple[Entry, ...], theorems: bool) -> Source:
    if theorems and entry in _library():
        return _library()[entry]
    near, far = _tiers(list(_library().values()) if theorems else [])
    own = [
        _source(e, earlier[:at], theorems) for at, e in enumerate(earlier) if e.expect != "refuted"
    ]
    return Source(
        entry,
        entry.name,
        near,
        [*far, *(source for source in own if source not in far and source not in near)],
    )


def prove_every_p(
    entry: Entry, witness: Witness, *, earlier: Sequence[Entry] = (), theorems: bool = True
) -> Attempt:
    """`earlier` are claims that the proof may use; each is itself proved if it is used."""
    try:
        theorem = _source(entry, tuple(earlier), theorems).prove()
    except _StepFailed as failure:
        return Attempt(failed_step=failure.step)
    except OutOfBudget:
        return Attempt()
    return Attempt(Proved(theorem, witness) if theorem else None)


def finish_from(bounded: ProvedUpTo) -> Proved | None:
    """The proof for every p, if the claim's conditions allow no p above those already proved."""
    with suppress(Rejected, IllFormed, OutOfBudget):
        if last := find_lines(bounded.claim, Plan(above=bounded.p), []):
            theorem = Theorem("larger p", bounded.claim, record(last, None, bounded.p))
            return Proved(theorem, bounded.witness, bounded)
    return None
