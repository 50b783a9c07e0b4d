"""Finders, which propose proofs. Nothing here is trusted: the kernel checks all that they find."""

from verify.prove.dimensions import prove_by_dimension
from verify.prove.every_p import Attempt, prove_every_p

__all__ = ["Attempt", "prove_by_dimension", "prove_every_p"]
