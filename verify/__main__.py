"""The `verify` command, which is also `python -m verify`."""

import gc
import sys

from verify.runtime.collector import collecting_rarely
from verify.runtime.exit_codes import drop_unwritable_output, report_failure


def main() -> None:
    try:
        with collecting_rarely():
            from verify import cli

            cli.main()
    except (Exception, KeyboardInterrupt) as failure:
        sys.exit(report_failure(failure))
    finally:
        drop_unwritable_output()
        gc.freeze()  # or the interpreter, as it ends, searches all that was built for cycles


if __name__ == "__main__":
    main()
