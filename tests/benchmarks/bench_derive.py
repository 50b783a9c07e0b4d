"""A whole derivation, with its proofs, beside the cost of importing SymPy."""

import sys

from tests.benchmarks.harness import VERIFY, Row, time_call, time_command
from tests.theory.examples import NAMED, UNUSUAL

CASES = NAMED | {name: UNUSUAL[name] for name in ("target", "yang-chang", "dawoud-kibria")}
A_FEW_TIMES = 5


def run():
    importing = time_command(sys.executable, "-c", "import sympy", repeat=5)
    compared = {"baseline": importing, "against": "import sympy", "min_ratio": 1 / A_FEW_TIMES}
    for name, (formula, where, *_) in CASES.items():
        seconds = time_command(VERIFY, "derive", formula, "--for", where, repeat=3)
        yield Row(f"verify derive, {name}", seconds, **compared)

    import verify

    verify.derive("ols")
    # Once each, since a second call would be answered from caches.
    for name in ("kibria_lukman", "squared"):
        formula, where = (NAMED | UNUSUAL)[name]
        seconds = time_call(lambda f=formula, w=where: verify.derive(f, w).latex(), repeat=1)
        yield Row(f"verify.derive and its LaTeX, {name}", seconds, **compared)
