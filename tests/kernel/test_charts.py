"""Each chart against the exact evaluator: a case holds exactly at the counterexamples.

The points are drawn in the chart, boundary included, then padded and rotated as the chart claims
that they may be.
"""

import random
from functools import lru_cache
from math import isqrt

import pytest
from flint import fmpq, fmpq_mat

from verify.exact import Point, refute
from verify.kernel.charts.coordinates import CHARTS
from verify.kernel.charts.translation import Translation
from verify.kernel.charts.unknowns import Unknowns
from verify.kernel.formulas import NEGATIVE, ZERO
from verify.language import parse_claim
from verify.language.terms import BETA, INT, SIGMA2, N, X, Y
from verify.prove.signs.sample_points import holds, value_at

ROOM = 48
LET = (
    "t(j) = k + pivot(j) if j == qstar else k + pivot(j)*t(j + 1)/(coupling(j) + t(j + 1))",
    "walk(j, v) = v if j == 0 else walk(j - 1, v - S @ v/3)",
)
IN_KRYLOV_SPACE = [
    ("alpha(snr(q), ridge(k)) < 1/2", "q in Integer, k in Real"),
    ("norm2(pls(q)) == norm2(ols)", "q in Integer"),
    ("dot(pls(q), s) >= 2*dot(pls(u), ols)", "q in Integer, u in Integer"),
    ("pls(q + 1) != pls(q)", "q >= 0"),
    ("qstar == p or 1/qstar < 1", ""),
    ("rho(snr(q)) > 1", "1 <= q"),
    ("norm(ridge(k)) + norm(s) > k*norm(ols)", "k in Real"),
    ("sqrt(k + sqrt(norm2(ols))) - sqrt(2) <= 0", "k in Real"),
    ("sqrt(k*k) == k and (k - sqrt(d))**-1 > 0", "k in Real, d in Real"),
    ("min(abs(k), 2, d) >= max(dot(s, ols) - 9, k/d)", "k in Real, d in Real"),
    ("(1/k if d/k > 1 else 1/d) > 0", "k in Real, d in Real"),
    ("k == 0 or d/k > 1 or 1/(d - k) > 0", "k in Real, d in Real"),
    ("iff(k > 0, implies(d != 0, k/d < 1))", "k in Real, d in Real"),
    ("any(1/(k - i) > 0 for i in range(0, p))", "k in Real"),
    ("all(norm2(snr(i)) > k for i in range(1, p + 1))", "k in Real"),
    ("min(norm2(snr(i)) for i in range(1, qstar + 1)) > 3", ""),
    ("t(j) > k + 2", "-1 <= j <= 4, k in Real"),
    ("norm2(walk(j, ols)) < norm2(ols)", "-1 <= j <= 2"),
    ("within(ridge(k), krylov(q))", "k in Real, -1 <= q <= 3"),
    ("det(krylov(qstar).T @ S**j @ krylov(qstar)) > 9", "-2 <= j <= 2"),
    ("prod(k + i for i in range(p)) > n - p", "k in Real"),
    ("diff(norm2(liu2003(k, d)), k) < 0", "k in Real, d in Real"),
    ("norm2(outer(s, ols).T @ james_stein) > sigma2", ""),
    ("norm2(y - X @ pls(q)) > 2*norm2(y - X @ ols)", "q in Integer"),
]
ROTATABLE = [
    ("alpha(pc(i), pls(q)) < 1", "i in Integer, q in Integer"),
    ("norm2(pcr(q)) >= norm2(pls(q))/2", "q in Integer"),
    ("dot(pc(i), beta) > lam(i) - lam(p)", "i in Integer"),
    ("mse(ridge(k)) < mse(ols)", "k in Real"),
    ("pd(S - outer(x, x)) or psd(outer(x, ols))", "x in Vector"),
    ("psd(k*I - S + outer(beta, beta))", "k in Real"),
    ("trace(inv(S - k*I)) > det(S - I)", "k in Real"),
    ("norm2(components(W)) > 1", "W in Matrix(p, 1)"),
    ("within(x, outer(ols, beta)) or S @ x == x", "x in Vector"),
    ("trace(X @ inv(S + k*I) @ X.T) < 1", "k in Real"),
    ("psd(X @ (S - k*I) @ X.T)", "k in Real"),
    ("within(y, X)", ""),
]
IN_COORDINATES = [
    ("norm2(chen_emura(k)) < norm2(ols)", "k in Real"),
    ("dot(unit(i), pls(q)) > 0", "i in Integer, 0 <= q <= 1"),
    ("dot([1, -1], S @ ols) > det([[1, k], [2, 3]] @ S)", "k in Real"),
    ("diag(S) == S", ""),
    ("det(krylov(p)) > 0", ""),
]
TRIALS = [
    (chart, text, where)
    for chart, claims in {
        "krylov": IN_KRYLOV_SPACE,
        "unordered": IN_KRYLOV_SPACE + ROTATABLE,
        "spectral": [c for c in IN_KRYLOV_SPACE + ROTATABLE if "X" not in c[0]],
        "general": IN_KRYLOV_SPACE[-12:] + ROTATABLE[3:] + IN_COORDINATES,
    }.items()
    for text, where in claims
]


