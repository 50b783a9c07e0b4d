"""Proofs for every p, each from a cold start, and the claims with known truth values."""

import json
import statistics
from pathlib import Path

from tests.benchmarks.harness import VERIFY, Row, run_command

KNOWN = Path(__file__).parents[1] / "claims.toml"
CLAIMS = {
    "the conjecture, with its lemmas": (
        "alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k))",
        "1 <= q < qstar, k > 0",
    ),
    "an MSE-matrix theorem": (
        "pd(msem(ols) - msem(liu2003(k, d)))",
        "k > 0, 0 < d < k, (k + d)*norm2(beta) < sigma2",
    ),
    "Woodbury's identity": (
        "inv(S + W @ W.T) == inv(S) - inv(S) @ W @ inv(I + W.T @ inv(S) @ W) @ W.T @ inv(S)",
        "W in Matrix(p, q)",
    ),
}


def run():
    for what, (claim, where) in CLAIMS.items():
        times = [run_command(VERIFY, "check", claim, "--for", where, ok=(0,)) for _ in range(3)]
        yield Row(f"every p: {what}", statistics.median(done.seconds for done in times))
    done = run_command(VERIFY, "check", KNOWN, "--json", ok=(0,))
    yield Row("tests/claims.toml, all as expected", done.seconds)
    for result in json.loads(done.stdout)["results"]:
        if result["verdict"] == "open":
            what, reached = f"{result['name']}, proved up to", result["proved_up_to"] or 0
            yield Row(what, reached, "p", higher_is_better=True, bound=4)
