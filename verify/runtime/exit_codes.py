"""How a command ends when it fails: never with 0, 1 or 3, which are verdicts.

This needs only the standard library, so it also works when an import is what failed.
"""

import errno
import io
import sys
from contextlib import suppress

from verify.errors import InputError
from verify.runtime.text import harmless

BAD_INPUT, INTERNAL_FAULT, INTERRUPTED, READER_GONE = 2, 4, 130, 141
_USER_CAN_MEND = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EMFILE}


def report_failure(failure: BaseException) -> int:
    """Say what went wrong, if that can be said, and give the exit code."""
    if isinstance(failure, KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(failure, BrokenPipeError):
        return READER_GONE
    mendable = isinstance(failure, OSError) and failure.errno in _USER_CAN_MEND
    is_fault = not (mendable or isinstance(failure, InputError))
    # With no memory or a full disk even this may fail, and then the code must speak alone.
    with suppress(Exception):
        print(harmless(_fault(failure) if is_fault else _error(failure)), file=sys.stderr)
    return INTERNAL_FAULT if is_fault else BAD_INPUT


def _error(failure: BaseException) -> str:
    if isinstance(failure, OSError):
        return f"error: {failure.filename or 'input or output failed'}: {failure.strerror}"
    return f"error: {failure}"


def _fault(failure: BaseException) -> str:
    import traceback

    cause = "memory ran out" if isinstance(failure, MemoryError) else "this is a bug in verify"
    trace = "".join(traceback.format_exception(failure))
    return f"{trace}\ninternal fault: {cause}, and no verdict."


def drop_unwritable_output() -> None:
    """Python would try once more as it ends, and change the exit code to 120."""
    for name in ("stdout", "stderr"):
        try:
            getattr(sys, name).flush()
        except (OSError, AttributeError):
            setattr(sys, name, io.StringIO())
