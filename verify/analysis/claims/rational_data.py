"""Exact arithmetic, for what balls cannot decide: that two numbers are equal."""

from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq_mat

from verify import exact
from verify.data.model import Model
from verify.errors import InputError
from verify.evaluate.arithmetic import Undefined
from verify.evaluate.balls import Undecided, entries_of
from verify.language.terms import Term, number, subterms
from verify.language.terms.rewrite import substitute, transform
from verify.runtime.budget import OutOfBudget, time_limit

_MOST_COLUMNS = 20
_SECONDS = 5


class RationalData:
    """The model as an exact point, if it is small, of full rank and not scaled by roots."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._spent = False

    @cached_property
    def _point(self) -> exact.Point | None:
        model = self._model
        roots = model.convention.squared_length(model.rows or 1)
        if model.gram is None or roots or not model.rank == len(model.names) <= _MOST_COLUMNS:
            return None
        # Every weight is the same rational times a square.
        first, weights = model.weights[0], [*model.weights, model.response_weight]
        scales = np.array([(w / first).sqrt() for w in weights], object)
        gram = model.gram * scales * scales[:, None] * first
        matrix, cross = gram[:-1, :-1].tolist(), gram[:-1, -1]
        ols = entries_of(fmpq_mat(matrix).solve(fmpq_mat([[x] for x in cross])))[:, 0]
        values: dict[str, Any] = {"S": matrix, "ols": list(ols), "beta": list(ols)}
        rss = gram[-1, -1] - cross @ ols
        if sigma2 := model.convention.sigma2 or (model.freedom and rss / model.freedom):
            values["sigma2"] = sigma2
        if model.rows is not None and model.rows > model.rank:
            values["n"] = model.rows
        return exact.Point(values)

    def of_variables(self, statement: Term, case: dict[Term, Any]) -> bool | None:
        """A statement that reads no data; None if the case gives a variable a formula."""
        if any(isinstance(case[v], Term) and case[v].op != "num" for v in statement.free):
            return None
        if any(part.op == "external" for part in subterms(statement)):
            return None
        return _evaluate(_at(statement, case), _ANYWHERE)

    def decide(self, statement: Term, case: dict[Term, Any]) -> bool:
        """Raises `Undecided` where the data or the statement are beyond rationals."""
        point = self._point
        if point is None or self._spent:
            raise Undecided

        def plain(term: Term) -> Term:
            if term.op != "external":
                return term
            if term.name != "sigma2_hat" or "sigma2" not in point:
                raise Undecided
            return number(point["sigma2"])

        try:
            with time_limit(_SECONDS):
                return _evaluate(transform(_at(statement, case), plain), point)
        except InputError:
            raise Undecided from None
        except OutOfBudget:
            self._spent = True
            raise Undecided from None


_ANYWHERE = exact.Point({"S": [[1]]})


def _at(statement: Term, case: dict[Term, Any]) -> Term:
    for name, value in reversed(case.items()):
        statement = substitute(
            statement, {name: value if isinstance(value, Term) else number(value)}
        )
    return statement


def _evaluate(statement: Term, point: exact.Point) -> bool:
    try:
        return bool(exact.evaluate(statement, point))
    except exact.Undefined as failure:
        raise Undefined(f"`{failure.term}` has no value") from None
