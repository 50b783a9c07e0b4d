"""The blocks of a semidefinite programme, and the rows that plainly cannot be in a solution."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from verify.prove.squares.polynomials import Monomial, Polynomial


class Block(NamedTuple):
    costs: dict[int, float]
    """The rows that are in use, each with what it costs to have it in a square."""
    entries: dict[tuple[int, int], Polynomial]
    """What the Gram matrix's entry (i, j) multiplies, for i <= j."""

    def pairs(self) -> list[tuple[int, int]]:
        """In Clarabel's order: the upper triangle by columns."""
        return [(i, j) for j in self.costs for i in self.costs if i <= j]

    def only(self, rows: Sequence[int]) -> "Block":
        return Block({row: self.costs[row] for row in rows}, self.entries)


def pruned(goal: Polynomial, blocks: list[Block]) -> list[Block] | None:
    """Without the rows whose squares have a term that nothing can cancel. None if the goal has."""
    while True:
        signs: dict[Monomial, set[bool]] = defaultdict(set)
        for block in blocks:
            for i, j in block.pairs():
                for monomial, c in block.entries[i, j].items():
                    signs[monomial].update((c > 0,) if i == j else (True, False))
        if any((c > 0) not in signs[monomial] for monomial, c in goal.items()):
            return None
        stuck = {m for m, found in signs.items() if len(found) == 1 and m not in goal}
        kept = [b.only([i for i in b.costs if stuck.isdisjoint(b.entries[i, i])]) for b in blocks]
        if all(new.costs == old.costs for new, old in zip(kept, blocks, strict=True)):
            return kept
        blocks = kept
