"""The stated limits on claims. Past one of them the refusal is immediate."""

MAX_TEXT_LENGTH = 10_000
MAX_TEXT_DEPTH = 60
MAX_SUMMANDS = 500
MAX_EXPONENT = 64
MAX_NUMBER_BITS = 4096
MAX_DIMENSION = 1000
MAX_DEFINITIONS = 200

# These bound what definitions can expand to, which the length of the text does not.
MAX_DEFINITION_DEPTH = 24
MAX_TERM_DEPTH = 160
MAX_DEGREE = 4096
MAX_TERM_SIZE = 1_000_000
MAX_EXPANSION_STEPS = 30_000

MAX_FILE_BYTES = 2_000_000
MAX_CLAIMS_IN_FILE = 2000
