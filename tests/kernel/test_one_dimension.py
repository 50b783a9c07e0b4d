"""The kernel accepts evidence for one dimension only if it covers every case."""

import copy
import json

import pytest

from verify.kernel import Rejected, one_dimension
from verify.kernel.one_dimension import check_dimension
from verify.language import parse_claim
from verify.prove.strategy.by_dimension import DimensionProver

CONJECTURE = "alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k))", "1 <= q < qstar, k > 0"
CONVEX = "2*norm2(ridge((k1 + k2)/2)) <= norm2(ridge(k1)) + norm2(ridge(k2))", "0 <= k1 <= k2"
EXISTENCE = (
    "mse(ridge(k)) < mse(ols)",
    "k > 0, all(k*dot(pc(i), beta)**2 < sigma2 for i in range(1, p + 1))",
)


@pytest.fixture(autouse=True)
def nothing_remembered():
    one_dimension._checked.clear()


def evidence_for(statement, p):
    claim = parse_claim(*statement)
    evidence = DimensionProver(claim).evidence(p)
    assert evidence is not None
    return claim, json.loads(json.dumps(evidence))


@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        (CONJECTURE, {"lanczos"}),
        (EXISTENCE, {"spectral-theorem"}),
        (("det(S) <= det(diag(S))",), {"sylvester"}),
        (("pd(cov(ols) - cov(ridge(1)))",), {"spectral-theorem", "sylvester"}),
        (
            ("alpha(pc(p), pls(q)) <= 1", "1 <= q <= qstar"),
            {"spectral-theorem", "lanczos", "cauchy-binet"},
        ),
    ],
)
def test_saved_evidence_is_accepted_afresh(statement, facts):
    claim, evidence = evidence_for(statement, 3)
    one_dimension._checked.clear()
    assert check_dimension(claim, 3, evidence) == facts


@pytest.mark.parametrize(
    "tamper",
    [
        lambda e: e["parts"].pop(),
        lambda e: e["parts"].pop(0),
        lambda e: e["parts"].append(e["parts"][-1]),
        lambda e: e["parts"][-1]["cases"].pop(),
        lambda e: e["parts"][-1]["cases"].append([]),
        lambda e: e["parts"][-1].update(ranges={}, cases=[[]]),
        lambda e: e["parts"][-1].update(ranges={"q": [1, 2]}, cases=[[], []]),
        lambda e: e["parts"][-1].update(ranges={"q": [9, 0]}, cases=[]),
        lambda e: e["parts"][-1].update(ranges={"q": [0, 10**12]}),
        lambda e: e["parts"][-1].update(ranges={"q": [0.5, 4]}),
        lambda e: e["parts"][-1].update(room=10**9),
        lambda e: e["parts"][-1].update(room="many"),
        lambda e: e["parts"][-1].update(cases=[[["split", 1]], []]),
        lambda e: e["parts"][-1].update(cases=None),
        lambda e: e.update(chart="polar"),
        lambda e: e.update(chart=["krylov"]),
        lambda e: e.update(parts=[]),
        lambda e: e.clear(),
    ],
)
def test_tampered_evidence_is_rejected(tamper):
    claim, evidence = evidence_for(CONJECTURE, 3)
    check_dimension(claim, 3, evidence)
    tamper(evidence)
    with pytest.raises(Rejected):
        check_dimension(claim, 3, evidence)


@pytest.mark.parametrize("evidence", [None, 3, "krylov", [], {"chart": "krylov", "parts": 3}])
def test_what_is_no_evidence_is_rejected(evidence):
    with pytest.raises(Rejected):
        check_dimension(parse_claim("p > 0"), 1, evidence)


def test_each_case_needs_its_steps():
    claim, evidence = evidence_for(EXISTENCE, 2)
    cases = evidence["parts"][0]["cases"]
    assert all(cases)
    for position in range(len(cases)):
        cut = copy.deepcopy(evidence)
        cut["parts"][0]["cases"][position].pop()
        with pytest.raises(Rejected):
            check_dimension(claim, 2, cut)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (CONJECTURE, (CONJECTURE[0], "1 <= q < qstar, k >= 0")),
        (CONJECTURE, (CONJECTURE[0].replace("<", ">"), CONJECTURE[1])),
        (CONVEX, (CONVEX[0].replace("<=", "<"), CONVEX[1])),
        (EXISTENCE, (EXISTENCE[0], EXISTENCE[1].replace("< sigma2", "< 3*sigma2"))),
        (("S == S.T",), ("S == diag(S)",)),
        (("qstar <= p",), ("trace(S)*norm2(ols) >= 0 and qstar == p",)),
    ],
)
def test_evidence_does_not_carry_over_to_a_false_claim(true, false):
    _, evidence = evidence_for(true, 2)
    with pytest.raises(Rejected):
        check_dimension(parse_claim(*false), 2, evidence)


@pytest.mark.parametrize("text", ["qstar > 0 or p < 3", "qstar > 0 or n > 4 or n == 3 or p == 2"])
def test_a_part_that_read_p_does_not_stand_for_another_p(text):
    claim, evidence = evidence_for((text, "qstar <= 2"), 2)
    check_dimension(claim, 2, evidence)
    assert evidence["chart"] == "krylov"
    evidence["parts"].append({**evidence["parts"][-1], "cases": []})
    with pytest.raises(Rejected):
        check_dimension(claim, 3, evidence)


def test_the_kernel_itself_refuses_a_chart_that_does_not_apply():
    part = {"room": 20, "ranges": {}, "cases": []}
    for text, chart, parts in [("S == diag(S)", "spectral", 1), ("trace(S) >= 0", "krylov", 3)]:
        with pytest.raises(Rejected, match="does not apply"):
            check_dimension(parse_claim(text), 2, {"chart": chart, "parts": [part] * parts})
