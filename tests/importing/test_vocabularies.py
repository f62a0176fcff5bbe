import io
import json
import pickle
import unicodedata
from types import SimpleNamespace

import pytest
import torch

from han_viz import HanVizError
from han_viz.importing import proposal
from han_viz.importing.word_lists import read_word_list
from han_viz.text.rules import tokenizer_for
from tests.importing import families
from tests.importing.families import WORDS, state_dict, vocabulary
from tests.importing.saving import saved

LIST = ["[PAD]", "영화", '"', "null", "007", ",", "a\u2028b", "좋다/Adjective"]
IDS = {word: index for index, word in enumerate(LIST)}
GLOVE = "".join(f"{word} 0.5 -1e-3 2\n" for word in LIST)


def binary(words, vectors):
    rows = (f"{w} ".encode() + v.numpy().tobytes() for w, v in zip(words, vectors, strict=True))
    return f"{len(words)} {vectors.shape[1]}\n".encode() + b"\n".join(rows)


FORMS = {
    "JSON list": json.dumps(LIST).encode(),
    "indented JSON": json.dumps(LIST, indent=1, ensure_ascii=False).encode("utf-8-sig"),
    "JSON map": json.dumps(dict(reversed(IDS.items()))).encode(),
    "JSON map from ids": json.dumps(dict(enumerate(LIST))).encode("utf-16"),
    "wrapped JSON": json.dumps({"size": 8, "stoi": IDS}).encode(),
    "under any key": json.dumps({"data": {"lookup": IDS}, "labels": ["a", "b"]}).encode(),
    "w2i": json.dumps({"w2i": IDS}).encode(),
    "an object with word2index": pickle.dumps(
        SimpleNamespace(word2count=dict.fromkeys(LIST, 2), word2index=IDS, n_words=8)
    ),
    "an object with any name": pickle.dumps(SimpleNamespace(table=IDS)),
    "pickled map": pickle.dumps(IDS),
    "an object, by torch.save": saved(SimpleNamespace(itos=LIST)),
    "lines": "\n".join(LIST).encode(),
    "Windows lines": ("\r\n".join(LIST) + "\r\n\r\n").encode("utf-8-sig"),
    "lines with counts": "".join(f"{word} 50\n" for word in LIST).encode(),
    "lines with ids": "".join(f"{w}\t{i}\n" for w, i in reversed(IDS.items())).encode(),
    "ids under a header": "".join(["id;word\n", *(f"{i};{w}\n" for w, i in IDS.items())]).encode(),
    "GloVe": f"{GLOVE}\n".encode(),
    "GloVe in UTF-16": GLOVE.encode("utf-16"),
    "word2vec text": f"8 3\n{GLOVE}".encode("utf-8-sig"),
    "word2vec binary": binary(LIST, torch.linspace(-1, 1, 24).view(8, 3)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_vocabulary_as_people_save_it(form):
    assert read_word_list(io.BytesIO(FORMS[form]), "words").words == LIST


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b'["a", "b"', "cannot be read as a vocabulary"),
        (b'{"a": 5, "b": 5}', "same number"),
        (b'{"a": 0, "b": 99999999999}', "not ids"),
        (b'{"a": [1]}', "neither a list of words"),
        (b"\x80\x04\x95", "cut short"),
        (pickle.dumps({"a": 0.5}), "neither a list of words"),
        (b"a 1 2 3\nb 1 2\n", "same count of numbers"),
        (FORMS["word2vec binary"][:-5], "ends before"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0\1", "not a text file"),
    ],
)
def test_a_faulty_vocabulary_is_refused_with_the_cause(data, message):
    with pytest.raises(HanVizError, match=message):
        read_word_list(io.BytesIO(data), "words")


