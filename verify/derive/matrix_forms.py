"""Matrix and vector terms as sums of words in letters that do not commute.

SymPy's matrix layer is not sound, so it holds only the scalar coefficients here.
"""

from collections.abc import Iterable
from functools import reduce

from verify.derive.closed_forms import ONE, ZERO, Atom, Expr, factored, scalar, tidy
from verify.derive.plain_terms import Signed, added, raised, times
from verify.derive.scalar_forms import Writer
from verify.language.terms import OLS, S, Term, X, Y, make, zero_like
from verify.runtime.budget import OutOfBudget, check_time

Word = tuple[Term, ...]
Words = dict[Word, Expr]
_MOST_WORDS = 400


class Simplifier:
    """`equal` maps a matrix to what the conditions say that it is."""

    def __init__(self, writer: Writer, equal: dict[Term, Term]) -> None:
        self._writer = writer
        self._equal = equal
        self._inverted: dict[Term, Words] = {}

    def __call__(self, term: Term) -> Term:
        """The term multiplied out, with inverses cancelled and common factors taken out."""
        words = self.words(term)
        return min((self._written(form, term) for form in self._forms(words)), key=_length)

    def product(self, *factors: Term) -> Term:
        """A product whose factors are simplified and cancel, but are not multiplied out."""
        return self._written([self.words(factor) for factor in factors], times(*factors))

    def same(self, first: Term, second: Term) -> bool:
        return first.type == second.type and not self.words(first - second)

    def words(self, term: Term) -> Words:
        check_time()
        term = self._equal.get(term, term)
        match term.op, term.args:
            case (("named" | "guard"), _):
                return self.words(term.args[0 if term.op == "named" else 1])
            case "identity", _:
                return {(): ONE}
            case "zero", _:
                return {}
            case (("add" | "sub"), (left, right)):
                other = _scaled(self.words(right), ONE if term.op == "add" else -ONE)
                return _gathered([*self.words(left).items(), *other.items()])
            case "neg", (inner,):
                return _scaled(self.words(inner), -ONE)
            case "mul", (scale, inner):
                return _scaled(self.words(inner), scalar(scale, self._leaf))
            case "div", (inner, scale):
                return _scaled(self.words(inner), 1 / scalar(scale, self._leaf))
            case "matmul", (left, right):
                return self._multiplied(self.words(left), self.words(right))
            case "transpose", (inner,):
                return self._transposed(self.words(inner))
            case "inv", (inner,):
                return self._inverse(inner)
            case "pow", (base, power) if power.op == "num":
                factor = self.words(base) if power.value > 0 else self._inverse(base)
                return reduce(self._multiplied, [factor] * abs(int(power.value)), {(): ONE})
        return {(term,): ONE}

    def _leaf(self, term: Term) -> Expr:
        return ZERO if term.op == "dot" and not all(map(self.words, term.args)) else Atom(term)

    def _inverse(self, matrix: Term) -> Words:
        words, scale = self.words(matrix), ONE
        if len(words) == 1:
            ((word, scale),) = words.items()
            if not word or (len(word) == 1 and word[0] in self._inverted):
                return _scaled(self._inverted[word[0]] if word else {(): ONE}, 1 / scale)
            words = {word: ONE}
        letter = make("inv", self._sum(words, matrix))
        self._inverted[letter] = words
        return {(letter,): 1 / scale}

    def _transposed(self, words: Words) -> Words:
        def flipped(letter: Term) -> Term:
            if letter is S or letter.op == "diag":
                return letter
            if letter in self._inverted:
                return next(iter(self._inverse(letter.args[0].T)))[0]
            if letter.op == "outer":
                return make("outer", *letter.args[::-1])
            return letter.args[0] if letter.op == "transpose" else letter.T

        return {tuple(map(flipped, reversed(word))): c for word, c in words.items()}

    def _multiplied(self, left: Words, right: Words) -> Words:
        if len(left) * len(right) > _MOST_WORDS:
            raise OutOfBudget("it multiplies out to too many terms")
        pairs = ((u + v, a * b) for u, a in left.items() for v, b in right.items())
        return _gathered((self._cancelled(word), c) for word, c in pairs)

    def _cancelled(self, word: Word) -> Word:
        rules: list[tuple[Word, Word]] = [((X.T, X), (S,)), ((X.T, Y), (S, OLS))]
        for letter in word:
            if len(self._inverted.get(letter, ())) == 1:
                (base,) = self._inverted[letter]
                rules += [((letter, *base), ()), ((*base, letter), ())]
        for old, new in rules:
            for at in range(len(word)):
                if word[at : at + len(old)] == old:
                    return self._cancelled(word[:at] + new + word[at + len(old) :])
        return word

    def _forms(self, words: Words) -> list[list[Words]]:
        """The sum as it is, and over the common denominator of each inverse that begins a word."""
        forms = [[words]]
        for letter in dict.fromkeys(word[0] for word in words if word):
            if len(self._inverted.get(letter, ())) > 1 and len(words) > 1:
                under = {w[1:]: c for w, c in words.items() if w[:1] == (letter,)}
                others = {w: c for w, c in words.items() if w[:1] != (letter,)}
                top = self._multiplied(self._inverted[letter], others)
                top = _gathered([*under.items(), *top.items()])
                forms.insert(0, [{(letter,): ONE}, top])
        return forms

    def _written(self, factors: list[Words], like: Term) -> Term:
        if not all(factors):
            return zero_like(like)
        scale = ONE
        run: Word = ()
        written: list[Term] = []
        for words in factors:
            common, left, core, right = _common_factors(words)
            scale, run = scale * common, run + left
            if len(core) > 1:
                written += [*_powers(self._cancelled(run)), self._sum(core, like)]
                run = ()
            run += right
        written += _powers(self._cancelled(run))
        sign, size = self._writer.signed(factored(scale))
        return added([(sign, times(size, *(written or [_identity_like(like)])))])

    def _sum(self, words: Words, like: Term) -> Term:
        if not words:
            return zero_like(like)
        longest = times(*max(words, key=len))
        parts: list[Signed] = []
        for word in sorted(words, key=lambda w: (bool(words[w].free_symbols), S not in w, repr(w))):
            sign, size = self._writer.signed(factored(words[word]))
            parts.append((sign, times(size, *(_powers(word) or [_identity_like(longest)]))))
        return added(parts)


