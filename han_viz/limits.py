"""Every limit on input."""

MAX_CHARACTERS = 100_000
"""The longest text, counted after cleaning."""

MAX_STACKED_MARKS = 200
"""The most combining marks on one letter. Putting them in order takes quadratic time."""

MAX_TEXT_BYTES = 2_000_000
"""The largest text file. The longest text fits, even as decomposed Hangul."""

MAX_PARAMETERS = 500_000_000
"""The largest network that is loaded or trained: 2 GB in float32."""
