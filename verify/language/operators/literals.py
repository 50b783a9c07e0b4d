"""Constant vectors and matrices, and those that are written entry by entry."""

from typing import Any

from verify.language.operators.notation import Text, call
from verify.language.operators.requirements import everywhere, index_between, where
from verify.language.operators.rules import (
    Slope,
    along,
    are_integers,
    invariant,
    linear,
    no_derivative,
    of_integers,
)
from verify.language.terms import (
    BETA,
    IDENTITY,
    IllFormed,
    N,
    P,
    Term,
    Type,
    compare,
    make,
    number,
    over,
    show,
)
from verify.language.terms.rewrite import fresh
from verify.language.terms.tree import ATOM, Notation, Operator


def _array(*sizes: Term) -> Type:
    return Type("vector" if len(sizes) == 1 else "matrix", sizes)


def _constant_text(term: Term) -> Text:
    """One of a size that the language has no name for is made from vectors that it has."""
    sizes = term.type.sizes
    if term is IDENTITY or (term.op == "ones" and sizes[0] is N):
        return call("I" if term is IDENTITY else "ones")
    if term.op == "zero":
        vectors = [BETA if size is P else make("ones", size) for size in sizes]
        spelled = number(0) * (IDENTITY if sizes == (P, P) else _outer(*vectors))
    else:
        index = fresh("i", "int", sizes)
        axes = [make("unit", index, size) for size in sizes]
        spelled = over("sum", index, 1, sizes[0] + 1, _outer(*axes))
    return _text(spelled)


def _outer(*vectors: Term) -> Term:
    return make("outer", *vectors) if len(vectors) == 2 else vectors[0]


def _text(term: Term) -> Text:
    return term.operator.notation.text(term)


def _vector_type(entries: tuple[Term, ...], _: Any) -> Type | None:
    fits = entries and all(entry.type.is_scalar for entry in entries)
    return _array(number(len(entries))) if fits else None


def _matrix_type(rows: tuple[Term, ...], _: Any) -> Type | None:
    if not rows or any(row.op != "vector" for row in rows):
        return None
    if any(row.type != rows[0].type for row in rows):
        raise IllFormed("shape mismatch: the rows of a matrix must be equally long")
    return _array(number(len(rows)), *rows[0].type.sizes)


def _by_entries(term: Term, d: Slope) -> Term:
    each = (d(part) if term.op == "vector" else _by_entries(part, d) for part in term.args)
    return make(term.op, *each)


def _resized_type(args: tuple[Term, ...], _: Any) -> Type | None:
    fits = len(args) > 1 and len(args) == 1 + len(args[0].type.sizes) and are_integers(args[1:])
    return _array(*args[1:]) if fits else None


def _sizes_agree(inner: Term, *sizes: Term) -> list[Term]:
    return [compare(new, "==", old) for new, old in zip(sizes, inner.type.sizes, strict=True)]


_LISTED = Notation(lambda term: (f"[{', '.join(map(show, term.args))}]", ATOM))

DECLARED = (
    Operator(
        name="identity",
        type=of_integers((1,), lambda size: _array(size, size)),
        reads=(),
        domain=everywhere,
        derivative=no_derivative,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=Notation(_constant_text),
    ),
    # A rotation takes it along as it does any given vector, which keeps its length.
    Operator(
        name="ones",
        type=of_integers((1,), _array),
        reads=(),
        domain=everywhere,
        derivative=no_derivative,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=Notation(_constant_text),
    ),
    Operator(
        name="zero",
        type=of_integers((1, 2), _array),
        reads=(),
        domain=everywhere,
        derivative=no_derivative,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=Notation(_constant_text),
    ),
    # unit(i, m): the i-th coordinate vector of length m.
    Operator(
        name="unit",
        type=of_integers((2,), lambda _, size: _array(size)),
        reads=(),
        domain=where(lambda index, size: index_between(1, index, size)),
        derivative=no_derivative,
        reads_coordinates=along(lambda term: term.type.sizes),
        binding=ATOM,
        notation=Notation(lambda t: call("unit", *t.args[: 1 if t.args[1] is P else 2])),
    ),
    # A literal's sizes are numbers, so it meets the model's axes only through `resize`.
    Operator(
        name="vector",
        type=_vector_type,
        reads=(),
        domain=everywhere,
        derivative=_by_entries,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=_LISTED,
    ),
    # matrix(*rows)
    Operator(
        name="matrix",
        type=_matrix_type,
        reads=(),
        domain=everywhere,
        derivative=_by_entries,
        reads_coordinates=invariant,
        binding=ATOM,
        notation=_LISTED,
    ),
    # resize(x, *sizes): x, whose sizes are numbers, at symbolic sizes.
    Operator(
        name="resize",
        type=_resized_type,
        reads=(),
        domain=where(_sizes_agree),
        derivative=linear,
        reads_coordinates=along(lambda term: term.type.sizes + term.args[0].type.sizes),
        binding=ATOM,
        notation=Notation(lambda term: _text(term.args[0])),
    ),
)
