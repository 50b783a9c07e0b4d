"""What follows from statements that are not comparisons of numbers: pd, within, any, A == B."""

from itertools import combinations

from verify.kernel.logic import invertible, negate
from verify.kernel.spectrum import is_filter
from verify.language import Term
from verify.language.derivative import times
from verify.language.terms import (
    OLS,
    SIGMA2,
    P,
    S,
    X,
    Y,
    compare,
    conjuncts,
    make,
    number,
    subterms,
    variable,
    zero_like,
)
from verify.prove.algebra import total
from verify.prove.context import Context, Effort
from verify.prove.identities import System, combination
from verify.prove.lines import Line, axiom, derived, fact, named_witness

_MAX_DISTANCE = 2

Summand = tuple[Term, Term]
"""A coefficient and a matrix."""


def _is_plain(letter: Term) -> bool:
    """Whether the eigenvectors see through a letter."""
    return is_filter(letter) or (letter.type.kind == "vector" and letter.op != "named")


def _mark_opened(context: Context, statement: Term) -> None:
    for literal in (statement, negate(statement)):
        context.done["opened", context.translator.formula(literal)] = None


def mark_split(context: Context, rank_one: Line) -> Line:
    """Note that this instance of the rank-one lemma has dealt with its matrix."""
    for term in subterms(rank_one.formula):
        if term.op in ("pd", "psd") and term.args[0] not in rank_one.terms:
            _mark_opened(context, term)
    return rank_one


