"""Which columns are the response and the predictors, and when that is too doubtful to guess."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from verify.data.columns import Column
from verify.errors import InputError

_NUMBER = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)?")
_LABEL_NAME = re.compile(
    r"(?:.*[\W_])?id|#|(?:(?:id|sample|specimen|subject|case|record|row|run|observation|obs|index"
    r"|number|num|no|nr)[\W_]*){1,2}",
    re.IGNORECASE,
)
_RESPONSE_NAMES = ("y", "Y")


@dataclass
class Selection:
    """Which columns to use. `choose` gives the response first, if there is one."""

    response: str | None
    columns: str | Sequence[str] = ()
    drop: str | Sequence[str] = ()
    needs_response: bool = True
    """If not, only a column that is named, or is called y, is the response."""
    response_is_apart: bool = False
    notes: tuple[str, ...] = ()
    has_row_names: bool = False
    """Whether `choose` took the first column as row names."""

    def choose(self, names: list[str], first_is_text: bool) -> list[int]:
        dropped, wanted = set(_positions(self.drop, names)), _positions(self.columns, names)
        response = [] if self.response is None else [_position(self.response, names)]
        if first_is_text and 0 not in (*dropped, *wanted, *response):
            self.has_row_names = names[0] not in _RESPONSE_NAMES
        if self.has_row_names:
            dropped.add(0)
            self.notes += (f"The first column, {names[0]}, is taken as row names.",)
        kept = [j for j in wanted or range(len(names)) if j not in dropped]
        if not response and not self.response_is_apart:
            left = [j for j in range(len(names)) if j not in dropped]
            response = [j for j in left if names[j] in _RESPONSE_NAMES][:1]
            if not response and self.needs_response and left:
                _refuse_doubtful_response([names[j] for j in left])
                response = left[:1]
                self.notes += (f"The response is taken to be the first column, {names[left[0]]}.",)
        chosen = list(dict.fromkeys([*response, *kept]))
        if len(chosen) == len(response):
            raise InputError("there is no predictor: the data need a second column")
        for name, count in Counter(names[j] for j in chosen).items():
            if count > 1:
                raise InputError(f"{count} columns are called `{name}`")
        self.response = names[response[0]] if response else None
        return chosen

    def refuse_row_numbers(self, name: str, predictor: Column) -> None:
        if self.columns or not _LABEL_NAME.fullmatch(name):
            return
        steps = np.diff(np.sort(predictor.integers))
        if len(steps) > 1 and all(steps == predictor.denominator):
            raise InputError(
                f"column `{name}` holds consecutive numbers, which may only label the rows; leave "
                f"it out with --drop '{name}', or name the predictors with --columns to keep it"
            )


def _refuse_doubtful_response(names: list[str]) -> None:
    """The first column is no default if it labels rows, or opens a series that some are not in."""
    first, *others = names
    if _LABEL_NAME.fullmatch(first):
        raise InputError(
            f"the first column, `{first}`, may only label the rows; name the response with "
            f"--response, or pass --drop '{first}'; the columns are {_abridged(names)}"
        )
    series = _NUMBER.sub("0", first)
    apart = [name for name in others if _NUMBER.sub("0", name) != series]
    if _NUMBER.search(first) and 0 < len(apart) < len(others):
        raise InputError(
            f"the first column, `{first}`, is one of a series, so the response may be another: "
            f"{_abridged(apart)}; name it with --response"
        )


def _abridged(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 10 else [*names[:5], "…", *names[-4:]])


def _key(name: object) -> str:
    return unicodedata.normalize("NFC", str(name).strip())


def _position(name: object, names: list[str]) -> int:
    keys, key = [_key(n) for n in names], _key(name)
    if key in keys:
        return keys.index(key)
    close = difflib.get_close_matches(key, keys, n=1)
    advice = f"did you mean `{close[0]}`?" if close else f"the columns are {_abridged(names)}"
    raise InputError(f"there is no column `{key}`; {advice}")


def _positions(wanted: str | Sequence[str], names: list[str]) -> list[int]:
    """Names, lists of names with commas, and ranges `first:last`."""
    if not wanted:
        return []
    keys, found = {_key(name) for name in names}, list[int]()
    numbers = {j: _value(name) for j, name in enumerate(names) if _NUMBER.fullmatch(name)}
    decimals = max((len(names[j].partition(",")[2]) for j in numbers), default=0)

    def ends_of(part: str) -> list[str]:
        return [_key(end) for end in ([part] if _key(part) in keys else part.split(":", 1))]

    def is_bound(end: str) -> bool:
        return bool(numbers and _NUMBER.fullmatch(end)) and len(end.partition(",")[2]) <= decimals

    def is_whole(part: str) -> bool:
        ends = ends_of(part)
        return keys.issuperset(ends) or (len(ends) == 2 and all(map(is_bound, ends)))

    for item in map(_key, [wanted] if isinstance(wanted, str) else wanted):
        pieces = [item] if item in keys else item.split(",")
        while pieces:
            # Each end of a range may hold a decimal comma, which parts nothing.
            count = next((n for n in (3, 2) if is_whole(",".join(pieces[:n]))), 1)
            part, pieces = ",".join(pieces[:count]), pieces[count:]
            ends = ends_of(part)
            if is_whole(part) and not keys.issuperset(ends):
                low, high = sorted(map(_value, ends))
                places = [j for j, value in numbers.items() if low <= value <= high]
                if not places:
                    raise InputError(f"no column is in `{part}`; they are {_abridged(names)}")
                found += places
            else:
                places = [_position(end, names) for end in ends]
                found += range(min(places), max(places) + 1)
    return found


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "."))
