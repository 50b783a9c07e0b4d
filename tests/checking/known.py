"""Claims whose fate the tests of the commands rely on, as (claim, conditions)."""

TRUE = ("norm(ridge(k)) <= norm(ols)", "k > 0")
FALSE = ("alpha(pc(i), pls(q)) <= 1", "1 <= i <= p, 1 <= q <= qstar")
FALSE_FROM_13 = ("trace(S) <= 12*lam(1)", "")
# No search reaches the dimension at which this fails, and no sound prover proves it.
ALWAYS_OPEN = ("trace(S) <= 1e9*lam(1)", "")

FILE = """
title = "Three claims"

[[claim]]
name = "shrinks"
claim = "norm(ridge(k)) <= norm(ols)"
for = "k > 0"
expect = "proved"

[[claim]]
name = "erratum"
claim = "trace(S) > 1"
expect = "refuted"

[[claim]]
name = "out-of-reach"
claim = "trace(S) <= 1e9*lam(1)"
"""

FALSE_STEP = """
[[claim]]
name = "with-a-false-step"
claim = "trace(S) <= 1e9*lam(1)"
expect = "proved"

[[claim.step]]
name = "factors-are-small"
claim = "lam(i)/(lam(i) + k) <= 1/2"
for = "1 <= i <= p, k > 0"
"""

COUNTED = {"cases": 2000, "seconds": 60}
"""Settings under which a count ends the search, and never the clock."""


def timeless(found):
    """The JSON of a result or of results, less what the clock decides."""
    document = found.to_json()
    return [{**each, "search_seconds": None} for each in document.get("results", [document])]
