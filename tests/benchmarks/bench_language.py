"""Reading claims, and refusing text that is past a limit."""

import contextlib
import tomllib
from pathlib import Path

from tests.benchmarks.harness import Row, time_call
from verify.errors import InputError
from verify.language import parse_claim, read_claim_file

CLAIMS = Path(__file__).parents[1] / "claims.toml"
DOUBLING = ["f0(x) = x + 1", *(f"f{i}(x) = f{i - 1}(x) + f{i - 1}(x + 1)" for i in range(1, 22))]


def refuse(claim, let=()):
    with contextlib.suppress(InputError):
        parse_claim(claim, let=let)
        raise AssertionError(f"{claim} was accepted")


def run():
    count = len(tomllib.loads(CLAIMS.read_text())["claim"])
    long_sum = " + ".join(f"{j}*lam(1)" for j in range(1, 501)) + " > 0"
    return [
        Row(f"read a file of {count} claims", time_call(lambda: read_claim_file(CLAIMS))),
        Row("read a sum of 500 terms", time_call(lambda: parse_claim(long_sum))),
        Row("refuse `9**9**9`", time_call(lambda: refuse("9**9**9 > 0")), bound=0.01),
        Row(
            "refuse definitions that double 21 times",
            time_call(lambda: refuse("f21(sigma2) > 0", DOUBLING)),
            bound=1,
        ),
    ]
