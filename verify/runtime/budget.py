"""Limits on time and memory.

Long computations call `check_time` as they go, and so end by themselves. Whatever does not, or
outgrows its memory, is interrupted by a watchdog thread with the same `OutOfBudget`. Nothing can
interrupt a call into compiled code, so one that may be long asks `has_time_for` first.
"""

import gc
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType

from verify.runtime.collector import collecting_rarely

MAX_GROWTH_BYTES = 1_500_000_000
"""What the work under one limit may add to its process. The rest of 2 GB is for the last step."""
_TICK_SECONDS = 0.1
# Processor time, so that work which only waits, or is starved by a busy machine, is left alone.
_GRACE_SECONDS = 0.25
# These hold locks, files, workers or results. The rest of verify is pure computation, as these
# libraries are, and its unfinished work is thrown away.
_STATEFUL = ("runtime", "data", "analysis", "checking", "api", "cli", "pytest_plugin")
_PURE_LIBRARIES = ("sympy", "mpmath", "numpy", "scipy", "fractions")

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfBudget(Exception):
    """The work outgrew its time or its memory. This says nothing about the claim."""


class OutOfTime(OutOfBudget):
    def __str__(self) -> str:
        return "out of time"


class OutOfMemory(OutOfBudget):
    def __str__(self) -> str:
        return "out of memory"


@dataclass
class _Watch:
    """The work of one thread, from its outermost limit on."""

    deadline: float = math.inf
    bytes_at_start: int | None = None
    overdue_since: float | None = None
    outgrew_memory: bool = False

    def breach(self, resident: int) -> type[OutOfBudget] | None:
        self.bytes_at_start = min(self.bytes_at_start or resident, resident)
        if resident - self.bytes_at_start > MAX_GROWTH_BYTES:
            self.outgrew_memory = True
            return OutOfMemory
        if time.monotonic() <= self.deadline:
            self.overdue_since = None
            return None
        since = self.overdue_since = self.overdue_since or time.process_time()
        return OutOfTime if time.process_time() - since > _GRACE_SECONDS else None


_watches: dict[int, _Watch] = {}
_watchdog: threading.Thread | None = None
_lock = threading.Lock()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the work inside, in time and in memory. An inner limit never outlasts an outer one.

    `OutOfBudget` may be raised anywhere inside.
    """
    thread, outer = threading.get_ident(), _deadline.get()
    is_outermost = thread not in _watches
    watch = _start_watching(thread) if is_outermost else _watches[thread]
    watch.deadline = min(outer, time.monotonic() + seconds)
    token = _deadline.set(watch.deadline)
    try:
        with collecting_rarely():
            yield
    finally:
        _deadline.reset(token)
        watch.deadline, watch.overdue_since = outer, None
        if is_outermost:
            del _watches[thread]
        with _lock:
            pass  # an interruption that is on its way arrives here, and not in later work


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime


def has_time_for(seconds: float) -> bool:
    """Whether a step that cannot be interrupted would, by this estimate, end about in time."""
    return seconds <= max(seconds_left(), 0) + _GRACE_SECONDS


def outgrew_memory() -> bool:
    """Whether any work under the limits now in force has been stopped for its memory."""
    return _watches.get(threading.get_ident(), _Watch()).outgrew_memory


def _start_watching(thread: int) -> _Watch:
    global _watchdog
    with _lock:
        if not (_watchdog and _watchdog.is_alive()):
            _watchdog = threading.Thread(target=_keep_watch, name="verify limits", daemon=True)
            _watchdog.start()
        return _watches.setdefault(thread, _Watch())


def _keep_watch() -> None:
    global _watchdog
    freed = False
    while True:
        time.sleep(_TICK_SECONDS)
        if freed:
            gc.collect()  # what the stopped work held must not count against the next
            freed = False
        resident = _resident_bytes() if _watches else None
        with _lock:
            if not _watches:
                _watchdog = None
                return
            for thread, watch in list(_watches.items()):
                if resident and (breach := watch.breach(resident)) and _interrupt(thread, breach):
                    watch.overdue_since = None
                    freed |= breach is OutOfMemory


def _resident_bytes() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def _interrupt(thread: int, breach: type[OutOfBudget]) -> bool:
    """Unlike a signal, this reaches any thread, and takes no timer from the user's program."""
    import ctypes

    modules = list(_modules_running(sys._current_frames().get(thread)))
    # A library that is stopped half imported stays broken.
    if not modules or not _is_pure(modules[0]) or _is_importing(modules):
        return False
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(breach))
    return True


def _is_pure(module: str) -> bool:
    package, part, *_ = module.split(".")
    return part not in _STATEFUL if package == "verify" else package in _PURE_LIBRARIES


def _is_importing(modules: list[str]) -> bool:
    """Whether an import began under the limit. The user's own module may be importing outside."""
    ours = [at for at, module in enumerate(modules) if module.startswith("verify.")]
    return any("importlib" in module for module in modules[: max(ours, default=0)])


def _modules_running(frame: FrameType | None) -> Iterator[str]:
    """Innermost first, each with a final dot."""
    while frame:
        yield f"{frame.f_globals.get('__name__')}."
        frame = frame.f_back