def identity(size):
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def reflection(size, draws):
    """A rational orthogonal matrix."""
    v = fmpq_mat(size, 1, [draws.randint(1, 3) for _ in range(size)])
    return identity(size) - v * v.transpose() * 2 / (v.transpose() * v)[0, 0]


def draw_unknowns(unknowns, draws):
    """Small integers, so that ties and zeros are common. What X takes a root of is a square."""
    values = [0] * ROOM
    for name, index in unknowns.indices.items():
        signs = next((s.allowed for s in unknowns.signs if index in s.factors[0][0].degrees), 7)
        values[index] = draws.randint(-2 if signs & NEGATIVE else 0 if signs & ZERO else 1, 2)
        if isinstance(name, tuple) and name[0] in ("D", "lam"):
            values[index] **= 2
    eigenvalues = [i for n, i in unknowns.indices.items() if isinstance(n, tuple) and n[0] == "lam"]
    ordered = sorted((values[index] for index in eigenvalues), reverse=True)
    for index, value in zip(eigenvalues, ordered, strict=True):
        values[index] = value
    return values


def exact(matrix, values, height, width):
    """A matrix of the chart at a point, padded with zeros."""
    result = fmpq_mat(height, width)
    for j in range(matrix.width):
        for i, entry in matrix.column(j).items():
            result[i, j] = fmpq(*value_at(entry, values).as_integer_ratio())
    return result


def data_for(claim, chart, p, values, integers, draws):
    unknowns, size = chart.unknowns, chart.size
    turn = reflection(p, draws) if chart.rotates else identity(p)
    gram = exact(chart.gram, values, p, p)
    for extra in range(size, p):
        gram[extra, extra] = fmpq(7, 3) ** 2
    data = {"S": (turn * gram * turn.transpose()).tolist(), **integers}
    data["ols"] = (turn * exact(chart.ols, values, p, 1)).entries()
    if claim.uses("lam", "pc"):
        data["eigenvectors"] = turn.tolist()

    def unknown(name):
        return values[unknowns.indices[name]] if name in unknowns.indices else 1

    for variable in (*claim.variables, BETA, SIGMA2):
        if variable.args:
            column = turn * fmpq_mat(p, 1, [unknown((variable, i, 0)) for i in range(p)])
            data[variable.name] = column.tolist() if variable.args[1:] else column.entries()
        elif variable.type != INT:
            data[variable.name] = unknown(variable)
    data["n"] = n = p + 1 + abs(values[unknowns.indices[N]] if N in unknowns.indices else 1)
    if N in unknowns.indices:
        values[unknowns.indices[N]] = n
    if X in claim.symbols:
        for i in range(size):
            pivot = chart.factors[1][i, i]
            values[unknowns.indices["root", pivot.key()]] = isqrt(int(value_at(pivot, values)))
        design, rows = exact(chart.design, values, n, p), reflection(n, draws)
        for extra in range(size, p):
            design[extra + 1, extra] = fmpq(7, 3)
        data["X"] = (rows * design * turn.transpose()).tolist()
        if Y in claim.symbols:
            data["y"] = (rows * exact(chart.response, values, n, 1)).entries()
    return Point(data)


