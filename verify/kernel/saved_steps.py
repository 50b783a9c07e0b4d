"""The steps of a sign argument as JSON, and back.

A polynomial is a list of `[coefficient, [variable, exponent], ...]`. A variable from 0 up is one of
the caller's, and -1, -2, ... are slacks.
"""

from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpz

from verify.algebra.rational_functions import Raw, Ring, degrees_in
from verify.algebra.rejection import Rejected, require
from verify.kernel.formulas import ANY_SIGN
from verify.kernel.signs import Combine, Rename, Solve, Split, Step

_MAX_EXPONENT = 4096


def encode_steps(
    steps: Sequence[Step], ring: Ring, label: Callable[[int], int], used: int
) -> list[Any]:
    """`label` numbers the first `used` variables of the ring for the reader."""

    def variable(index: int) -> int:
        return label(index) if index < used else index - ring.size

    def polynomial(raw: Raw) -> list[Any]:
        present = degrees_in(raw)
        return [
            [str(c), *([variable(i), int(powers[i])] for i in present if powers[i])]
            for powers, c in raw.terms()
        ]

    def encoded(step: Step) -> list[Any]:
        match step:
            case Split(raw, signs, refutation):
                return ["split", polynomial(raw), signs, [encoded(inner) for inner in refutation]]
            case Combine(summands):
                return ["combine", [[[polynomial(r), e] for r, e in each] for each in summands]]
            case Solve(raw, index):
                return ["solve", polynomial(raw), variable(index)]
            case Rename(top, bottom, index, slack):
                return [
                    "rename",
                    polynomial(top),
                    polynomial(bottom),
                    *map(variable, (index, slack)),
                ]

    return [encoded(step) for step in steps]


def decode_steps(data: Any, ring: Ring, variables: Sequence[int]) -> list[Step]:
    """`variables` gives the ring's variable for each of the caller's numbers."""

    def variable(label: Any) -> int:
        known = isinstance(label, int) and ring.used - ring.size <= label < len(variables)
        require(known, "a step names an unknown variable")
        return int(variables[label] if label >= 0 else ring.size + label)

    def exponent(value: Any) -> int:
        require(
            isinstance(value, int) and 0 < value <= _MAX_EXPONENT, "an exponent is out of range"
        )
        return int(value)

    def polynomial(terms: Any) -> Raw:
        found = {}
        for coefficient, *powers in terms:
            exponents = [0] * ring.size
            for label, degree in powers:
                exponents[variable(label)] = exponent(degree)
            found[tuple(exponents)] = fmpz(str(coefficient))
        return ring.context.from_dict(found)

    def decoded(step: Any) -> Step:
        match step:
            case ["split", raw, int(signs), list(refutation)] if 0 < signs < ANY_SIGN:
                return Split(polynomial(raw), signs, [decoded(inner) for inner in refutation])
            case ["combine", list(summands)]:
                return Combine([[(polynomial(r), exponent(e)) for r, e in s] for s in summands])
            case ["solve", raw, index]:
                return Solve(polynomial(raw), variable(index))
            case ["rename", top, bottom, index, slack]:
                return Rename(polynomial(top), polynomial(bottom), variable(index), variable(slack))
        raise Rejected("a step of a sign argument is malformed")

    return [decoded(step) for step in data]
