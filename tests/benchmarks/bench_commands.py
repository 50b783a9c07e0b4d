"""Start-up, whole commands, and how the search scales with workers."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import verify
from tests.benchmarks.harness import VERIFY, Row, run_command, time_call, time_command

EASY = {
    "proved": ("var(liu(d)) <= var(ols)", "0 < d < 1"),
    "refuted": ("norm2(liu(d)) < norm2(ridge(d))", "0 < d < 1"),
}
SEARCHED = ("norm2(ols - pls(q + 1)) < norm2(ols - pls(q))", "--for", "0 <= q < qstar")


def with_its_imports(*words):
    """The seconds that a command takes, and how many of them Python spends importing."""
    runs = []
    for _ in range(7):
        start = time.perf_counter()
        command = [sys.executable, "-X", "importtime", "-m", "verify", *words]
        done = subprocess.run(command, capture_output=True, text=True)
        whole = time.perf_counter() - start
        assert done.returncode in (0, 1), done.stderr
        runs.append((whole, sum(map(int, re.findall(r"import time: +(\d+)", done.stderr))) / 1e6))
    return map(statistics.median, zip(*runs, strict=True))


def cases_a_second(jobs):
    """Over the whole command, so starting the workers counts against them."""
    done = run_command(VERIFY, "check", *SEARCHED, "--only=search", f"--jobs={jobs}", "--json")
    return json.loads(done.stdout)["results"][0]["cases"] / done.seconds


def run():
    typer = time_command(sys.executable, "-c", "import typer", repeat=7)
    help_seconds = time_command(VERIFY, "--help", repeat=7)
    yield Row("verify --help", help_seconds, baseline=typer, against="import typer")
    for verdict, (claim, where) in EASY.items():
        assert verify.check(claim, where).verdict == verdict
        whole, imports = with_its_imports("check", claim, "--for", where)
        what = f"an easy claim, {verdict}"
        yield Row(what, whole, baseline=imports, against="its imports", min_ratio=0.6)
        # Proofs are remembered, so each call gets a claim of its own.
        others = (f"{where}, d < 1 + 1/{n}" for n in range(1, 10))
        yield Row(f"{what}, in Python", time_call(lambda: verify.check(claim, next(others))))  # noqa: B023
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "papers.json"
        papers = time_command(VERIFY, "papers", "--certificate", saved)
        yield Row("verify papers", papers)
        yield Row("verify papers --jobs 2", time_command(VERIFY, "papers", "--jobs=2"))
        replay = time_command(VERIFY, "replay", saved)
        yield Row("replay of the papers", replay, baseline=papers, against="verify papers")
    one, two = cases_a_second(1), cases_a_second(2)
    yield Row("search, 2 workers", two, "cases/s", one, "1 worker", True, min_ratio=1.7)
