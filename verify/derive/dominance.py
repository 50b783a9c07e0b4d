"""When one estimator beats another: in covariance, in MSE matrix and in scalar MSE."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verify.derive.algebra import NOISE, Atom, numerator, scalar, vanishes
from verify.derive.building import plus, square
from verify.derive.estimator import Estimator, Profile, parameters_of
from verify.derive.findings import Draft, Finding, Prose, Step, chain, say
from verify.derive.inequalities import below_noise, positive
from verify.derive.lemmas import instance
from verify.derive.setting import Piecewise, Setting
from verify.derive.spectrum import WHOLE
from verify.language.elaborate import builtin
from verify.language.terms import (
    BETA,
    SIGMA2,
    S,
    Term,
    compare,
    conjunction,
    make,
    number,
    zero_like,
)
from verify.language.typing_rules import REAL

_RANK_ONE = say("The rank-one lemma gives the result.")


def dominance(own: Term, rival: Term, label: str, setting: Setting) -> Draft:
    first, second = Estimator(own, setting), Estimator(rival, setting)
    forward = _Contest(first, second, f"dominates-{label}")
    backward = _Contest(second, first, f"dominated-by-{label}")
    if not forward.pairs:
        findings = forward.by_matrices()
    elif forward.hypothesis is not None:
        findings = [forward.covariance(), forward.matrix()]
    elif backward.hypothesis is not None:
        findings = [backward.covariance(), backward.matrix(), forward.never()]
    else:
        findings = [
            forward.covariance_gap(),
            forward.never() or forward.general(),
            forward.variance(),
        ]
    findings.append((forward.scalar() if forward.pairs else None) or forward.trade_off())
    return Draft(tuple(filter(None, findings)))


def _iff(left: Term, right: Term) -> Term:
    return make("iff", left, right)


@dataclass
class _Contest:
    """Findings that say when `winner` does better than `loser`."""

    winner: Estimator
    loser: Estimator
    name: str

    def __post_init__(self) -> None:
        self.setting = self.winner.setting
        self.given = self.setting.conditions
        variables = dict.fromkeys(parameters_of(self.winner.term) + parameters_of(self.loser.term))
        self.parameters = [Atom(v) for v in variables if v.type == REAL]
        profiles = self.winner.profiles_beside(self.loser), self.loser.profiles_beside(self.winner)
        self.pairs: list[tuple[Profile, Profile]] = list(zip(*profiles, strict=False))

    def difference(self, moment: str) -> Term:
        return self.loser.moment(moment) - self.winner.moment(moment)

    @cached_property
    def gaps(self) -> Piecewise:
        """The eigenvalues of the difference in covariance, where the estimators differ."""
        return [(w.block, l.variance - w.variance) for w, l in self._differing]

    @cached_property
    def _differing(self) -> list[tuple[Profile, Profile]]:
        def agree(w: Profile, l: Profile) -> bool:
            return vanishes(l.variance - w.variance) and vanishes(w.bias) and vanishes(l.bias)

        return [pair for pair in self.pairs if not agree(*pair)]

    @property
    def definite(self) -> str:
        return "pd" if len(self._differing) == len(self.pairs) else "psd"

    @cached_property
    def hypothesis(self) -> list[Term] | None:
        """When the covariance is smaller in every direction in which the estimators differ."""
        return positive(self.gaps, self.setting, self.parameters) if self.gaps else None

    @cached_property
    def gap(self) -> Term:
        if self.pairs:
            return self.setting.array(self.gaps)
        return plus(self.loser.covariance, -self.winner.covariance)

    @cached_property
    def letter(self) -> Term:
        return self.setting.abbreviation("D", self.gap)

    def _gap_steps(self) -> tuple[Step, ...]:
        written = plus(self.loser.covariance, -self.winner.covariance)
        links = (written, "moments of each"), (self.gap, "collect terms")
        return chain(self.difference("cov"), *links)

    def covariance_gap(self) -> Finding:
        statement = compare(self.difference("cov"), "==", self.gap)
        lead = say("The covariance matrices differ by")
        return Finding(f"{self.name}-cov", lead, statement, self.given, self._gap_steps())

    def covariance(self) -> Finding:
        statement, given = make(self.definite, self.difference("cov")), self.given
        steps, closing = self._gap_steps(), say("Every eigenvalue of this matrix is positive.")
        if self.definite == "psd":
            given += tuple(self.hypothesis or ())
            closing = say("No eigenvalue of this matrix is negative.")
        elif self.hypothesis:
            solved = conjunction(*self.hypothesis)

            # A variance is σ² times a square over λ, so the denominator is positive.
            tops = [(block, numerator(gap / NOISE)) for block, gap in self.gaps]
            each = compare(self.setting.by_index(tops), ">", 0)
            whole = WHOLE.over("all", self.setting.index, each)
            steps += (Step(_iff(statement, whole), "numerators of its eigenvalues"),)
            statement = _iff(statement, solved)
            closing = say(
                "Leaving out the factors that are positive, and solving, gives the result."
            )
        return Finding(f"{self.name}-cov", say("In covariance,"), statement, given, steps, closing)

    @cached_property
    def _biases(self) -> dict[Estimator, Term]:
        """A letter for each bias that is not zero."""
        biased = [e for e in (self.loser, self.winner) if e.bias.op != "zero"]
        names = ("u1", "u2") if len(biased) == 2 else ("u",)
        pairs = zip(biased, names, strict=False)
        return {e: self.setting.abbreviation(name, e.bias) for e, name in pairs}

    @cached_property
    def widened(self) -> Term:
        """D, plus the square of the loser's bias."""
        other = self._biases.get(self.loser)
        return self.letter + square(other) if other else self.letter

    def _in_matrices(
        self,
        statement: Term,
        closing: Prose,
        *steps: Step,
        hypothesis: Sequence[Term] = (),
        lead: str = "In MSE matrix,",
        guided: bool = True,
    ) -> Finding:
        """A finding whose proof opens with the difference of the MSE matrices, and then `steps`."""
        own, other = self._biases.get(self.winner), self._biases.get(self.loser)
        difference = self.difference("msem")
        whole = self.widened - square(own) if own else self.widened
        steps = (*chain(difference, (whole, "moments of each")), *steps)
        letters = (self.letter, *self._biases.values())
        given = (*self.given, *hypothesis)
        finding = Finding(self.name, say(lead), statement, given, steps, closing, (), letters)
        # The kernel finds a semidefinite criterion, or one that is a sum, sooner by itself.
        if not guided:
            return finding
        uses = [instance("less-a-square", M=difference, D=self.widened, u=own or number(0) * BETA)]
        if other:
            uses.append(instance("plus-a-square", M=self.widened, D=self.letter, u=other))
        return replace(finding, lemmas=tuple(step.statement for step in steps), uses=tuple(uses))

    def matrix(self) -> Finding:
        own, hypothesis = self._biases.get(self.winner), self.hypothesis or ()
        statement, closing = make(self.definite, self.difference("msem")), _RANK_ONE
        steps = [Step(make(self.definite, self.letter), "as for the covariance")]
        if own is None:
            closing = say("The difference is at least {}.", self.letter)
        elif self.widened is self.letter:
            ratios = [
                (w.block, NOISE * w.bias**2 / (l.variance - w.variance))
                for w, l in self._differing
                if not vanishes(w.bias)
            ]
            inner = self.setting.assuming(*hypothesis)
            condition = below_noise(ratios, inner, "<" if self.definite == "pd" else "<=")
            if self.definite == "pd":
                value = inner.total([(block, ratio / NOISE) for block, ratio in ratios])
                steps += chain(_form(own, self.letter), (value, "in the eigenbasis"))
            statement = _iff(statement, condition)
        elif self.definite == "pd":
            statement = _iff(statement, compare(_form(own, self.widened), "<", 1))
            closing = say(
                "So {} is positive definite, and the rank-one lemma applies.", self.widened
            )
        else:
            return self.general()
        guided = len(self._biases) == 2
        return self._in_matrices(statement, closing, *steps, hypothesis=hypothesis, guided=guided)

    def general(self) -> Finding:
        """The criterion with the lemma's hypothesis left in it, which holds for any two."""
        own, condition = self._biases.get(self.winner), make("pd", self.widened)
        if own:
            condition = make("and", condition, compare(_form(own, self.widened), "<", 1))
        statement = _iff(make("pd", self.difference("msem")), condition)
        return self._in_matrices(statement, _RANK_ONE if own else ())

    def never(self) -> Finding | None:
        """An unbiased rival is beaten only by an estimator whose covariance is smaller."""
        if self.loser.bias.op != "zero" or len(self.pairs) > 1:
            return None
        return self._in_matrices(
            make("not", make("pd", self.difference("msem"))),
            say("The difference is at most {}.", self.letter),
            Step(make("not", make("pd", self.letter)), "its eigenvalues"),
            lead="It is never better in MSE matrix:",
        )

    def scalar(self) -> Finding | None:
        gains = [(w.block, l.risk - w.risk) for w, l in self.pairs if not vanishes(l.risk - w.risk)]
        conditions = positive(gains, self.setting, self.parameters)
        if conditions is None:
            return None
        sizes = [scalar(block.stop - block.start) for block, _ in gains]
        strict = len(gains) == len(self.pairs) or any(map(self.setting.region.positive, sizes))
        relation = "<" if strict else "<=" if gains else "=="
        statement = compare(self.winner.moment("mse"), relation, self.loser.moment("mse"))
        total = self.setting.total(gains)
        steps = chain(self.difference("mse"), (total, "sums over the eigenvalues"))
        closing = say("Each term is positive.") if gains else ()
        lead = say("In scalar MSE,")
        return Finding(
            f"{self.name}-mse", lead, statement, (*self.given, *conditions), steps, closing
        )

    def by_matrices(self) -> list[Finding | None]:
        """For estimators that are not both functions of S."""
        return [*(self._restricted() or (self.covariance_gap(), self.general()))]

    def variance(self) -> Finding | None:
        """Less variance in all, though not in every direction, because the trace of S is known."""
        rest = (
            self.setting.less_tangent(self.gaps[0][1])
            if len(self.pairs) == len(self.gaps) == 1
            else None
        )
        if rest is None or self.setting.region.sign(rest).direction < 0:
            return None
        sums = self.setting.total(self.gaps), self.setting.total([(WHOLE, rest)])
        steps = chain(
            self.difference("var"),
            (sums[0], "sums over the eigenvalues"),
            (sums[1], "the trace of S is known"),
        )
        statement = compare(self.winner.moment("var"), "<=", self.loser.moment("var"))
        lead = say("In total variance,")
        return Finding(
            f"{self.name}-var", lead, statement, self.given, steps, say("No term is negative.")
        )

    def trade_off(self) -> Finding:
        """The exact criterion in scalar MSE, for when no condition works term by term."""
        biased = (e for e in (self.winner, self.loser) if e.bias.op != "zero")
        lengths = [builtin("norm2", e.moment("bias")) for e in biased]
        saved = make("trace", self.letter)
        if self.loser.bias.op != "zero":
            saved += lengths.pop()
        better = compare(self.winner.moment("mse"), "<", self.loser.moment("mse"))
        spent = lengths[0] if lengths else zero_like(saved)
        steps = chain(self.difference("mse"), (saved - spent if lengths else saved, "take traces"))
        return Finding(
            f"{self.name}-mse",
            say("In scalar MSE,"),
            _iff(better, compare(spent, "<", saved)),
            self.given,
            steps,
            abbreviations=(self.letter,),
            lemmas=(steps[0].statement,),
        )

    def _restricted(self) -> tuple[Finding, Finding] | None:
        """Least squares under a restriction: D S is σ² times a projector that keeps the bias."""
        simplify, bias = self.setting.simplify, self.winner.bias
        if self.loser.bias.op != "zero" or bias.op == "zero" or not simplify.words(self.gap):
            return None
        projector = self.gap @ S / SIGMA2
        if not (
            simplify.same(projector @ self.gap, self.gap) and simplify.same(projector @ bias, bias)
        ):
            return None
        own, letter = self._biases[self.winner], self.letter
        squared = chain(
            self.difference("cov"),
            (letter, "moments of each"),
            (letter @ S @ letter / SIGMA2, "multiply out"),
        )
        covariance = Finding(
            f"{self.name}-cov",
            say("In covariance,"),
            make("psd", self.difference("cov")),
            self.given,
            squared,
            say("This is congruent to {}.", S),
            abbreviations=(letter,),
        )
        core = SIGMA2 * S - square(S @ own)
        steps = chain(
            letter - square(own), (letter @ core @ letter / (SIGMA2 * SIGMA2), "multiply out")
        )
        statement = _iff(
            make("psd", self.difference("msem")), compare(builtin("norm2", own, S), "<=", SIGMA2)
        )
        closing = say(
            "The rank-one lemma makes the condition sufficient. The quadratic form at {} shows "
            "that it is necessary.",
            S @ own,
        )
        return covariance, self._in_matrices(statement, closing, *steps, guided=False)


def _form(vector: Term, matrix: Term) -> Term:
    return make("dot", vector, make("inv", matrix) @ vector)
