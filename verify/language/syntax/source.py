"""Text to a Python syntax tree that is never run, and errors that point back into the text."""

import ast
import re
import warnings
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from verify.errors import InputError
from verify.language.limits import MAX_NUMBER_BITS, MAX_SUMMANDS, MAX_TEXT_DEPTH, MAX_TEXT_LENGTH

# Characters that arrive when a formula is pasted from a paper, and the caret of a power.
# The spaces keep a spelling from joining its neighbour, as `k²e1` would in the number 2e1.
_SPELLINGS = {"^": " ** ", "²": " **2 ", "³": " **3 ", "·": " * ", "×": " * "}
_SPELLINGS |= {"≤": " <= ", "≥": " >= ", "≠": " != ", "−": "-", "–": "-"}
# Python would take what follows a superscript into the exponent.
_LONG_SUPERSCRIPT = re.compile(r"[²³]\s*(?:[²³^\d]|\*\*|\.)")
# Two lines of comparisons that the sign or bracket at the start of the second would make one chain.
_TWO_CONDITIONS = re.compile(r"[<>=≤≥≠][^,\n<>=≤≥≠]*[\w)\]](\s*\n\s*[-+−–(])[^,\n<>=≤≥≠]*[<>=≤≥≠]")
_HINTS = (
    (r"\blambda\b", "write lam(i) for an eigenvalue; the language has no `lambda`"),
    (r"\b(import|from)\b", "a claim is a formula, and cannot import anything"),
    (r"(?<![<>=!])=(?!=)", "write `==` for an equation"),
    (r"['\"′]", "write `.T` for a transpose"),
    (r"&&?|\|\|", "write `and` or `or`"),
    (r"(?<![\w.])\d++\.?\d*+(?![eE][-+]?\d)[A-Za-z(]", "write `*` between a number and a name"),
    (r"\b(iff|implies)\b(?!\s*\()", "write iff(a, b) or implies(a, b)"),
    (r"\bfor (all|each|every)\b", "write all(... for i in range(1, p + 1))"),
    (r"\)\s*(?!(and|or|if|else|for|in|not)\b)[^\W\d]", "write `*` or `@` between two factors"),
)
_CONTEXT = 60
_LONG_SUM = 24
_SUMMANDS_IN_A_GROUP = 8


class Source:
    """One line of the language, with the role (`claim`, `for`, `let`) that messages call it by."""

    def __init__(self, text: str, role: str, start: int = 0) -> None:
        if not isinstance(text, str):
            raise InputError(f"{role} must be text, not {type(text).__name__}")
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"{role} has {len(text)} characters; the limit is {MAX_TEXT_LENGTH}")
        self.role = role
        self.text = re.sub(r"\s", " ", text)
        start = len(self.text) - len(self.text[start:].lstrip())
        pieces = [_SPELLINGS.get(character, character) for character in self.text[start:]]
        self._code = "".join(pieces)
        self._columns = [start + at for at, piece in enumerate(pieces) for _ in piece]
        self._columns.append(len(self.text))
        if role == "for" and (joined := _TWO_CONDITIONS.search(text)):
            raise self.error_at(
                *joined.span(1), "put a comma between two conditions, or join these lines"
            )
        if power := _LONG_SUPERSCRIPT.search(self.text):
            raise self.error_at(*power.span(), "write this power with `**` and brackets")
        for column, character in enumerate(self.text):
            # A comment would silently drop the rest of the line.
            if character == "#" or not character.isprintable():
                raise self.error_at(column, column + 1, f"unexpected character {character!a}")

    def parse(self) -> ast.expr:
        if not self._code:
            raise InputError(f"{self.role} is empty")
        limits = f"nested more than {MAX_TEXT_DEPTH} deep, or a sum of over {MAX_SUMMANDS} terms"
        too_deep = self.error_at(0, len(self.text), limits)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._code, mode="eval").body
        except SyntaxError as failure:
            if "too many nested" in failure.msg:
                raise too_deep from None
            raise self._syntax_error(failure) from None
        except (RecursionError, MemoryError):
            raise too_deep from None
        level: list[ast.AST] = [tree]
        for _ in range(MAX_TEXT_DEPTH + 1):
            if not all(_regroup_long_sum(node) for node in level if isinstance(node, ast.BinOp)):
                raise too_deep
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise too_deep
        return tree

    def _syntax_error(self, failure: SyntaxError) -> InputError:
        for pattern, hint in _HINTS:
            if found := re.search(pattern, self._code):
                return self.error_at(self._columns[found.start()], self._columns[found.end()], hint)
        last = len(self._code)
        column = self._columns[min(failure.offset - 1, last) if failure.offset else last]
        return self.error_at(column, column + 1, failure.msg)

    def _span(self, node: ast.expr) -> tuple[int, int]:
        # `ast` counts bytes, and people count characters.
        encoded = self._code.encode()
        start, end = (len(encoded[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        return self._columns[start], self._columns[end]

    def number(self, node: ast.Constant) -> Fraction:
        """The literal as it was typed, since the float that `ast` holds is already rounded."""
        try:
            typed = Decimal(self._code.encode()[node.col_offset : node.end_col_offset].decode())
        except InvalidOperation:
            raise self.error(node, "write numbers in decimal") from None
        if abs(typed.adjusted()) > MAX_NUMBER_BITS:
            raise self.error(node, f"a number may have at most {MAX_NUMBER_BITS} bits")
        return Fraction(typed)

    def error(self, node: ast.expr, message: str) -> InputError:
        return self.error_at(*self._span(node), message)

    def error_at(self, start: int, end: int, message: str) -> InputError:
        end = min(end, start + _CONTEXT)
        first, last = max(0, start - _CONTEXT), end + _CONTEXT
        lead = f"  {self.role}: " + ("…" if first else "")
        shown = "".join(c if c.isprintable() else "?" for c in self.text[first:last])
        tail = "…" if last < len(self.text) else ""
        marker = " " * (len(lead) + start - first) + "^" * max(1, end - start)
        return InputError(f"{message}\n{lead}{shown}{tail}\n{marker}")


def _regroup_long_sum(node: ast.expr) -> bool:
    """Bracket a long sum in groups, since every engine recurs on depth. False if it is too long."""
    chain = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        chain.append(node)
        node = node.left
    if len(chain) <= _LONG_SUM or len(chain) >= MAX_SUMMANDS:
        return len(chain) < MAX_SUMMANDS
    chain.reverse()
    total = node
    for start in range(0, len(chain), _SUMMANDS_IN_A_GROUP):
        first, *rest = chain[start : start + _SUMMANDS_IN_A_GROUP]
        group = first.right
        for link in rest:
            same_sign = isinstance(link.op, type(first.op))
            group = _joined(group, ast.Add() if same_sign else ast.Sub(), link.right)
        total = _joined(total, first.op, group)
    vars(chain[-1]).update(vars(total))
    return _regroup_long_sum(chain[-1])


def _joined(left: ast.expr, op: ast.operator, right: ast.expr) -> ast.BinOp:
    return ast.BinOp(
        left, op, right, col_offset=left.col_offset, end_col_offset=right.end_col_offset
    )
