"""The `verify` command, which is also `python -m verify`."""

import sys

from verify.runtime.exit_codes import drop_unwritable_output, report_failure


def main() -> None:
    try:
        from verify import cli

        cli.main()
    except (Exception, KeyboardInterrupt) as failure:
        sys.exit(report_failure(failure))
    finally:
        drop_unwritable_output()


if __name__ == "__main__":
    main()
