"""General lemmas that findings name, with their values, so that the finders need not search.

They are claims like any other: the kernel proves each before it may be used.
"""

from verify.derive.statements import written_out
from verify.language import Entry, Term

_MATRIX = "D in Matrix(p, p), u in Vector"
LEMMAS = (
    Entry(
        "less-a-square",
        "iff(pd(M), pd(D) and dot(u, inv(D) @ u) < 1)",
        f"M in Matrix(p, p), {_MATRIX}, M == D - outer(u, u)",
    ),
    Entry(
        "plus-a-square",
        "pd(M)",
        f"M in Matrix(p, p), {_MATRIX}, M == D + outer(u, u), pd(D)",
        use=("rank-one-added with A = D, c = -1, x = u",),
    ),
    Entry("equal-lengths", "norm2(u) == norm2(v)", "u in Vector, v in Vector, u == v"),
    Entry(
        "short-coordinates",
        "all(dot(pc(i), u)**2 <= norm2(u) for i in range(1, p + 1))",
        "u in Vector",
    ),
)
# A bound such as k < 1/lam(1) says little to the finders until they know that lam(1) > 0.
EXTREME_EIGENVALUES = ("eigenvalues with i = 1, j = 1", "eigenvalues with i = p, j = p")


def instance(name: str, **values: Term) -> str:
    """As the `use` of a written proof has it."""
    return f"{name} with {', '.join(f'{key} = {written_out(v)}' for key, v in values.items())}"
