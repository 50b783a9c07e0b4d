"""Small changes to true claims. Most make them false, while the old proof nearly fits."""

import ast
from dataclasses import replace
from functools import cache
from pathlib import Path

from verify.language import read_claim_file
from verify.language.library import shipped_entries

_FLIPPED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_FLIPPED |= {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}
_STRICTER = {ast.LtE: ast.Lt, ast.GtE: ast.Gt}
_LOOSER = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.GtE}
_INDEXED = {"lam", "pc", "snr", "pls", "pcr", "krylov", "range", "pivot", "coupling", "unit"}
_ALIKE = {"qstar": "p", "p": "qstar", "psd": "pd", "S": "I", "ols": "s", "any": "all", "pls": "pcr"}


@cache
def true_claims():
    examples = read_claim_file(Path(__file__).parents[1] / "claims.toml").entries
    return [entry for entry in (*examples, *shipped_entries()) if entry.expect != "refuted"]


def _relation(table):
    def change(nodes, rng):
        compares = (node for node in nodes if isinstance(node, ast.Compare))
        places = [(c.ops, at) for c in compares for at, op in enumerate(c.ops) if type(op) in table]
        ops, at = rng.choice(places)
        ops[at] = table[type(ops[at])]()

    return change


def _shifted(node, rng):
    return ast.BinOp(node, rng.choice([ast.Add, ast.Sub])(), ast.Constant(1))


def shift_an_index(nodes, rng):
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.func.id in _INDEXED]
    call = rng.choice(calls)
    at = rng.randrange(len(call.args)) if call.func.id == "range" else 0
    call.args[at] = _shifted(call.args[at], rng)


def shift_a_bound(nodes, rng):
    chain = rng.choice([node for node in nodes if isinstance(node, ast.Compare)])
    if rng.random() < 0.5:
        chain.left = _shifted(chain.left, rng)
    else:
        chain.comparators[-1] = _shifted(chain.comparators[-1], rng)


def change_a_constant(nodes, rng):
    constant = rng.choice([node for node in nodes if isinstance(node, ast.Constant)])
    constant.value = rng.choice([constant.value + step for step in (1, -1, 0.5, 1e-9, -1e-9)])


def swap_a_name(nodes, rng):
    name = rng.choice([node for node in nodes if isinstance(node, ast.Name) and node.id in _ALIKE])
    name.id = _ALIKE[name.id]


def drop_a_condition(nodes, rng):
    conditions = nodes[0].elts
    stated = [c for c in conditions if not isinstance(getattr(c, "ops", [None])[0], ast.In)]
    dropped = rng.choice(stated)
    if len(getattr(dropped, "ops", ())) > 1 and rng.random() < 0.7:
        if rng.random() < 0.5:
            dropped.left, _ = dropped.comparators.pop(0), dropped.ops.pop(0)
        else:
            del dropped.comparators[-1], dropped.ops[-1]
    else:
        conditions.remove(dropped)


IN_THE_STATEMENT = (_relation(_FLIPPED), *[_relation(_STRICTER)] * 2, shift_an_index)
IN_THE_STATEMENT += (change_a_constant, swap_a_name)
IN_THE_CONDITIONS = (*[drop_a_condition, _relation(_LOOSER)] * 2, shift_a_bound, swap_a_name)


def _change_once(entry, rng):
    """The entry with one change, or as it is if the change that was drawn does not apply."""
    in_conditions = entry.where and rng.random() < 0.5
    text = f"[{entry.where}]" if in_conditions else f"({entry.text})"
    tree = ast.parse(text.replace("^", "**"), mode="eval").body
    try:
        rng.choice(IN_THE_CONDITIONS if in_conditions else IN_THE_STATEMENT)(
            list(ast.walk(tree)), rng
        )
    except IndexError:
        return entry
    if not in_conditions:
        return replace(entry, text=ast.unparse(tree))
    left = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    domains = {"int": "Integer", "real": "Real"}
    lost = [v for v in entry.claim.variables if v.name not in left]
    declared = [f"{v.name} in {domains[v.type.kind]}" for v in lost]
    return replace(entry, where=", ".join([*map(ast.unparse, tree.elts), *declared]))


def true_claim(rng):
    """A true claim, or a step of a proof with the steps before it."""
    entry = rng.choice(true_claims())
    if entry.steps and rng.random() < 0.4:
        at = rng.randrange(len(entry.steps))
        return replace(entry.steps[at], steps=entry.steps[:at])
    return entry


def mutate(original, rng):
    """The claim with a change or two, half of the time with the written proof of the original."""
    changed = original
    for _ in range(20):
        changed = _change_once(changed, rng)
        if changed != original and rng.random() < 0.8:
            break
    if rng.random() < 0.5:
        changed = replace(changed, steps=(), by="", use=())
    return replace(changed, name=f"mutant of {original.name}", expect="unrefuted")
