import argparse
import collections
import io
import os
import pathlib
import pickle
import re
import subprocess
import zipfile

import numpy as np
import pytest
import torch
from safetensors.torch import save

import han_viz
from tests.importing import families
from tests.importing.families import WORDS, H, R, state_dict, vocabulary
from tests.importing.saving import as_module, saved, saved_before_zip
from tests.samples import FROZEN


class History(list):
    pass


class Options(dict):
    pass


WEIGHTS, TEXT = state_dict("han"), [["we", "loved", "it"], ["not", "zzz"]]
EXTRAS = {
    "arguments": argparse.Namespace(folder=pathlib.Path("runs")),
    "best": np.float64(0.9),
    "counts": collections.Counter(a=1),
    "recent": collections.deque([0.3, 0.2], maxlen=5),
    "history": History([1, 2]),
    "options": Options(rate=0.1),
    "tags": {"a", "b"},
    "seen": collections.defaultdict(int, a=1),
}


def prefixed(prefix):
    return {prefix + key: tensor for key, tensor in WEIGHTS.items()}


def zipped(members, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def on_cuda():
    data = saved_before_zip(WEIGHTS)
    assert b"X\3\0\0\0cpu" in data
    return data.replace(b"X\3\0\0\0cpu", b"X\6\0\0\0cuda:0")


CONTAINERS = {
    "bare": lambda: WEIGHTS,
    "in a dict": lambda: {"step": 3, "optimizer": {"state": {0: {}}}, "model": WEIGHTS},
    "deeper": lambda: {"run": {"weights": WEIGHTS}},
    "in a tuple": lambda: (3, WEIGHTS),
    "beside other objects": lambda: {"net": WEIGHTS, **EXTRAS},
    "beside an average": lambda: {"ema": {k: 2 * v for k, v in WEIGHTS.items()}, "model": WEIGHTS},
    "DataParallel": lambda: prefixed("module."),
    "compiled": lambda: prefixed("_orig_mod.module."),
    "Lightning": lambda: {"state_dict": prefixed("net.")},
    "double": lambda: {key: tensor.double() for key, tensor in WEIGHTS.items()},
    "CUDA": on_cuda,
    "before zip": lambda: saved_before_zip({"model": WEIGHTS, **EXTRAS}),
    "whole module": lambda: as_module(WEIGHTS),
    "whole parallel module": lambda: torch.nn.DataParallel(as_module(WEIGHTS)),
    "whole module before zip": lambda: saved_before_zip(as_module(WEIGHTS)),
    "protocol 4": lambda: saved({"net": Options(WEIGHTS), **EXTRAS}, pickle_protocol=4),
    "views of one storage": lambda: {
        k: torch.stack([v, v], -1)[..., 1] for k, v in WEIGHTS.items()
    },
    "safetensors": lambda: save(WEIGHTS),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_numbers(imported, container):
    seen = imported(CONTAINERS[container](), vocabulary("han")).explain_tokens(TEXT)
    expected = families.han(WEIGHTS, TEXT)[0].softmax(0).tolist()
    assert [*seen.probabilities.values()] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_half_precision_is_computed_in_float32(imported, precision):
    halved = {key: tensor.to(precision) for key, tensor in WEIGHTS.items()}
    seen = imported(halved, vocabulary("han")).explain_tokens(TEXT)
    expected = families.han({k: v.float() for k, v in halved.items()}, TEXT)[0].softmax(0)
    assert [*seen.probabilities.values()] == pytest.approx(expected.tolist(), abs=1e-5)


def test_a_choice_between_sets_of_weights_is_reported(run_import):
    assert "entry 'model'" in run_import(CONTAINERS["beside an average"](), vocabulary("han"))
    for container in ("in a dict", "whole parallel module"):
        assert "entry" not in run_import(CONTAINERS[container](), vocabulary("han"))


def test_our_own_file_needs_nothing_more(run_import, tmp_path):
    ours = (FROZEN / "checkpoint-1-han.safetensors").read_bytes()
    run_import(ours)
    assert (tmp_path / "ours.safetensors").read_bytes() == ours
    assert "already a han-viz" in run_import(ours, None, "--labels", "a,b", status=2)


def changed(family="han", **changes):
    weights = state_dict(family) | {key.replace("__", "."): v for key, v in changes.items()}
    return {key: tensor for key, tensor in weights.items() if tensor is not None}


def newer():
    ours = (FROZEN / "checkpoint-1-han.safetensors").read_bytes()
    return ours.replace(b'format_version\\":1', b'format_version\\":9')


def bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("archive/data.pkl", b"\x80\x02}.")
        with archive.open("archive/data/0", "w") as member:
            for _ in range(51):
                member.write(bytes(10**7))
    return buffer.getvalue()


def repeated(rows, columns):
    return changed(word_attention__embedding__weight=torch.zeros(1).expand(rows, columns))


BAD = {
    "empty": (lambda: b"", "an empty file"),
    "truncated": (lambda: saved(WEIGHTS)[:-900], "cut short"),
    "truncated, before zip": (lambda: saved_before_zip(WEIGHTS)[:-90], "cut short"),
    "truncated safetensors": (lambda: save(WEIGHTS)[:-9], "cut short"),
    "image": (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "it is an image"),
    "text": (lambda: b"some notes", "not a checkpoint"),
    "JSON": (lambda: b'{"text": "a"}', "JSON, not a checkpoint"),
    "another archive": (lambda: zipped({"run/model.pt": b"a"}), "unpack it first"),
    "TorchScript": (lambda: zipped({"m/data.pkl": b"", "m/constants.pkl": b""}), "TorchScript"),
    "a tensor": (lambda: torch.zeros(3, 3), "holds no model"),
    "an encoder alone": (lambda: torch.nn.LSTM(2, 2).state_dict(), "do not fit round it.*wrap"),
    "no encoder": (lambda: torch.nn.Linear(2, 2).state_dict(), "no GRU or LSTM.*wrap"),
    "missing embedding": (
        lambda: changed(word_attention__embedding__weight=None),
        r"embedding\.weight is missing",
    ),
    "NaN": (lambda: changed(mlp__3__bias=torch.ones(3) * torch.nan), "not finite"),
    "past float32": (lambda: changed(mlp__3__bias=torch.ones(3).double() * 1e300), "not finite"),
    "the published head": (
        lambda: changed("sase", fc__0__weight=torch.zeros(8, 4 * H * R)),
        "head does not fit",
    ),
    "newer format": (newer, "format 9.*Upgrade"),
    "huge shapes": (lambda: repeated(10**6, 10**5), "limit is 500,000,000"),
    "large shapes in a tiny file": (lambda: repeated(10**6, 200), "500 MB for a file of this"),
    "archive bomb": (bomb, "would unpack to more than 500 MB"),
    "sparse": (lambda: changed(mlp__3__bias=torch.ones(3).to_sparse()), "not plain numbers"),
    "a pickled vocabulary": (lambda: pickle.dumps(WORDS), "holds no model"),
}


CHANGED = {
    r"mlp\.3\.bias is missing": changed(mlp__3__bias=None),
    r"uvipen's HAN, but word_att_net\.word_bias is missing": changed(
        "uvipen", word_att_net__word_bias=None
    ),
    r"norm\.weight is no part": changed(norm__weight=torch.ones(3)),
    r"mlp\.0\.bias is \[2\]": changed(mlp__0__bias=torch.ones(2)),
    "not a matrix": changed(mlp__0__weight=torch.ones(())),
    "not floating-point": changed(mlp__3__bias=torch.ones(3).long()),
}


@pytest.mark.parametrize("message", CHANGED)
def test_a_changed_network_is_told_how_it_differs_and_needs_examples(run_import, message):
    words = vocabulary("uvipen" if "uvipen" in message else "han")
    said = run_import(save(CHANGED[message]), words, status=2)
    assert re.search(f"{message}.*--example", said)


@pytest.mark.parametrize("limit", ["time", "memory"])
def test_a_file_that_is_dear_to_read_is_stopped_at_the_limits(refused, monkeypatch, limit):
    if limit == "time":
        monkeypatch.setattr("han_viz.importing.contents.MAX_READING_SECONDS", 0)
    monkeypatch.setattr("han_viz.importing.contents.MAX_READING_BYTES", 100_000_000)
    long = {"model": WEIGHTS, "vocab": ["a" * 10**5] * 2_000 if limit == "memory" else None}
    assert "more time or memory" in refused(long, vocabulary("han"))


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_gets_one_message_with_its_cause(refused, fault):
    make, message = BAD[fault]
    assert re.search(message, refused(make(), vocabulary("han")))


@pytest.mark.parametrize(
    ("family", "words", "flags", "message"),
    [
        ("han", None, (), "holds no vocabulary.*--vocab"),
        ("han", WORDS, (), "words has 12 words, but the weights of theirs expect 15"),
        ("sase", WORDS, (), "add <pad> and <unk>"),
        ("uvipen", [*WORDS, "more"], (), "has 13 words.*expect 12"),
        ("han", vocabulary("han"), ("--labels", "a,b"), "3 classes, and the labels name 2"),
        ("han", vocabulary("han"), ("--labels", "a,b,a"), "two labels are the same"),
        ("han", vocabulary("han"), ("--max-words", -1), "length of -1 cannot"),
        ("sase", vocabulary("sase"), ("--max-sentences", 3), "does not read by sentences"),
        ("uvipen", WORDS, ("--max-words", 0), "pads every text"),
        ("uvipen", WORDS, ("--max-words", 10**4), "at most 20,000"),
    ],
)
def test_answers_that_do_not_fit_are_refused(refused, family, words, flags, message):
    assert re.search(message, refused(state_dict(family), words, *flags))


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("container", [saved, saved_before_zip])
def test_a_pickle_never_gets_to_call_a_function(refused, imported, tmp_path, container):
    for call in [
        Call(os.mkdir, "called"),
        Call(subprocess.call, ["mkdir", "called"]),
        Call(exec, "import os; os.mkdir('called')"),
    ]:
        assert "Nothing was run" in refused(container({"model": WEIGHTS, "hook": call}))
    unlisted = [Call(np.save, "called", [1]), Call(bytearray, 2**60)]
    assert imported(container({"model": WEIGHTS, "hooks": unlisted}), vocabulary("han")).labels
    assert not [*tmp_path.glob("called*")]


def test_a_module_that_holds_itself_is_read_once(imported):
    module = as_module(WEIGHTS)
    module._modules["again"] = module
    assert imported(module, vocabulary("han")).architecture == "han"


def test_load_points_to_import_and_import_keeps_its_input(cli, tmp_path):
    (tmp_path / "theirs").write_bytes(saved(WEIGHTS))
    with pytest.raises(han_viz.HanVizError, match="han-viz import"):
        han_viz.load("theirs")
    assert "one of the inputs" in cli("import", "theirs", "-o", "theirs", status=2).err