@lru_cache(maxsize=16)
def translated(claim, name, p, size):
    indices = [variable for variable in claim.variables if variable.type == INT]
    chart = CHARTS[name](claim, Unknowns(ROOM), size)
    translation = Translation(chart, p, {v.name: range(-2, 5) for v in indices})
    cases = list(translation.cases(claim))
    assert not any(case.unbounded for case, _ in cases)
    _ = chart.gram.entries(), chart.ols.entries(), X in claim.symbols and chart.response.entries()
    return indices, chart, cases


def check_part(claim, name, p, size, draws):
    """How many of the points drawn were counterexamples."""
    indices, chart, cases = translated(claim, name, p, size)
    found = 0
    for _ in range(12):
        values = draw_unknowns(chart.unknowns, draws)
        integers = {v.name: draws.choice([*range(-3, 6), *range(1, p + 1)]) for v in indices}
        for variable in indices:
            if ("beyond", variable) in chart.unknowns.indices:
                values[chart.unknowns.indices["beyond", variable]] = 0
        point = data_for(claim, chart, p, values, integers, draws)
        in_some_case = any(
            all(holds(formula, values) for formula in formulas)
            for case, formulas in cases
            if all(
                value_at(case.answers[v], values) == integers[v.name]
                for v in indices
                if v in case.answers
            )
        )
        assert in_some_case == (refute(claim, point) is not None), (claim.text, point)
        found += in_some_case
    return found


@pytest.mark.parametrize(("name", "text", "where"), TRIALS)
def test_cases_hold_exactly_at_the_counterexamples(name, text, where):
    draws = random.Random(text)
    for claim in (parse_claim(text, where, LET), parse_claim(f"not ({text})", where, LET)):
        assert CHARTS[name].applies(claim)
        highest = 2 if name == "general" and claim.uses("qstar") else 3
        parts = [(p, size) for p in range(1, highest + 1) for size in CHARTS[name].sizes(p)]
        rounds = (sum(check_part(claim, name, *part, draws) for part in parts) for _ in range(20))
        assert any(rounds), "no counterexample was drawn, so only one direction was tested"


@pytest.mark.parametrize(
    ("text", "where", "charts"),
    [
        ("norm2(ridge(k)) > 0", "k > 0", "krylov unordered spectral general"),
        ("norm2(pls(p)) > 0", "", "krylov unordered spectral general"),
        ("trace(S) > 0", "", "unordered spectral general"),
        ("S == I", "", "unordered spectral general"),
        ("within(I, krylov(qstar))", "", "unordered spectral general"),
        ("dot(x, ols) > 0", "x in Vector", "unordered spectral general"),
        ("dot(y, ones) > 0", "", "unordered spectral general"),
        ("norm2(pcr(1)) > 0", "", "unordered spectral general"),
        ("all(norm2(unit(1, p - i)) > 0 for i in range(2))", "", "unordered spectral general"),
        ("var(compound) > 0", "diag(S) == (n - 1)*I", "unordered spectral general"),
        ("var(compound) > 0", "diag(S) == I or p > 1", "general"),
        ("var(compound) > 0", "diag(S) != I", "general"),
        ("var(compound) > 0", "diag(S) == 2*S", "general"),
        ("diag(S) == I", "", "general"),
        ("diag(inv(S)) == I", "diag(S) == I", "general"),
        ("dot(unit(1), ols) > 0", "", "general"),
        ("dot([1, 0], ols) > 0", "", "general"),
        ("norm2(krylov(p) @ ols) > 0", "", "general"),
        ("norm2(ols) > 0", "S == [[1, 0], [0, 1]]", "general"),
    ],
)
def test_a_chart_applies_only_if_the_claim_cannot_tell(text, where, charts):
    claim = parse_claim(text, where)
    assert [name for name, chart in CHARTS.items() if chart.applies(claim)] == charts.split()
