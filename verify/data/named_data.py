"""The data sets that ship with the package, so that each command can be tried with no file."""

from fractions import Fraction

# Woods, Steinour and Starke (1932), Industrial and Engineering Chemistry 24, 1207–1214.
CEMENT = {
    "y": [78.5, 74.3, 104.3, 87.6, 95.9, 109.2, 102.7, 72.5, 93.1, 115.9, 83.8, 113.3, 109.4],
    "x1": [7, 1, 11, 11, 7, 11, 3, 1, 2, 21, 1, 11, 10],
    "x2": [26, 29, 56, 31, 52, 55, 71, 31, 54, 47, 40, 66, 68],
    "x3": [6, 15, 8, 8, 6, 9, 17, 22, 18, 4, 23, 9, 8],
    "x4": [60, 52, 20, 47, 33, 22, 6, 44, 22, 26, 34, 12, 12],
}

# Eigenvalues and OLS coordinates, as Druilhet and Mom print them. They credit the first two to
# Frank and Friedman (1993), and the third to Brown (1990) and Butler and Denham (2000).
CANONICAL: dict[str, tuple[list[Fraction] | list[float], list[Fraction] | list[float]]] = {
    "neutral": ([Fraction(1, j) for j in range(1, 11)], [Fraction(1)] * 10),
    "favourable": (
        [Fraction(1, j**2) for j in range(1, 11)],
        [Fraction(1, j) for j in range(1, 11)],
    ),
    "detergent": (
        [8.0059, 6.0324, 1.4529, 0.8665, 0.0201, 0.0122, 0.0053, 0.0033, 0.0020, 0.0017, 0.0014],
        [
            2.7837,
            -1.3266,
            -7.2850,
            4.21118,
            -0.3483,
            -2.7951,
            0.0755,
            -0.5455,
            -1.95,
            0.2941,
            2.7857,
        ],
    ),
}

NOTES = {"detergent": ("The paper indexes these data to 12 but lists 11 values; the 11 are used.",)}
