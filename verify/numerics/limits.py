"""The stated limits on data. Past one of them the refusal is immediate."""

from verify.errors import InputError

MAX_FILE_BYTES = 600_000_000
MAX_CELLS = 25_000_000
MAX_WIDE_CELLS = 2_100_000
"""For more predictors than rows, where every cell is held in high precision."""
MAX_RANK = 1000
MAX_CELL_EXPONENT = 400
MAX_CELL_LENGTH = 400
MAX_DIGITS = 1000
MAX_BITS = 40_000
MAX_DENSE_ENTRIES = 400_000
"""Of a matrix that is not a function of S, in high precision."""
MAX_REFITS = 500
MAX_RANGE = 100_000
MAX_REPS = 10**9
MAX_SETTINGS = 10_000


class TooLarge(InputError):
    """The job is past a stated limit."""


def check_size(rows: int, predictors: int) -> None:
    size = f"the data have {rows:,} rows and {predictors:,} predictors"
    if min(rows, predictors) > MAX_RANK:
        raise TooLarge(f"{size}; one of the two must be at most {MAX_RANK:,}")
    most = MAX_WIDE_CELLS if predictors > rows else MAX_CELLS
    if rows * predictors > most:
        raise TooLarge(f"{size}; the limit for data of this shape is {most:,} cells")


def check_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
