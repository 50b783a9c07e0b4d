"""An estimator in the eigenbasis of S, where a function of S acts on each coordinate alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise, starmap

from verify.derive.closed_forms import ONE, ZERO, Atom, Expr, scalar
from verify.derive.known_signs import Region
from verify.language.rewrite import apply
from verify.language.terms import OLS, P, S, Term, Y, compare, make, number, over, subterms
from verify.language.typing_rules import same_size
from verify.runtime.budget import check_time

FIRST, PAST_LAST = number(1), P + 1


class NotSpectral(Exception):
    """The term mixes the coordinates."""


@dataclass(frozen=True)
class Block:
    """The coordinates in range(start, stop), on which one formula holds."""

    start: Term
    stop: Term

    @property
    def last(self) -> Term:
        follows = self.stop.op == "add" and self.stop.args[1].value == Fraction(1)
        return self.stop.args[0] if follows else self.stop - 1

    def over(self, op: str, index: Term, body: Term) -> Term:
        return over(op, index, self.start, self.stop, body)

    def holds(self, index: Term) -> Term:
        return make("and", compare(self.start, "<=", index), compare(index, "<=", self.last))


WHOLE = Block(FIRST, PAST_LAST)


def blocks_of(terms: Sequence[Term], region: Region) -> tuple[Block, ...]:
    """The whole range, cut wherever a sum over eigenvectors stops short."""
    sums = [t for t in subterms(*terms) if t.op == "sum" and t.type.sizes]
    ends = dict.fromkeys(end for t in sums for end in t.args[1:])
    cuts = [end for end in ends if end is not FIRST and not same_size(end, PAST_LAST)]

    def order(first: Term, second: Term) -> int:
        if direction := region.sign(scalar(first - second)).direction:
            return direction
        raise NotSpectral

    cuts.sort(key=cmp_to_key(order))
    return tuple(starmap(Block, pairwise([FIRST, *cuts, PAST_LAST])))


class Coordinates:
    """The i-th coordinate of a vector, or eigenvalue of a matrix, for i in one block."""

    def __init__(
        self,
        index: Term,
        block: Block,
        blocks: Sequence[Block],
        equal: dict[Term, Term],
        write: Callable[[Expr], Term],
    ) -> None:
        self._write = write
        self._index = index
        self._axis = make("pc", index)
        self._starts = [b.start for b in blocks[: blocks.index(block) + 1]]
        self._equal = equal

    def __call__(self, term: Term) -> Expr:
        check_time()
        try:
            return self._array(self._equal.get(term, term))
        except NotSpectral:
            if term.type != OLS.type or _is_random(term):
                raise
            return Atom(make("dot", self._axis, term))

    def _array(self, term: Term) -> Expr:
        match term.op, term.args:
            case "var", _ if term is S:
                return Atom(make("lam", self._index))
            case "var", _ if term.type == OLS.type:
                return Atom(make("dot", self._axis, term))
            case "identity", (size,) if size is P:
                return ONE
            case "transpose", (inner,):
                return self(inner)
            case "inv", (inner,):
                return 1 / self(inner)
            case "pow", (base, power) if power.op == "num":
                return self(base) ** int(power.value)
            case "pow", (base, power):
                return Atom(make("pow", self._write(self(base)), power))
            case "sum", (function, start, stop):
                after, before = start in self._starts, stop not in self._starts
                body = self._along_axis(apply(function, self._index))
                return body if after and before else ZERO
        return self._linear(term, self)

    def _along_axis(self, term: Term) -> Expr:
        """The multiple that a summand is of the i-th eigenvector, or of its outer square."""
        if term is self._axis or term is make("outer", self._axis, self._axis):
            return ONE
        return self._linear(term, self._along_axis)

    def _linear(self, term: Term, inner: Callable[[Term], Expr]) -> Expr:
        match term.op, term.args:
            case ("named", (body, *_)) | ("guard", (_, body)):
                return inner(body)
            case "zero", _:
                return ZERO
            case "add", (left, right):
                return inner(left) + inner(right)
            case "sub", (left, right):
                return inner(left) - inner(right)
            case "neg", (only,):
                return -inner(only)
            case "mul", (scale, only):
                return scalar(scale, self._leaf) * inner(only)
            case "div", (only, scale):
                return inner(only) / scalar(scale, self._leaf)
            case "matmul", (matrix, only) if matrix.type == S.type:
                return (
                    inner(matrix) * self(only)
                    if matrix.op == "outer"
                    else self(matrix) * inner(only)
                )
        raise NotSpectral

    def _leaf(self, term: Term) -> Expr:
        if term.op == "dot" and self._axis in term.args:
            other = term.args[term.args[0] is self._axis]
            if self._index not in other.free:
                return self(other)
        if _is_random(term):
            raise NotSpectral
        return Atom(term)


def _is_random(term: Term) -> bool:
    return OLS in term.free or Y in term.free
