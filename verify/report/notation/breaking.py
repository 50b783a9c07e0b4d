"""A rendered formula as measured pieces, and the choice of where its lines break.

A line may break inside brackets, at a cost that grows with their depth.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

_PER_BRACKET, _PER_LINE = 14, 14
# A line that goes on from another is indented, and may begin with the sign of a product.
_INDENT, _TIMES = 2.0, 1.23


class Piece(NamedTuple):
    text: str
    width: float
    cost: float = math.inf
    """Of breaking the line just before it."""
    carried: str = ""
    """What begins the new line after such a break, such as the sign of a product."""
    height: int = 0
    """The size of bracket that it needs, from 0 for a plain one."""


def deeper(pieces: Sequence[Piece]) -> list[Piece]:
    return [piece._replace(cost=piece.cost + _PER_BRACKET) for piece in pieces]


def break_lines(pieces: Sequence[Piece], room: float) -> list[tuple[str, Sequence[Piece]]]:
    """The lines of least total cost, each with what is carried to its start."""
    stops = [0, *(at for at, p in enumerate(pieces) if at and p.cost < math.inf), len(pieces)]
    offsets = [0.0, *accumulate(piece.width for piece in pieces)]
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(stops)):
        options: list[tuple[float, int]] = []
        for start in range(end - 1, -1, -1):
            opening = pieces[stops[start]]
            slack = room - offsets[stops[end]] + offsets[stops[start]]
            slack -= (_INDENT + _TIMES * bool(opening.carried)) * bool(start)
            if slack < 0 and options:
                break
            cost = _PER_LINE + (opening.cost if start else 0) + 4 * (slack / room) ** 2
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    lines, end = [], len(stops) - 1
    while end:
        start = best[end][1]
        line = pieces[stops[start] : stops[end]]
        lines.append((line[0].carried if start else "", line))
        end = start
    return lines[::-1]
