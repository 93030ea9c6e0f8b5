"""Input beyond these sizes is refused. docs/data.md states them."""

FILE_BYTES = 10**9
LINE_CHARACTERS = 100_000
DISTINCT_WORDS = 5_000_000
VOCABULARY = 200_000
MAX_LENGTH = 1_024
CLASSES = 1_000
