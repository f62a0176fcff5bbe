"""The limits on input that several parts share. docs/limits.md lists every one."""

MAX_CHARACTERS = 100_000
"""The longest text, counted after cleaning."""

UNREADABLE = f"empty, over {MAX_CHARACTERS:,} characters, or without a word that the model reads"

MAX_STACKED_MARKS = 200
"""The most combining marks on one letter. Putting them in order takes quadratic time."""

MAX_TEXT_BYTES = 2_000_000
"""The largest text file. The longest text fits, even as decomposed Hangul."""

MAX_PARAMETERS = 500_000_000
"""The largest network that is loaded or trained: 2 GB in float32."""

MAX_HOPS = 256
MAX_LAYERS = 16
"""Of one recurrent encoder."""

MAX_BERT_LAYERS = 48
MAX_BERT_WINDOW = 8_192

MAX_GRID = 20_000
"""Sentences times words, for an imported network that pads every text to that size."""

MAX_UNPACKED_BYTES = 500_000_000
"""What a checkpoint may unpack to, by compression or by its shapes, if it is smaller itself."""

MAX_WORDS = 5_000_000
MAX_WORD_LIST_BYTES = 100_000_000
"""Of a vocabulary. A file of word vectors may be larger: it is read row by row."""

MAX_EXPLANATION_BYTES = 200_000_000
"""An explanation in a file. The longest text with 30 hops takes about 25 MB."""

MAX_OCCLUDED_TOKENS = 4_000
"""For leave-one-out that runs the whole network for each token, as SASE's must."""

MAX_OCCLUDED_PIECES = 1_000
"""The same, for a HAN with a BERT."""

MAX_OCCLUDED_PAIRS = 50_000_000
"""For a HAN's: tokens times sentences, plus the squares of the sentences' lengths."""

MAX_FLIPPED_WORDS = 20

MAX_ROW_CHARACTERS = 20_000_000
MAX_COLUMNS = 2_000
"""Past these a data file is refused. A row that is only too long to explain is just reported."""

MAX_PAGE_ROWS = 50_000
MAX_PAGE_CHARACTERS = 200_000_000
MAX_REPORT_ROWS = 100
MAX_MATCHED_LABELS = 60
"""On the Dataset page."""

MAX_PAGE_BYTES = 1_000_000_000
MAX_PAGE_LINES = 5_000_000
"""What a file on that page may unpack to. Rows are counted later, and empty ones not at all."""

MIN_TRAINING_ROWS = 20

MAX_EXAMPLES = 40
"""Of `han-viz app --examples`."""

MAX_LINK_CHARACTERS = 6_000
"""Of a link's packed state. Proxies commonly refuse an address of over 8,000."""
