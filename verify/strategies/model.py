"""A drawn point, at which formulas of the claim language can be evaluated."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from verify.errors import InputError
from verify.exact import Point, evaluate
from verify.exact.points import Value
from verify.language import Term, parse_expression
from verify.language.terms import BOOL, DERIVATIVES, MODEL

_OWN_NAMES = {symbol.name for symbol in MODEL} | {"eigenvectors"}


class Model(Point):
    """Exact data by name, as in `model["S"]`. It prints as the code that builds it again."""

    def value(self, formula: str, /, *, let: str | Sequence[str] = (), **values: Any) -> Value:
        """The exact value, with variables as keywords: `model.value("pls(q)", q=2)`.

        Raises `verify.exact.Undefined` at a zero denominator or an index out of range.
        """
        return self._evaluate(formula, let, values, is_claim=False)

    def holds(self, claim: str, /, *, let: str | Sequence[str] = (), **values: Any) -> bool:
        """Whether a statement is true here. Unlike `value`, this compares roots exactly."""
        return bool(self._evaluate(claim, let, values, is_claim=True))

    @cached_property
    def qstar(self) -> int:
        return int(self.value("qstar"))

    def _evaluate(
        self, text: str, let: str | Sequence[str], values: dict[str, Any], *, is_claim: bool
    ) -> Value:
        point = Point({**self, **values}) if values else self
        lines = (let,) if isinstance(let, str) else tuple(let)
        # An int is declared as one, unless the formula may differentiate in it.
        has_diff = any(name in line for name in DERIVATIVES for line in (text, *lines))
        where = ", ".join(
            f"{name} in Integer"
            if isinstance(value, int) and not has_diff
            else _declaration(name, point.shape(name))
            for name, value in values.items()
            if name not in _OWN_NAMES
        )
        sizes = [f"p == {point.p}", *([f"n == {point['n']}"] if "n" in point else [])]
        return evaluate(
            _read(text, ", ".join(filter(None, [where, *sizes])), lines, is_claim), point
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (dict(self),)

    def __repr__(self) -> str:
        return f"Model({self.to_json()})"


def _declaration(name: str, shape: tuple[int, ...]) -> str:
    # A number is left undeclared, so that it is an integer just where it is used as an index.
    forms = ("{0} == {0}", "{0} in Vector({1})", "{0} in Matrix({1}, {2})")
    return forms[len(shape)].format(name, *shape)


@lru_cache(maxsize=1024)
def _read(text: str, where: str, let: tuple[str, ...], is_claim: bool) -> Term:
    # Not `parse_claim`: here an index out of range is a value that is undefined, and no fault.
    term = parse_expression(text, where, let, role="claim" if is_claim else "expression").body
    if is_claim and term.type != BOOL:
        raise InputError(f"a claim must be true or false, and `{text}` is {term.type}")
    return term