def test_empty_rows_are_skipped_unless_the_embedding_has_rows_for_them(imported):
    weights, words, text = state_dict("han"), vocabulary("han"), [["we", "loved", "zzz"]]
    expected = families.han(weights, text)[0].softmax(0).tolist()
    for lines in ("\n\n".join(words), "\n".join(words).replace("<BOS>", "")):
        seen = imported(weights, lines.encode()).explain_tokens(text)
        assert [*seen.probabilities.values()] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("before", "after", "zeros", "unknown"),
    [(0, 0, None, None), (2, 0, None, 1), (0, 2, 13, 12), (1, 1, 0, 13), (0, 1, None, 12)],
)
def test_word2vec_is_found_among_extra_rows_by_its_vectors(imported, before, after, zeros, unknown):
    table = torch.randn(before + 12 + after, 6, generator=torch.Generator().manual_seed(1))
    if zeros is not None:
        table[zeros] = 0
    weights = state_dict("sase") | {"embedder.embedding.weight": 1.1 * table}
    model = imported(weights, binary(WORDS, table[before : before + 12]))
    ids = [before + WORDS.index("good"), *filter(None, [unknown])]
    expected = families.equations.sase(weights, ids)[0].softmax(0).tolist()
    seen = model.explain("good zzz")
    assert [*seen.probabilities.values()] == pytest.approx(expected, abs=1e-5)
    assert [token.read for token in seen.tokens] == [True, unknown is not None]


def test_vectors_that_fit_nowhere_are_not_guessed_at(refused):
    assert "add <pad> and <unk>" in refused(state_dict("sase"), binary(WORDS, torch.ones(12, 6)))


@pytest.mark.parametrize(
    ("tokenizer", "words"),
    [
        ("okt", ["영화", "가", "좋았다", "있는"]),
        ("okt", ["영화/Noun", "가/Josa", "좋았다/Adjective", "있는/Adjective"]),
        ("okt-stems", ["영화", "가", "좋다", "있다"]),
        ("okt-stems", ["영화/Noun", "가/Josa", "좋다/Adjective", "있다/Adjective"]),
        ("kiwi", ["영화", "가", "좋", "었", "다", "ᆫ"]),
        ("kiwi", ["영화/NNG", "가/JKS", "좋/VA", "었/EP", "다/EF", "있/VA"]),
    ],
)
def test_a_korean_vocabulary_shows_its_tokenizer(imported, tokenizer, words):
    decomposed = [unicodedata.normalize("NFD", word) for word in vocabulary("sase", words)]
    model = imported(state_dict("sase", words), decomposed)
    assert (model.language, f"({tokenizer}) stands in" in model.description) == ("ko", True)
    tokens = model.explain("영화가 좋았다.").tokens
    assert [token.form for token in tokens if token.known] == words[:-1]


def test_the_proposal_is_the_tokenizer_that_finds_most_of_the_sample():
    stored = json.loads(proposal.STORED_CUTS.read_bytes())
    assert {*stored} == {*proposal.SAMPLED}
    assert stored["okt"] == proposal.cut("okt"), "run python -m han_viz.importing.proposal"
    for name, words in stored.items():
        for spelling in (0, -1):  # without and with tags
            forms = [word[spelling] for word in words]
            assert proposal.propose_rules(forms, "ko").tokenizer == name
    assert proposal.propose_rules([*proposal.SAMPLE], "ko").tokenizer == "characters"


@pytest.mark.parametrize(
    ("words", "tokens"),
    [
        ("good film, didn't", "didn't good-film, 10"),
        ("good film n't did ,", "did n't good - film , 10"),
        ("good film didn't ,", "didn't good - film , 10"),
        ("good film didn't", "didn't good film"),
        ("good film didn t 10", "didn t good film 10"),
        ("good film didnt", "didnt goodfilm 10"),
    ],
)
def test_an_english_vocabulary_shows_its_tokenizer(words, tokens):
    tokenizer = tokenizer_for(proposal.propose_rules(words.split(), "en"))
    assert [word.forms[0] for word in tokenizer.words("didn't good-film, 10")] == tokens.split()


def test_english_is_looked_up_as_spacy_and_nltk_spell_it(imported):
    words = ["``", "Paris", "ca", "n't", "café", "the", "''", "paris", "can"]
    model = imported(state_dict("sase", words), vocabulary("sase", words))
    assert [token.form for token in model.explain('"Paris can’t Café THE"').tokens] == words[:-2]
    model = imported(state_dict("sase", words), vocabulary("sase", words), "--tokenizer=whitespace")
    assert [token.form for token in model.explain("The<br />can't.").tokens] == ["the", "can't."]