class Statements:
    def __init__(self, context: Context) -> None:
        self.context, self.translator = context, context.translator
        self.literals = context.live_literals()

    def add_consequences(self, *, thorough: bool) -> None:
        context = self.context
        self._same_matrices()
        for _ in range(4):
            before = len(context.lines)
            for literal, distance in self.literals.items():
                if distance <= _MAX_DISTANCE or (
                    literal.op == "compare" and literal.args[0].op == "det"
                ):
                    self._open(literal, distance, thorough)
            if len(context.lines) == before:
                break
            self.literals = context.live_literals()
        if thorough:
            self._inner_products()
        self._rewrite()

    def _same_matrices(self) -> None:
        """Definiteness carries over between two ways of writing one matrix."""
        context = self.context
        stated = [
            t.args[0] if t.op == "not" else t
            for t, distance in self.literals.items()
            if not distance
        ]
        definite = [
            t for t in dict.fromkeys(stated) if t.op in ("pd", "psd") and not is_filter(t.args[0])
        ]
        for first, second in combinations(definite, 2):
            (a,), (b,) = first.args, second.args
            if first.op == second.op and a.type == b.type and self.translator.array(a - b):
                if context.first_time("same", first, second) and (
                    line := context.without_matrix_goals().prove(compare(a, "==", b), Effort.LEMMAS)
                ):
                    hole = variable("hole", "matrix", *a.type.sizes)
                    same = axiom("congruence", make("lambda", hole, make(first.op, hole)), a, b)
                    back = axiom(
                        "congruence", make("lambda", hole, make("not", make(first.op, hole))), a, b
                    )
                    if any(
                        ("opened", self.translator.formula(t)) in context.done
                        for t in (first, second)
                    ):
                        _mark_opened(context, first)
                        _mark_opened(context, second)
                    for rule in (same, back):
                        context.add(derived("resolve", [rule, line]), _MAX_DISTANCE + 1)

    def _inner_products(self) -> None:
        """An equation between vectors gives one between numbers for each vector in it."""
        for line in self._equations():
            left, right = line.formula.args
            if left.type.kind == "vector" and self.context.first_time("products", line.formula):
                hole = variable("hole", "vector", *left.type.sizes)
                for x in dict.fromkeys(self._letters(left - right)):
                    if x.type == left.type:
                        function = make("lambda", hole, make("dot", x, hole))
                        self.context.add(axiom("congruence", function, left, right), 1)

    def _open(self, literal: Term, distance: int, thorough: bool) -> None:
        context = self.context
        denied = literal.op in ("not", "any") or literal.value == "!="
        if literal.op == "compare" and literal.args[0].op == "det":
            if literal.args[1] is not number(0) or literal.value not in ("==", "!="):
                literal = compare(literal.args[0], "!=", 0)
            denied = literal.value == "=="
        statement = negate(literal) if denied else literal
        if (
            statement.op in ("pd", "psd")
            and not denied
            and (thorough or (context.judge(literal) and not self._squares(statement)[1]))
        ):
            self._quadratic_forms(statement, distance, thorough)
        if statement.op == "all" and not denied:
            return
        if denied and statement.op == "compare" and statement.value == "==":
            # Only an inequation that is known to hold is worth the search.
            plain = all(map(_is_plain, self._letters(statement.args[0] - statement.args[1])))
            if context.judge(statement) is not False or not (thorough or (plain and not distance)):
                return
        if not context.first_time("opened", self.translator.formula(literal)):
            return
        matrix = self._subject(statement)
        if matrix is not None and is_filter(matrix):
            self._by_spectrum(statement, denied, distance)
        elif statement.op in ("pd", "psd"):
            if not self._rank_one(statement, distance) and denied:
                matrix = statement.args[0]
                image = matrix @ self._name(literal, distance, "vector", matrix.type.sizes[0])
                # The form of a projector is a squared length, plain or in the metric of S.
                context.add(fact("length", x=image), distance + 1)
                if matrix.type == S.type:
                    context.add(fact("metric"), distance + 1)
                    context.add(fact("definite", A=S, x=image), distance + 1)
        elif literal.op == "any":
            self._name(literal, distance, "int")
        elif literal.op == "within" and not distance and literal.args[1].op != "krylov":
            member, space = literal.args
            self._name(
                literal, distance, member.type.kind, space.type.sizes[1], *member.type.sizes[1:]
            )
        elif literal.op == "call":
            context.add(axiom("definition", literal), distance + 1)
        elif denied and matrix is not None and statement.value == "!=":
            if not distance or thorough:
                self._name(literal, distance, "vector", matrix.type.sizes[0])
        elif denied and statement.op == "compare":
            self._unequal(literal, distance)

    @staticmethod
    def _subject(statement: Term) -> Term | None:
        """The matrix whose eigenvalues would decide the statement."""
        if statement.op in ("pd", "psd"):
            return statement.args[0]
        if statement.op == "compare":
            left, right = statement.args
            return left.args[0] if left.op == "det" else left - right
        return None

    def _name(self, literal: Term, distance: int, kind: str, *sizes: Term) -> Term:
        name = self.context.new_name(kind, *sizes)
        self.context.add(named_witness(literal, name), distance)
        return name

    def _by_spectrum(self, statement: Term, denied: bool, distance: int) -> None:
        context = self.context
        if statement.op in ("pd", "psd") and statement.args[0] in (S, make("inv", S)):
            context.add(fact("metric"), distance)
            return
        # Settling a side condition once is much cheaper than carrying it into every case.
        if context.judge(statement) is None:
            if denied and (
                line := context.without_matrix_goals().prove(
                    statement, Effort.LEMMAS, axiom("spectrum", statement)
                )
            ):
                context.done["opened", self.translator.formula(statement)] = None
                context.add(line, _MAX_DISTANCE + 1)
                return
        context.add(axiom("spectrum", statement), min(distance, _MAX_DISTANCE))

    def _unequal(self, literal: Term, distance: int) -> None:
        left, right = literal.args
        if left.type == S.type and all(map(_is_plain, self._letters(left - right))):
            self.context.add(fact("eigenbasis-images", A=left - right), distance)
            return
        if left.type.kind == "matrix":
            self._name(literal, distance, "vector", left.type.sizes[1])
            return
        if left.type.sizes == (P,):
            self.context.add(fact("eigenbasis", x=left - right), distance)
        if left.type.sizes != (P,) or any(t.op == "named" for t in self._letters(left - right)):
            self.context.add(fact("length", x=left - right), distance)

    def _letters(self, term: Term) -> list[Term]:
        letters = self.translator.alphabet.letters
        return [letters[x].term for word in self.translator.array(term) for x in word]

    def _squares(self, statement: Term) -> tuple[list[Summand], list[Summand]]:
        """The terms of the statement's matrix, and those of them that are c·xx'."""
        found = _summands(statement.args[0], number(1))
        summands = [(c, m) for c, m in found if self.translator.array(m)]
        squares = [(c, m) for c, m in summands if m.op == "outer" and m.args[0] is m.args[1]]
        return summands, squares if len(summands) > 1 else []

    def _rank_one(self, statement: Term, distance: int) -> bool:
        """Write the matrix as A − c·xx', taking a term that is subtracted if there is one."""
        context = self.context
        summands, squares = self._squares(statement)
        if not squares:
            return False
        scale, square = max(squares, key=lambda s: bool(context.judge(compare(s[0], "<=", 0))))
        rest = total(
            [times(c, m) for c, m in summands if (c, m) != (scale, square)] or [zero_like(square)]
        )
        x, c = square.args[0], -scale
        if statement.op == "pd":
            context.add(mark_split(context, fact("rank-one", A=rest, c=c, x=x)), distance)
            return True
        # A singular difference of covariances from a projector has S/sigma2 as a generalised inverse.
        regular = (
            context.without_matrix_goals().prove(make("pd", rest), Effort.LEMMAS)
            if is_filter(rest)
            else None
        )
        z = make("inv", rest) @ x if regular or x.type != OLS.type else S @ x / SIGMA2
        if regular:
            context.add(regular, distance)
            context.add(fact("definite-regular", A=rest), _MAX_DISTANCE + 1)
        for side in (compare(rest @ z, "==", x), make("psd", rest)):
            if line := context.without_matrix_goals().prove(side, Effort.THOROUGH):
                context.add(line, _MAX_DISTANCE + 1)
        context.add(
            mark_split(context, fact("rank-one-semidefinite", A=rest, c=c, x=x, z=z)), distance
        )
        return True

    def _quadratic_forms(self, statement: Term, distance: int, thorough: bool) -> None:
        """A definite matrix is used on each vector that the goal names."""
        matrix = statement.args[0]
        if is_filter(matrix) or (distance and not thorough):
            return
        if statement.op == "pd" and self.context.first_time("regular", statement):
            self.context.add(fact("definite-regular", A=matrix), distance + 1)
        vectors = [
            letter.term
            for letter in self.translator.alphabet.letters
            if letter.term.op in ("var", "pc") and letter.term.type.sizes == matrix.type.sizes[:1]
        ]
        for x in [*dict.fromkeys(vectors)][-4:] or [make("zero", matrix.type.sizes[0])]:
            if self.context.first_time("form", statement, x):
                name = "definite" if statement.op == "pd" else "semidefinite"
                self.context.add(fact(name, A=matrix, x=x), distance + 1)

    def _equations(self) -> list[Line]:
        """The equations between arrays that hold in every case, as lines of their own."""
        context, found = self.context, []
        for literal, distance in self.literals.items():
            if literal.op == "compare" and literal.value == "==" and literal.args[0].type.sizes:
                settled = (
                    is_filter(literal.args[0] - literal.args[1]) or literal.args[0].op == "diag"
                )
                if (
                    not distance
                    and not settled
                    and context.first_time("equation", literal, context.judge(literal))
                ):
                    if line := context.prove(literal, Effort.SIGNS):
                        context.done["rule", literal] = line
        found = [line for key, line in context.done.items() if line and key[0] == "rule"]  # type: ignore[index]
        return found

    def _rewrite(self) -> None:
        """Reduce the inner products and the equations of the goal by the equations at hand."""
        context, translator = self.context, self.translator
        goals = [
            literal
            for literal, distance in self.literals.items()
            if literal.op == "compare"
            and literal.value == "!="
            and literal.args[0].type.sizes
            and distance < 2
        ]
        system = self._system(goals)
        if system is None:
            return
        for goal in goals:
            if context.first_time("reduced", goal, system):
                rest, parts = system.reduce(translator.array(goal.args[0] - goal.args[1]))
                if parts and not rest:
                    for line in combination(context, parts, goal.args[0]):
                        context.add(line, _MAX_DISTANCE + 1)
                elif rest:
                    self._clear_inverse(goal, system)
        for word in system.closed_overlaps:
            atom = translator.alphabet.term(word)
            translator.scalar(atom)
            context.atom_distance.setdefault(translator.variable_of(atom), 1)
        waiting = list(context.atom_distance)
        while waiting:
            index = waiting.pop()
            atom = translator.atoms[index]
            if atom.word and context.first_time("rewritten", index, system):
                known = len(context.atom_distance)
                turns = range(len(atom.word) if atom.term.op == "trace" else 1)
                words = [atom.word[at:] + atom.word[:at] for at in turns]
                for part in [each for word in words for each in system.rewrites(word)][:3]:
                    lines = combination(
                        context, [part], atom.term, "trace" if atom.term.op == "trace" else ""
                    )
                    for line in lines:
                        context.add(
                            line,
                            context.atom_distance[index]
                            if line is lines[-1]
                            else _MAX_DISTANCE + 1,
                        )
                    if lines:
                        context.done.setdefault(("normal form", index), lines[-1])
                waiting += list(context.atom_distance)[known:]

    def _clear_inverse(self, goal: Term, system: System) -> None:
        """E is zero if A·E is, for an A that is inverted in E. This verifies a formula for an inverse."""
        difference = goal.args[0] - goal.args[1]
        for inverse in dict.fromkeys(self._letters(difference)):
            if (
                inverse.op == "inv"
                and not is_filter(inverse)
                and inverse.type.sizes[0] is difference.type.sizes[0]
            ):
                cleared = inverse.args[0] @ difference
                rest, parts = system.reduce(self.translator.array(cleared))
                if parts and not rest:
                    zero, matrix = zero_like(cleared), inverse.args[0]
                    first, second = (
                        variable(n, t.type.kind, *t.type.sizes)
                        for n, t in (("hole0", cleared), ("hole1", matrix))
                    )
                    function = make("lambda", first, second, inverse @ first - second @ difference)
                    unit = make("identity", matrix.type.sizes[0])
                    rule = axiom("congruence", function, cleared, inverse @ matrix, zero, unit)
                    for line in (
                        *combination(self.context, parts, cleared),
                        fact("inverse", A=matrix),
                        rule,
                    ):
                        self.context.add(line, _MAX_DISTANCE + 1)

    def _system(self, goals: list[Term]) -> System | None:
        context, translator = self.context, self.translator
        words = [translator.atoms[index].word for index in context.atom_distance]
        letters = [translator.alphabet.letters[x].term for word in words for x in word]
        letters += [t for goal in goals for t in self._letters(goal.args[0] - goal.args[1])]
        equations = self._equations()
        letters += [
            t
            for line in equations
            for t in self._letters(line.formula.args[0] - line.formula.args[1])
        ]
        inverses = [
            t.args[0] for t in dict.fromkeys(letters) if t.op == "inv" and t.args[0] is not S
        ]
        inverses += [
            t.args[0].args[0]
            for t in dict.fromkeys(letters)
            if t.op == "transpose" and t.args[0].op == "inv"
        ]
        plain = all(is_filter(t) or t.type.kind == "vector" for t in letters)
        commuting = not equations and all(
            is_filter(t)
            for g in goals
            for t in self._letters(g.args[0] - g.args[1])
            if t.type.kind == "matrix"
        )
        rows = any(X in t.free or Y in t.free for t in letters)
        if plain and not equations and not rows:
            return None
        if rows:
            equations += self._parts(fact("normal-equations"))
        regular = [
            t.args[0].args[0]
            for t, d in self.literals.items()
            if not d and t.value == "!=" and t.args[0].op == "det"
        ]
        for matrix in dict.fromkeys(inverses + [m for m in regular if m.op == "var"]):
            is_simple = len(translator.array(matrix)) <= 2
            if is_filter(matrix):
                is_simple &= not commuting
            else:
                is_simple |= any(matrix in subterms(goal) for goal in goals)
            if is_simple and context.judge(invertible(matrix)):
                equations += self._parts(fact("inverse", A=matrix))
        key = "system", *(line.formula for line in equations)
        if equations and key not in context.done:
            context.done[key] = System(context, equations)
        system: System | None = context.done.get(key)
        return system

    def _parts(self, line: Line) -> list[Line]:
        """The equations that a fact concludes, once its conditions are shown."""
        conclusion = line.formula.args[-1] if line.formula.op == "or" else line.formula
        found = []
        for part in conjuncts(conclusion):
            if part.op == "compare" and part.args[0].type.sizes:
                if ("part", part) not in self.context.done:
                    self.context.done["part", part] = self.context.prove(part, Effort.SIGNS, line)
                found.append(self.context.done["part", part])
        return [line for line in found if line]


def _summands(matrix: Term, scale: Term) -> list[Summand]:
    match matrix.op, matrix.args:
        case (("add" | "sub"), (left, right)):
            return _summands(left, scale) + _summands(
                right, scale if matrix.op == "add" else -scale
            )
        case "neg", (inner,):
            return _summands(inner, -scale)
        case "mul", (factor, inner):
            return _summands(inner, scale * factor)
        case "div", (inner, divisor):
            return _summands(inner, scale / divisor)
        case "guard", (_, inner):
            return _summands(inner, scale)
    return [(scale, matrix)]
