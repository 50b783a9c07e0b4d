"""The rules that state something true of any terms of the right form.

Each takes terms and returns a formula that holds at all values of their variables.
"""

from collections.abc import Callable

from verify.algebra.functions_of_s import eigenvalue
from verify.algebra.rejection import Rejected, require
from verify.algebra.side_conditions import both, either, in_range
from verify.kernel.logic import negate, normal_form
from verify.language import Term
from verify.language.terms import (
    BOOL,
    INT,
    TRUE,
    P,
    compare,
    make,
    number,
    over,
    same_shape,
    same_size,
    zero_like,
)
from verify.language.terms.rewrite import apply, fresh, unfold


def implies(premise: Term, conclusion: Term) -> Term:
    return either(negate(premise), conclusion)


def equivalent(left: Term, right: Term) -> Term:
    return both(implies(left, right), implies(right, left))


def equal(left: Term, right: Term | int) -> Term:
    if left.type == BOOL and isinstance(right, Term):
        return equivalent(normal_form(left), normal_form(right))
    return compare(left, "==", right)


def fits(value: Term, variable: Term) -> bool:
    return same_shape(value.type, variable.type) and (variable.type != INT or value.type == INT)


def _for_each(ranged: Term, op: str, statement: Callable[[Term], Term]) -> Term:
    """`op` of a statement about each term of a sum or a product."""
    function, start, stop = ranged.args
    index = fresh(function.args[0].name, "int", [ranged])
    return over(op, index, start, stop, statement(apply(function, index)))


def definition(term: Term) -> Term:
    """What an operator means, one step at a time."""
    match term.op, term.args:
        case "named", (body, *_):
            return equal(term, body)
        case "abs", (inner,):
            return _by_cases(term, compare(inner, ">=", 0), inner, -inner)
        case (("min" | "max"), (left, right)):
            return _by_cases(
                term, compare(left, "<=" if term.op == "min" else ">=", right), left, right
            )
        case "if", (test, first, second):
            return _by_cases(term, normal_form(test), first, second)
        case "sqrt", (inner,):
            return implies(
                compare(inner, ">=", 0), both(compare(term, ">=", 0), equal(term * term, inner))
            )
        case "pow", (base, exponent):
            scalar, lower = base.type.is_scalar, make("pow", base, exponent - 1)
            one = number(1) if scalar else make("identity", base.type.sizes[0])
            return both(
                implies(equal(exponent, 0), equal(term, one)),
                implies(
                    compare(exponent, ">", 0), equal(term, base * lower if scalar else base @ lower)
                ),
            )
        case "call", (head, *_) if head.op == "lambda":
            step = unfold(term)
            domain, body = step.args if step.op == "guard" else (TRUE, step)
            return implies(domain, equal(term, body))
        case (("sum" | "prod"), (function, start, stop)):
            shorter, last = make(term.op, function, start, stop - 1), apply(function, stop - 1)
            empty, longer = (
                (zero_like(term), shorter + last)
                if term.op == "sum"
                else (number(1), shorter * last)
            )
            return _by_cases(term, compare(start, "<", stop), longer, empty)
        case (("minimum" | "maximum"), (function, start, stop, *selection)):
            index = fresh(function.args[0].name, "int", [term])
            each, relation = apply(function, index), "<=" if term.op == "minimum" else ">="
            test = normal_form(apply(selection[0], index)) if selection else TRUE
            bounds = over("all", index, start, stop, implies(test, compare(term, relation, each)))
            attained = over("any", index, start, stop, both(test, equal(term, each)))
            some = over("any", index, start, stop, test) if selection else compare(start, "<", stop)
            return both(bounds, implies(some, attained))
    raise Rejected(f"`{term.op}` has no definition to open")


def _by_cases(term: Term, test: Term, first: Term, second: Term) -> Term:
    return both(implies(test, equal(term, first)), either(test, equal(term, second)))


def instance(statement: Term, index: Term) -> Term:
    """What holds for all indices of a range holds for this one."""
    require(statement.op == "all" and index.type == INT, "only an `all` has instances, at integers")
    function, start, stop = statement.args
    return implies(both(statement, in_range(index, start, stop)), apply(function, index))


def congruence(function: Term, *values: Term) -> Term:
    """Equals may replace equals. The values are all the old arguments, then all the new ones."""
    holes = function.args[:-1]
    require(function.op == "lambda" and len(values) == 2 * len(holes), "malformed congruence")
    require(all(map(fits, values, holes * 2)), "a replacement has the wrong type")
    old, new = values[: len(holes)], values[len(holes) :]
    premise = both(*(equal(a, b) for a, b in zip(old, new, strict=True)))
    before, after = apply(function, *old), apply(function, *new)
    if function.type == BOOL:
        return implies(both(premise, normal_form(before)), normal_form(after))
    return implies(premise, equal(before, after))


