"""The processor time that the search takes for usual networks, with no length or tokenizer given.

python -m benchmarks.importing
"""

import io
import json
import time

from han_viz.importing.checking import checked_setup
from han_viz.importing.examples import read_examples
from han_viz.importing.fitting import fit_words
from han_viz.importing.probes import lines_to_run
from han_viz.importing.recognition import recognise
from han_viz.importing.settings import Given
from han_viz.importing.word_lists import read_word_list
from tests.importing.saving import saved
from tests.importing.scripts import Script, finding, splitting

WORDS, SENTENCES = finding("[a-z']+"), splitting(r"(?<=[.!?])\s+")
SCRIPTS = {  # the first HAN also pays for importing NLTK
    "HAN of 2 × 50, padded to 50 words": Script(
        WORDS, SENTENCES, max_words=50, max_sentences=15, pads="right", sizes=(200, 50)
    ),
    "HAN of 2 × 50, cut at 30 words": Script(WORDS, SENTENCES, max_words=30, sizes=(200, 50)),
    "GRU of 2 × 128, padded to 200": Script(WORDS, max_words=200, pads="left", sizes=(100, 128)),
    "GRU of 2 × 128, cut at 400": Script(WORDS, max_words=400, sizes=(100, 128)),
}


def main() -> None:
    for title, script in SCRIPTS.items():
        found = recognise(io.BytesIO(saved(script.model.state_dict())), "model.pt")
        words = fit_words(read_word_list(io.BytesIO(json.dumps(script.ids).encode()), "v"), found)
        printed = script.run(lines_to_run(words, "en", found.architecture == "han"))
        start = time.process_time()
        setup = checked_setup(found, words, Given(), read_examples(printed, "examples"))
        assert setup.extent[:2] == (script.max_sentences, script.max_words)
        print(f"{title}: {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
