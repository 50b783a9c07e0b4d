"""The matrices that are known to be semidefinite, in which squares are measured."""

from collections.abc import Iterator
from typing import NamedTuple

from verify.algebra.back_to_terms import variables_of
from verify.language import Term
from verify.language.terms import IDENTITY, P, S, make
from verify.prove.goal.context import Context, Effort
from verify.prove.goal.proof_lines import Line, fact, named_witness


class Metric(NamedTuple):
    statement: Term
    """pd or psd of the matrix."""
    given: Line | None = None
    """A hypothesis from which squares show the statement."""

    @property
    def matrix(self) -> Term:
        return self.statement.args[0]

    @property
    def size(self) -> Term:
        return self.matrix.type.sizes[0]

    def lines(self, context: Context) -> list[Line]:
        """Lines from which the matrix is semidefinite. They are sought only once it is used."""
        if self.matrix in (S, make("inv", S)):
            return [fact("metric")]
        key = "metric", self.statement
        if key not in context.done:
            context.done[key] = context.lines.get(self.statement) or self._shown(context)
        regular = [fact("definite-regular", A=self.matrix)] if self.statement.op == "pd" else []
        return [context.done[key], *regular] if context.done[key] else []

    def _shown(self, context: Context) -> Line | None:
        lean, atoms = Context(context.workspace), context.translator.atoms
        for formula, line in context.lines.items():
            is_number = formula.op == "compare" and formula.args[0].type.is_scalar
            if is_number and not any(atoms[i].word for i in context.workspace.atoms_in(formula)):
                lean.add(line)
        if self.matrix.op == "identity":
            x = context.new_name("vector", self.size)
            witness = named_witness(make("not", self.statement), x)
            return lean.prove(self.statement, Effort.SIGNS, witness, fact("length", x=x))
        if self.given:
            return lean.prove(self.statement, Effort.SQUARES, self.given)
        return lean.prove(self.statement, Effort.LEMMAS)


def known_metrics(context: Context, letters: list[Term]) -> list[Metric]:
    """For a goal that is made of these vectors and matrices."""
    sizes = dict.fromkeys(size for letter in letters for size in letter.type.sizes)
    statements = [make("pd", make("identity", size)) for size in sizes]
    statements += [formula for formula in context.lines if formula.op in ("pd", "psd")]
    if any(S in letter.free for letter in letters):
        statements += [make("pd", S), make("pd", make("inv", S))]
    statements += _within_the_spectrum(context)
    return [*map(Metric, dict.fromkeys(statements)), *_below_the_trace(context)]


def _below_the_trace(context: Context) -> Iterator[Metric]:
    """A semidefinite A is at most trace(A)·I, which may help where the goal has that trace."""
    for formula, line in context.lines.items():
        if formula.op in ("pd", "psd") and not line.is_valid:
            (matrix,), unit = formula.args, make("identity", formula.args[0].type.sizes[0])
            trace = make("trace", matrix)
            statement = make("psd", trace * unit - matrix)
            atoms = variables_of(context.translator.scalar(trace))
            is_sought = make("not", statement) in context.lines
            if all(index in context.atom_distance for index in atoms) and not is_sought:
                yield Metric(statement, line)


def _within_the_spectrum(context: Context) -> Iterator[Term]:
    """A polynomial that is non-negative from λₚ to λ₁ is made of these and of squares."""
    atoms = [context.translator.atoms[index].term for index in context.atom_distance]
    largest, least = make("lam", 1), make("lam", P)
    ends = {largest: largest * IDENTITY - S, least: S - least * IDENTITY}
    gaps = [gap for end, gap in ends.items() if end in atoms]
    for gap in [*gaps, gaps[0] @ gaps[1]] if len(gaps) == 2 else gaps:
        yield make("psd", gap)
        yield make("psd", gap @ make("inv", S))