def spectrum(statement: Term) -> Term:
    """A function of S is zero, regular or (semi)definite exactly if all its eigenvalues are."""
    match statement.op, statement.value, statement.args:
        case (("pd" | "psd"), _, (matrix,)):
            relation = ">" if statement.op == "pd" else ">="
        case "compare", "!=", (left, right) if left.op == "det" and right is number(0):
            matrix, relation = left.args[0], "!="
        case "compare", "==", (left, right):
            matrix, relation = left - right, "=="
        case _:
            raise Rejected("the spectrum does not decide this statement")
    index = fresh("i", "int", [statement])
    found = eigenvalue(matrix, index)
    if found is None:
        raise Rejected("the matrix is not a function of S")
    each = over("all", index, 1, P + 1, compare(found.value, relation, 0))
    return implies(found.provided, equivalent(statement, each))


def sum_linearity(combination: Term, start: Term, stop: Term) -> Term:
    """A linear function of sums over one range is the sum of that function of their terms."""
    index = fresh("i", "int", [combination, start, stop])

    def inside(term: Term) -> Term:
        match term.op, term.args:
            case "sum", (function, low, high) if same_size(low, start) and same_size(high, stop):
                return apply(function, index)
            case (("add" | "sub" | "neg" | "trace" | "transpose"), parts):
                return make(term.op, *map(inside, parts))
            case (("mul" | "dot" | "matmul"), (fixed, varying)):
                return make(term.op, fixed, inside(varying))
        raise Rejected("this is not a linear function of sums over the range")

    return equal(combination, over("sum", index, start, stop, inside(combination)))


def sum_zero(total: Term) -> Term:
    require(total.op == "sum", "not a sum")
    return implies(
        _for_each(total, "all", lambda each: equal(each, zero_like(each))),
        equal(total, zero_like(total)),
    )


def sum_sign(total: Term) -> Term:
    """A sum of non-negative terms is non-negative, and no less than any of them."""
    require(total.op == "sum", "not a sum")
    bounds = _for_each(total, "all", lambda each: compare(each, "<=", total))
    premise = _for_each(total, "all", lambda each: compare(each, ">=", 0))
    return implies(premise, both(compare(total, ">=", 0), bounds))


def sum_range(total: Term, start: Term, stop: Term) -> Term:
    """A sum is a block of one over a wider range, whose other terms are zero."""
    require(total.op == "sum", "not a sum")
    function, low, high = total.args
    index = fresh("i", "int", [total, start, stop])
    padded = make("if", in_range(index, low, high), apply(function, index), zero_like(total))
    wider = both(compare(start, "<=", low), compare(high, "<=", stop))
    return implies(wider, equal(total, over("sum", index, start, stop, padded)))


def product_sign(total: Term) -> Term:
    require(total.op == "prod", "not a product")
    return implies(
        _for_each(total, "all", lambda each: compare(each, ">", 0)), compare(total, ">", 0)
    )


AXIOMS: dict[str, Callable[..., Term]] = {
    "definition": definition,
    "instance": instance,
    "congruence": congruence,
    "spectrum": spectrum,
    "sum-linearity": sum_linearity,
    "sum-zero": sum_zero,
    "sum-sign": sum_sign,
    "sum-range": sum_range,
    "product-sign": product_sign,
}


def witness(statement: Term, name: Term) -> Term:
    """Give a name to what a statement says exists. The caller sees to it that the name is new."""
    require(name.op == "var" and name not in statement.free, "a witness needs a new name")
    negated = statement.op == "not"
    inner = statement.args[0] if negated else statement
    match negated, inner.op, inner.value, inner.args:
        case False, "any", _, (function, start, stop) if name.type == INT:
            found = both(in_range(name, start, stop), apply(function, name))
        case False, "within", _, (member, space) if name.type.sizes:
            found = equal(member, space @ name)
        case False, "compare", "==", (left, right) if left.op == "det" and right is number(0):
            image = left.args[0] @ _vector(name)
            found = both(compare(name, "!=", zero_like(name)), equal(image, zero_like(image)))
        case False, "compare", "!=", (left, right):
            found = compare(left @ _vector(name), "!=", right @ name)
        case True, ("pd" | "psd"), _, (matrix,):
            form = compare(make("dot", name, matrix @ name), "<=" if inner.op == "pd" else "<", 0)
            found = either(
                compare(matrix.T, "!=", matrix), both(compare(name, "!=", zero_like(name)), form)
            )
        case _:
            raise Rejected("this statement promises no witness")
    return implies(statement, found)


def _vector(name: Term) -> Term:
    require(name.type.kind == "vector", "this witness is a vector")
    return name
