"""Time limits. Long computations call `check_time` as they go, and so end by themselves."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfBudget(Exception):
    """The work outgrew its time or its memory. This says nothing about the claim."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the work inside. An inner limit never outlasts an outer one."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfBudget("out of time")
