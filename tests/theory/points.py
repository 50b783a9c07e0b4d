"""Random exact points at which to hold a derived claim against the definitions."""

import random
from fractions import Fraction

from verify.exact import InvalidPoint, Point, evaluate, needed_names, witness
from verify.language.terms import N, P, conjuncts


def witnesses(claim, count, tries=400):
    """Up to `count` seeded points that meet the claim's conditions."""
    draw = random.Random(0)
    for _ in range(tries):
        try:
            found = witness(claim, Point(_values(claim, draw)))
        except InvalidPoint:
            continue
        if found:
            yield found
            count -= 1
        if not count:
            return


def _number(draw):
    up, down = draw.choice([1, 1, 1, 5, 40]), draw.choice([1, 1, 7, 60])
    return Fraction(draw.choice([1, 1, 1, -1]) * draw.randint(1, 9) * up, draw.randint(1, 9) * down)


def _array(draw, *sizes):
    return [_array(draw, *sizes[1:]) for _ in range(sizes[0])] if sizes else _number(draw)


def _gram(rows):
    columns = list(zip(*rows, strict=True))
    return [
        [sum(a * b for a, b in zip(u, v, strict=True) if a and b) for v in columns] for u in columns
    ]


def _design(claim, draw, p):
    """S, with what the evaluator needs beside it."""
    if claim.uses("diag") and claim.uses("lam", "pc"):
        # Equal correlations have rational eigenvectors, those of Helmert's contrasts.
        n, r = p + draw.randint(2, 9), Fraction(draw.randint(1, 9), 10)
        contrasts = [[1] * j + [-j] + [0] * (p - j - 1) for j in range(1, p)]
        return {
            "n": n,
            "S": [[(n - 1) * (1 if i == j else r) for j in range(p)] for i in range(p)],
            "eigenvectors": [list(row) for row in zip([1] * p, *contrasts, strict=True)],
        }
    n = p + draw.randint(1, 3)
    if claim.uses("lam", "pc"):
        roots = sorted((abs(_number(draw)) for _ in range(p)), reverse=True)
        rows = [[root if i == j else 0 for j, root in enumerate(roots)] for i in range(n)]
    else:
        rows = _array(draw, n, p)
    if any(repr(condition).startswith("diag(S) ==") for condition in claim.conditions):
        off = [[Fraction(draw.randint(-4, 4), 9) for _ in range(p)] for _ in range(p)]
        matrix = [[1 if i == j else off[min(i, j)][max(i, j)] for j in range(p)] for i in range(p)]
        return {"n": n, "S": [[(n - 1) * entry for entry in row] for row in matrix]}
    return {"n": n, "S": _gram(rows)} | ({"X": rows} if "X" in needed_names(claim) else {})


def _values(claim, draw):
    p = draw.choice([1, 2, 3, 3, 3])
    values = _design(claim, draw, p)
    values |= {"ols": _array(draw, p), "beta": _array(draw, p), "sigma2": abs(_number(draw))}
    if "y" in needed_names(claim):
        values["y"] = [
            sum(a * b for a, b in zip(row, values["ols"], strict=True)) for row in values["X"]
        ]
    sizes = {P: p, N: values["n"]}
    for variable in claim.variables:
        shape = [sizes[size] for size in variable.type.sizes]
        values[variable.name] = _array(draw, *shape)
        if variable.type.kind == "int":
            values[variable.name] = sizes[variable] = draw.randint(1, p)
        elif len(shape) == 2 and variable.type.sizes == (P, P):
            values[variable.name] = _gram(values[variable.name])
    for link in (link for condition in claim.conditions for link in conjuncts(condition)):
        if link.value == "==" and link.args[0] in claim.variables:
            values[link.args[0].name] = evaluate(link.args[1], Point(values))
    return values
