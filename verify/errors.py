"""The errors that mean "the input is at fault", which commands turn into exit code 2."""


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, points at the place."""


class TooLarge(InputError):
    """The job is past a stated limit."""
