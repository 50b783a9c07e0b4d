"""Plain mpmath, straight from the definitions, to hold the numerical engine against."""

import random
from fractions import Fraction

import mpmath
from mpmath import mpf


def random_table(seed, n, p):
    """Correlated columns with two decimals, as text, the response first."""
    rng = random.Random(seed)
    rows = []
    for _ in range(n):
        common = rng.gauss(0, 3)
        x = [common + rng.gauss(j, 1 + j % 3) for j in range(p)]
        rows.append([f"{value:.2f}" for value in (sum(x) + rng.gauss(0, 2), *x)])
    return [row[1:] for row in rows], [row[0] for row in rows]


def number(value):
    value = Fraction(str(value))
    return mpf(value.numerator) / value.denominator


def dot(u, v):
    return (u.T * v)[0]


def close(found, expected, digits):
    pairs = zip(found, expected, strict=True)
    return all(abs(a - b) <= abs(b) * mpf(10) ** -digits for a, b in pairs)


class Oracle:
    """Make and use it inside `mpmath.workdps`."""

    def __init__(self, x, y, scale="center", intercept=True):
        ones = [1] * (scale == "raw" and intercept)
        self.x = mpmath.matrix([[number(v) for v in (*ones, *row)] for row in x])
        self.y = mpmath.matrix([number(v) for v in y])
        n, p = self.n, self.p = self.x.rows, self.x.cols
        self.centred = intercept and scale != "raw"
        self.means = mpmath.matrix([sum(self.x[:, j]) / n * self.centred for j in range(p)])
        self.y_mean = sum(self.y) / n * self.centred
        self.x -= mpmath.ones(n, 1) * self.means.T
        self.y -= self.y_mean
        length = {"unit": 1, "sd": n - 1, "sd-n": n}.get(scale)
        lengths = [mpmath.norm(self.x[:, j]) for j in range(p)]
        self.unscale = mpmath.diag([mpmath.sqrt(length) / v if length else 1 for v in lengths])
        self.x *= self.unscale
        self.gram, self.s, self.eye = self.x.T * self.x, self.x.T * self.y, mpmath.eye(p)
        values, vectors = mpmath.eigsy(self.gram)
        kept = [i for i in reversed(range(p)) if values[i] > values[p - 1] * mpmath.eps**0.8]
        self.lam, self.pc = [values[i] for i in kept], [vectors[:, i] for i in kept]
        self.ols = self.pcr(len(kept))
        freedom = n - len(kept) - self.centred
        self.sigma2 = self.rss(self.ols) / freedom if freedom else None

    def rss(self, b):
        return mpmath.norm(self.y - self.x * b) ** 2

    def pcr(self, q):
        pairs = zip(self.lam[:q], self.pc, strict=False)
        return sum((v * dot(v, self.s) / lam for lam, v in pairs), 0 * self.s)

    def pls(self, q):
        if q == 0:
            return 0 * self.s
        span = mpmath.matrix([list(self.gram**j * self.s) for j in range(q)]).T
        return span * mpmath.lu_solve(span.T * self.gram * span, span.T * self.s)

    def ridge(self, k):
        return mpmath.lu_solve(self.gram + k * self.eye, self.s)

    def liu(self, d):
        return mpmath.lu_solve(self.gram + self.eye, self.s + d * self.ols)

    def chen_emura(self, k):
        compound = mpmath.matrix([self.s[j] / self.gram[j, j] for j in range(self.p)])
        return mpmath.lu_solve(self.gram + k * self.eye, self.s + k * compound)

    def snr(self):
        return [self.s - self.gram * self.pls(q) for q in range(len(self.lam))]

    def factors(self, b, directions):
        return [dot(x, b) / dot(x, self.ols) for x in directions]

    def coefficients(self, b):
        slopes = self.unscale * b
        return [self.y_mean - dot(self.means, slopes)] * self.centred + list(slopes)

    def ridge_mse(self, k):
        parts = zip(self.lam, self.pc, strict=True)
        return sum(
            (self.sigma2 * lam + (k * dot(v, self.ols)) ** 2) / (lam + k) ** 2 for lam, v in parts
        )
