"""Caps on time and memory, so that a hang or a blow-up fails a test and not the machine."""

import signal
import tracemalloc
from contextlib import contextmanager

import pytest

MAX_CPU_SECONDS = 30
MAX_BYTES = 300_000_000


def _stop(*_):
    pytest.fail(f"still running after {MAX_CPU_SECONDS} s of processor time")


@contextmanager
def capped():
    # Processor time, which a busy machine does not use up.
    previous = signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MAX_BYTES
    finally:
        tracemalloc.stop()
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
