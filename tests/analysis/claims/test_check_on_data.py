import pytest

from verify import InputError, check_on_data


@pytest.mark.parametrize(
    ("claim", "where", "cases"),
    [
        ("alpha(snr(q + 1), ridge(k)) < alpha(snr(q), ridge(k))", "1 <= q < qstar, k == 0.1", 3),
        ("0 <= alpha(snr(j), pls(q)) <= 1", "1 <= j <= qstar, 0 <= q <= qstar", 20),
        ("pd(msem(ols) - msem(ridge(k)))", "k == sigma2/norm2(beta)", 1),
        ("norm(ridge(k_mse)) < norm(ols)", "", 1),
        ("mse(liu(d)) < mse(ols)", "0 < d < 1", None),
        ("dot(x, pls(1)) > 0", "x in Vector, x == s", 1),
    ],
)
@pytest.mark.parametrize("scale", ["center", "unit"])
def test_claims_that_hold(claim, where, cases, scale):
    found = check_on_data(claim, "cement", where=where, scale=scale)
    assert (found.outcome, found.exit_code, bool(found)) == ("holds", 0, True)
    assert found.counts["holds"] == cases or cases is None


def test_a_failure_names_its_case_and_sides():
    claim = "all(alpha(pc(i), pls(q)) <= 1 for i in range(1, p + 1))"
    (found,) = check_on_data(claim, "cement", where="1 <= q <= qstar").to_json()["results"]
    assert (found["outcome"], found["example"]["at"]) == ("fails", {"q": 1, "i": 1})
    assert float(found["example"]["sides"][0]) > 1
    assert "verdict" not in found


def test_an_equality_is_decided_in_rationals_or_said_to_be_undecided():
    claim, where = "dot(snr(i), snr(j)) == 0", "1 <= i < j <= qstar"
    assert check_on_data(claim, "cement", where=where).outcome == "holds"
    assert check_on_data(claim.replace("==", "<"), "cement", where=where).outcome == "fails"
    with_roots = check_on_data(claim, "cement", where=where, scale="sd")
    assert (with_roots.outcome, with_roots.exit_code) == ("undecided", 3)
    assert "Precision cannot decide" in str(with_roots)


def test_a_tiny_difference_is_not_an_equality():
    claim = "norm2(ridge(1e-200)) == norm2(ols)"
    assert check_on_data(claim, "cement", scale="sd").outcome == "fails"
    beside = "trace(S) == sum(lam(i) for i in range(1, p + 1)) and p > 4"
    assert check_on_data(beside, "cement").outcome == "fails"


def test_a_claim_with_no_case_does_not_hold():
    assert check_on_data("lam(q) > 0", "cement", where="4 < q <= p").outcome == "undecided"
    assert check_on_data("sigma2 > 0", "neutral").outcome == "undecided"


def test_a_free_vector_needs_a_value():
    with pytest.raises(InputError, match="`x` needs a value"):
        check_on_data("rho(x) >= 0", "cement", where="x in Vector")


def test_a_real_variable_is_tried_just_inside_its_bounds():
    claim = "mse(ridge(k)) < mse(ols)"
    assert check_on_data(claim, "cement", where="0 < k < 5000").outcome == "fails"
    assert not check_on_data("k < 0.99*lam(1)", "cement", where="0 < k < lam(1)")
    assert not check_on_data("k > 7.01", "cement", where="k > 7")
    found = check_on_data(claim, "cement", where="0 < k < 1")
    headline = f"at the {found.counts['holds']} values of k tried (0.000001 to 0.999999)"
    assert headline in " ".join(str(found).split())


def test_every_failing_case_is_listed():
    where = "i in Integer, j in Integer, 1 <= i <= 5, 1 <= j <= 5"
    found = check_on_data("i + j < 0", "cement", where=where)
    every = [{"i": i, "j": j} for i in range(1, 6) for j in range(1, 6)]
    assert found.to_json()["results"][0]["failures"] == every
    shown = " ".join(str(found).split())
    assert "(i, j) = (1, 1), (1, 2)," in shown and "(4, 5) and 5 more" in shown
    mixed = check_on_data("i > 1", "cement", where="1 <= i <= p, lam(i) > 0")
    assert "It holds in 3 cases and fails in 1." in str(mixed)


def test_a_file_of_claims_is_not_read_as_a_formula():
    with pytest.raises(InputError, match="--data takes one claim"):
        check_on_data("claims.toml", "cement")