def _identity_like(matrix: Term) -> Term:
    return make("identity", matrix.type.sizes[0])


def _scaled(words: Words, scale: Expr) -> Words:
    return _gathered((word, c * scale) for word, c in words.items())


def _gathered(pairs: Iterable[tuple[Word, Expr]]) -> Words:
    total: Words = {}
    for word, c in pairs:
        total[word] = total.get(word, 0) + c
    return {word: tidy(c) for word, c in total.items() if tidy(c) != 0}


def _powers(word: Word) -> list[Term]:
    runs: list[tuple[Term, int]] = []
    for letter in word:
        repeated = bool(runs) and runs[-1][0] is letter
        runs.append((letter, runs.pop()[1] + 1 if repeated else 1))
    return [raised(t.args[0], -m) if t.op == "inv" else raised(t, m) for t, m in runs]


def _common_factors(words: Words) -> tuple[Expr, Word, Words, Word]:
    """A scalar, a word, a sum and a word whose product is `words`."""
    first, scale = next(iter(words.items()))
    if len(words) == 1:
        return scale, first, {(): ONE}, ()
    left = right = 0
    shortest = min(map(len, words))
    # A vector stays last, so the factors on the right are taken before those on the left.
    while right < shortest and len({word[-right - 1] for word in words}) == 1:
        right += 1
    while left + right < shortest and len({word[left] for word in words}) == 1:
        left += 1
    shared = set.intersection(*(set(factored(c).powers) for c in words.values()))
    common = ONE
    for base, power in shared:
        common *= base**power
    core = {word[left : len(word) - right]: tidy(c / common) for word, c in words.items()}
    return common, first[:left], core, first[len(first) - right :]


def _length(term: Term) -> int:
    return len(repr(term))
