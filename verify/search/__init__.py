"""The search for counterexamples and witnesses. It is untrusted: `verify.exact` confirms."""

from verify.search.schedule import Round, find_witness, run_round, try_hint
from verify.search.shrinking.shrink import shrink

__all__ = ["Round", "find_witness", "run_round", "shrink", "try_hint"]
