"""Among all small terms, any two that print alike have the same value.

`python -m tests.report.test_small_terms 1` does the same for terms that are larger by 1.
"""

import sys
from itertools import chain

from tests.report.small_terms import ambiguities, as_seen, families, read, shared_looks, values
from verify.language.operators import OPERATORS
from verify.language.terms import subterms
from verify.report.notation.symbols import one_notation


def misprinted(documents):
    return [
        found for terms in documents for found in ambiguities(one_notation(shared_looks)(terms))
    ]


def misread(terms):
    return [term for term in terms if values(read(repr(term))) != values(term)]


def test_every_operator_is_tried():
    # Only work on data gives `external` a value.
    assert OPERATORS.keys() - {term.op for term in subterms(*chain(*families()))} == {"external"}


def test_terms_that_print_alike_in_one_document_are_equal():
    assert misprinted(families()) == []


def test_the_language_reads_back_what_it_prints():
    assert misread([*chain(*families())][::5]) == []


def test_only_what_shows_tells_tex_apart():
    assert as_seen(r"k{(d + 1)}\,\bigl|x\bigr|^{2}") == as_seen("k(d+1)|x|^2")
    assert as_seen(r"\sqrt{k}d") != as_seen(r"\sqrt{kd}")


if __name__ == "__main__":
    larger = families(int(sys.argv[1]))
    print(sum(map(len, larger)), "terms:", misprinted(larger), misread(chain(*larger)))
