"""The claim language: text to an immutable typed tree. Nothing here executes the text."""

from verify.language import operators  # noqa: F401  # no term can be built before they are declared
from verify.language.claimfile import ClaimFile, Entry, read_claim_file
from verify.language.claims import Claim, parse_claim, parse_expression
from verify.language.terms import Term

__all__ = [
    "Claim",
    "ClaimFile",
    "Entry",
    "Term",
    "parse_claim",
    "parse_expression",
    "read_claim_file",
]
