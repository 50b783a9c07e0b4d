"""When one estimator beats another: in covariance, in MSE matrix and in scalar MSE."""

from dataclasses import dataclass
from functools import cached_property

from verify.derive.algebra import NOISE, Atom, numerator, scalar, vanishes
from verify.derive.building import plus, square, without_minus
from verify.derive.estimator import Estimator, Profile, parameters_of
from verify.derive.findings import Draft, Finding, Step, chain, say
from verify.derive.inequalities import below_noise, positive
from verify.derive.setting import Piecewise, Setting
from verify.derive.spectrum import WHOLE
from verify.language.elaborate import builtin
from verify.language.terms import SIGMA2, S, Term, compare, conjunction, make, zero_like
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

    def _decomposition(self) -> tuple[Term, Term, tuple[Term, ...], tuple[Step, ...]]:
        """The winner's bias, D plus the square of the loser's, their letters, and the step."""
        biased = [e for e in (self.loser, self.winner) if e.bias.op != "zero"]
        names = ("u1", "u2") if len(biased) == 2 else ("u",)
        letters = {
            e: self.setting.abbreviation(n, e.bias) for e, n in zip(biased, names, strict=False)
        }
        zero = zero_like(self.winner.bias)
        own, other = letters.get(self.winner, zero), letters.get(self.loser, zero)
        widened = plus(self.letter, square(other))
        whole = widened if own is zero else widened - square(own)
        steps = chain(self.difference("msem"), (whole, "moments of each"))
        return own, widened, (self.letter, *letters.values()), steps

    def matrix(self) -> Finding:
        own, widened, letters, steps = self._decomposition()
        hypothesis = tuple(self.hypothesis or ())
        statement, closing = make(self.definite, self.difference("msem")), _RANK_ONE
        steps += (Step(make(self.definite, self.letter), "as for the covariance"),)
        if own.op == "zero":
            closing = say("The sum is at least {}.", self.letter)
        elif widened is self.letter:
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
            steps += (Step(make("pd", widened), "a square is added"),)
            statement = _iff(statement, compare(_form(own, widened), "<", 1))
            closing = say("The rank-one lemma, applied to {}, gives the result.", widened)
        else:
            return self.general()
        lead, given = say("In MSE matrix,"), self.given + hypothesis
        return Finding(self.name, lead, statement, given, steps, closing, abbreviations=letters)

    def general(self) -> Finding:
        """The criterion with the lemma's hypothesis left in it, which holds for any two."""
        own, widened, letters, steps = self._decomposition()
        condition = make("pd", widened)
        if own.op != "zero":
            condition = make("and", condition, compare(_form(own, widened), "<", 1))
        statement = _iff(make("pd", self.difference("msem")), condition)
        lead = say("In MSE matrix,")
        closing = _RANK_ONE if own.op != "zero" else ()
        return Finding(
            self.name, lead, statement, self.given, steps, closing, abbreviations=letters
        )

    def never(self) -> Finding | None:
        """An unbiased rival is beaten only by an estimator whose covariance is smaller."""
        if self.loser.bias.op != "zero" or len(self.pairs) > 1:
            return None
        _, _, letters, steps = self._decomposition()
        statement = make("not", make("pd", self.difference("msem")))
        closing = say("But {} is not positive definite.", self.letter)
        lead = say("It is never better in MSE matrix:")
        return Finding(
            self.name, lead, statement, self.given, steps, closing, abbreviations=letters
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
        lengths = [
            builtin("norm2", without_minus(e.bias) or e.bias)
            for e in (self.winner, self.loser)
            if e.bias.op != "zero"
        ]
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
        own, _, letters, steps = self._decomposition()
        letter = self.letter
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
        steps += chain(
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
        lead = say("In MSE matrix,")
        return covariance, Finding(
            self.name, lead, statement, self.given, steps, closing, abbreviations=letters
        )


def _form(vector: Term, matrix: Term) -> Term:
    return make("dot", vector, make("inv", matrix) @ vector)
