"""Each fact is true, and defined, at exact points that meet its conditions."""

from pathlib import Path

import pytest

from verify.exact import witness
from verify.kernel.facts import FACTS
from verify.language import parse_claim
from verify.search import run_round

STATED = [name for name, fact in FACTS.items() if fact.text]


def points_meeting(fact):
    # A claim that is false before it reads the fact is refuted wherever the conditions hold.
    never = parse_claim(f"0 == 1 and ({fact.text})", fact.where)
    rounds = (run_round(never, seed, 0, p, p) for p in (1, 2, 3, 4) for seed in range(8))
    return [each.refuted.point for each in rounds if each.refuted]


@pytest.mark.parametrize("name", STATED)
def test_fact_is_defined_and_true(name):
    points = points_meeting(FACTS[name])
    assert len(points) >= 8
    for point in points:
        found = witness(FACTS[name].claim, point)
        assert found is not None, point
        assert found.holds, point


@pytest.mark.parametrize("name", STATED)
def test_the_search_finds_no_counterexample(name):
    rounds = [run_round(FACTS[name].claim, 0, number, 1, 5) for number in range(6)]
    assert sum(each.cases for each in rounds) > 0
    assert not any(each.refuted for each in rounds)


def test_the_manual_lists_every_fact_as_it_stands():
    page = (Path(__file__).parents[2] / "docs" / "trusted.md").read_text(encoding="utf-8")
    for name, fact in FACTS.items():
        row = next(line for line in page.splitlines() if line.startswith(f"| `{name}` |"))
        assert fact.text in row
        assert fact.where in row
