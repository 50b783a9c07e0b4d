"""The kernel: the only code that can call a claim proved. docs/trusted.md is its map."""

from verify.algebra.rejection import Rejected
from verify.kernel.every_p import Theorem
from verify.kernel.verdicts import FORMAT, Proved, ProvedUpTo, replay

__all__ = ["FORMAT", "Proved", "ProvedUpTo", "Rejected", "Theorem", "replay"]
