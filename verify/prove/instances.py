"""One round of adding the instances of facts, lemmas and definitions that bear on a goal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations

from verify.budget import check_time
from verify.kernel.errors import Rejected
from verify.kernel.words import LETTER_S
from verify.language import Term
from verify.language.terms import IDENTITY, MODEL, OLS, S, compare, make, subterms, variable
from verify.language.typing_rules import INT, IllFormed
from verify.prove.algebra import tidy, variables_of
from verify.prove.context import Context, Lemma
from verify.prove.lines import Line, axiom, fact
from verify.prove.patterns import (
    Matcher,
    Shape,
    applied,
    differences,
    index_triggers,
    shape_term,
    shapes,
    signature,
)
from verify.prove.statements import Statements

MAX_DISTANCE = 3
_MAX_LINES = 220
_ALWAYS_OPENED = ("abs", "sqrt", "min", "max", "if", "minimum", "maximum")

Found = Iterator[tuple[Line, int]]
"""Lines, each with its distance from the goal."""


def add_instances(context: Context, *, thorough: bool) -> bool:
    """Whether anything was added. A thorough round also adds what seldom helps."""
    before = len(context.lines)
    context.workspace.spend(5 * before)
    statements = Statements(context)
    statements.add_consequences(thorough=thorough)
    round_ = _Round(context, statements.literals, thorough)
    sources = (round_.definitions, round_.lemmas, round_.lengths, round_.resolvents)
    found = [
        (line, distance)
        for source in (*sources, round_.congruences, round_.replacements)
        for line, distance in source()
        if line.formula.op != "or" or context.judge(line.formula) is not True
    ]
    for line, distance in found[: max(0, _MAX_LINES - before)]:
        context.add(line, distance)
    return len(context.lines) > before


def _instance_of(statement: Term, values: Sequence[Term]) -> Line:
    return axiom("instance", statement, *values)


class _Round:
    def __init__(self, context: Context, literals: dict[Term, int], thorough: bool) -> None:
        self.context, self.literals, self.thorough = context, literals, thorough
        self.translator = translator = context.translator
        self.atoms = [
            (translator.atoms[index], context.atom_distance[index])
            for index in context.active_atoms()
            if context.atom_distance[index] <= MAX_DISTANCE
        ]
        stated = [
            f for f, line in context.lines.items() if line.sequent.assumptions and f.op != "or"
        ]
        self.in_goal = set(subterms(*stated))
        self.shapes = {
            s: distance for atom, distance in self.atoms for s in shapes(translator, atom)
        }

    def definitions(self) -> Found:
        for atom, distance in self.atoms:
            term = atom.term
            unrolls = term.op in ("pow", "call", "sum", "prod") and term.type.is_scalar
            unrolls &= self.thorough or (term.op in ("pow", "call") and term in self.in_goal)
            if term.op in _ALWAYS_OPENED or (unrolls and not distance):
                if self.context.first_time("defined", term):
                    yield axiom("definition", term), distance + unrolls
            if term.op == "prod" and self.context.first_time("product", term):
                yield axiom("product-sign", term), distance
        for letter, distance in self._letters().items():
            opens = letter.op == "if" or (
                letter.op in ("call", "pow", "sum") and not distance and self.thorough
            )
            if opens and self.context.first_time("defined", letter):
                yield axiom("definition", letter), distance + 1

    def _letters(self) -> dict[Term, int]:
        """The vectors and matrices that the atoms are made of."""
        found: dict[Term, int] = {}
        for atom, distance in self.atoms:
            words = [atom.word]
            if atom.term.op == "compare":
                words = list(self.translator.array(atom.term.args[0] - atom.term.args[1]))
            elif atom.term.op == "within":
                words = list(self.translator.array(atom.term.args[0]))
            for letter in (x for word in words for x in word):
                term = self.translator.alphabet.letters[letter].term
                found[term] = min(distance, found.get(term, distance))
        return found

    def lemmas(self) -> Found:
        hypotheses = [
            (
                statement,
                Lemma(
                    (statement.args[0].args[0],),
                    index_triggers(statement.args[0]),
                    partial(_instance_of, statement),
                ),
            )
            for statement in self.literals
            if statement.op == "all"
        ]
        for statement, distance in self.literals.items():
            if statement.op == "all" and self.thorough and distance <= 1:
                for end in (statement.args[1], tidy(self.translator, statement.args[2] - 1)):
                    if self.context.first_time(statement, self.translator.key(end)):
                        yield _instance_of(statement, [end]), distance + 1
        letters = {(term,): d for term, d in self._letters().items()} if self.thorough else {}
        for key, lemma in (
            *hypotheses,
            *((lemma, lemma) for lemma in self.context.workspace.lemmas),
        ):
            for trigger in lemma.triggers:
                check_time()
                if trigger.recurs and not self.thorough:
                    continue
                targets = letters if trigger.on_letters else self.shapes
                yield from self._instances(key, lemma, trigger.patterns, targets)

    def _instances(
        self, key: object, lemma: Lemma, patterns: Sequence[Shape], targets: dict[Shape, int]
    ) -> Found:
        matcher = Matcher(self.translator, lemma.variables)
        for binding, used in matcher.bindings(patterns, list(targets), {}):
            values = tuple(binding[v] for v in lemma.variables)
            # A lemma about any vector would match nearly everything, so it waits for a named one.
            general = any(v.type.sizes and (v.op != "var" or v in MODEL) for v in values)
            if (general and not self.thorough) or 2 < len(used) > len(set(used)):
                continue
            if self.context.first_time(key, *map(self.translator.key, values)):
                try:
                    yield lemma.instance(values), 1 + max((targets[s] for s in used), default=0)
                except (IllFormed, Rejected):
                    continue

    def lengths(self) -> Found:
        """A squared length, plain or in the metric of S or its inverse, is not negative."""
        squares: list[tuple[Term, Term | None, int]] = []
        for atom, distance in self.atoms:
            if atom.term.op == "dot" and atom.word == self.translator.alphabet.transposed(
                atom.word
            ):
                if not distance or self.thorough:
                    (shape, *_), half = shapes(self.translator, atom), len(atom.word) // 2
                    middle = shape[half] if len(shape) % 2 else None
                    squares.append((applied(shape[-half:-1], shape[-1]), middle, distance))
        if self.thorough:
            near = [formula for formula, distance in self.context.distance.items() if not distance]
            for term in _unbound_subterms(near):
                if term.op == "dot":
                    x, other = term.args
                    if other is x or (other.op == "matmul" and other.args[1] is x):
                        squares.append((x, None if other is x else other.args[0], 0))
        if self.thorough:
            yield from self._cauchy_schwarz(
                [(x, metric) for x, metric, distance in squares if not distance]
            )
        for x, metric, distance in squares:
            if metric in (None, S, make("inv", S)) and self.context.first_time(
                "length", self.translator.key(x), metric
            ):
                if metric is not None:
                    yield fact("metric"), 0
                    yield fact("definite", A=metric, x=x), MAX_DISTANCE
                if metric is None or self.thorough:
                    yield fact("length", x=x), distance + 1

    def _cauchy_schwarz(self, squares: list[tuple[Term, Term | None]]) -> Found:
        distinct = {(self.translator.key(x), m): (x, m) for x, m in squares if x.type == OLS.type}
        for (x, metric), (z, other) in combinations(list(distinct.values())[:5], 2):
            if {metric, other} == {S, make("inv", S)} and other is not None:
                z, other = other @ z, metric
            if metric is other and metric in (None, S, make("inv", S)):
                product = make("dot", x, (metric or IDENTITY) @ z)
                present = set(variables_of(self.translator.scalar(product))) <= set(
                    self.context.atom_distance
                )
                if present and self.context.first_time("cauchy-schwarz", product):
                    yield fact("cauchy-schwarz", A=metric or IDENTITY, x=x, z=z), 1

    def resolvents(self) -> Found:
        """Bring an inner product through (S + kI)⁻¹ toward the form that ridge has."""
        hole = variable("hole", "matrix", *S.type.sizes)
        for shape, distance in self.shapes.items():
            if distance > 1 or shape[0].op != "named" or len(shape) < 3:
                continue
            if shape[2:] == (S, OLS) and not self.thorough:
                continue
            for at, letter in enumerate(shape[1:-1], start=1):
                if letter.op == "inv" and set(self.translator.array(letter.args[0])) == {
                    (LETTER_S,),
                    (),
                }:
                    if self.context.first_time("resolvent", shape, at):
                        matrix, before, after = letter.args[0], shape[:at], shape[at + 1 :]
                        if before[-1] is S:
                            before, unit = before[:-1], matrix @ letter
                        else:
                            after, unit = after[after[0] is S :], letter @ matrix
                        function = make("lambda", hole, shape_term((*before, hole, *after)))
                        yield fact("inverse", A=matrix), MAX_DISTANCE + 1
                        yield axiom("congruence", function, unit, IDENTITY), distance + 1

    def congruences(self) -> Found:
        """Two atoms of one form are equal where their indices or parameters are."""
        groups: dict[tuple[str, ...], list[list[Shape]]] = defaultdict(list)
        for index in self.context.active_atoms():
            atom = self.translator.atoms[index]
            if atom.term.op not in ("var", "compare", "all", "det", *_ALWAYS_OPENED):
                readings = shapes(self.translator, atom)
                groups[min(map(signature, readings))].append(readings)
                first = readings[0]
                if (
                    len(first) == 2
                    and first[0] is not first[1]
                    and signature(first)[0] == signature(first)[1] in ("pc", "snr")
                ):
                    yield from self._congruence(atom.term, make("dot", first[0], first[0]), False)
        for group in groups.values():
            for one, other in combinations(group, 2):
                for reading in other:
                    if signature(reading) == signature(one[0]):
                        stated = self.shapes.get(one[0]) == self.shapes.get(reading) == 0
                        yield from self._congruence(
                            shape_term(one[0]), shape_term(reading), self.thorough or stated
                        )

    def _congruence(self, first: Term, second: Term, any_number: bool) -> Found:
        if not self.context.first_time("congruence", first, second, any_number):
            return
        holes: dict[tuple[Term, Term], Term] = {}

        def hole(a: Term, b: Term) -> Term | None:
            kind = "int" if a.type == b.type == INT else "real"
            may_be_equal = self.context.judge(compare(a, "==", b))
            if may_be_equal is False or not (kind == "int" or may_be_equal or any_number):
                return None
            return holes.setdefault((a, b), variable(f"hole{len(holes)}", kind))

        try:
            body = differences(first, second, hole)
            if body is not None and holes:
                function = make("lambda", *holes.values(), body)
                old, new = zip(*holes, strict=True)
                yield axiom("congruence", function, *old, *new), MAX_DISTANCE
                if body.type.kind == "bool":
                    yield axiom("congruence", function, *new, *old), MAX_DISTANCE
        except IllFormed:
            return

    def replacements(self) -> Found:
        """Where a letter may equal something else, so does each atom with that in its place."""
        for statement, distance in self.literals.items():
            if (
                statement.op != "compare"
                or statement.value != "=="
                or not statement.args[0].type.sizes
            ):
                continue
            letter, value = statement.args
            if letter.op not in ("named", "if", "call", "pow", "sum", "var") or letter is S:
                continue
            if (not self.thorough and letter.op != "if") or (
                "rule",
                statement,
            ) in self.context.done:
                continue
            hole = variable("hole", letter.type.kind, *letter.type.sizes)
            for atom, own in self.atoms:
                body = (
                    self._with_hole(atom.term, letter, hole)
                    if own <= (value.op != "zero" or letter.op == "named")
                    else atom.term
                )
                if body is not atom.term and self.context.first_time(
                    "replaced", atom.term, statement
                ):
                    function = make("lambda", hole, body)
                    yield (
                        axiom("congruence", function, letter, value),
                        own + 1 + (value.op == "zero"),
                    )
                    if body.type.kind == "bool":
                        yield axiom("congruence", function, value, letter), own + 1

    def _with_hole(self, term: Term, letter: Term, hole: Term) -> Term:
        if (term.op, term.value) == (letter.op, letter.value) and term.type == letter.type:
            if self.translator.key(term) == self.translator.key(letter):
                return hole
        if term.op in ("named", "lambda", "var") or not term.args:
            return term
        return make(
            term.op, *(self._with_hole(a, letter, hole) for a in term.args), value=term.value
        )


def _unbound_subterms(terms: Iterable[Term]) -> Iterator[Term]:
    parts = list(subterms(*terms))
    bound = {v for part in parts if part.op == "lambda" for v in part.args[:-1]}
    return (part for part in parts if part.free.isdisjoint(bound))
