"""Files that are dropped together on Your models, each told by its content."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from han_viz.checkpoints.metadata import Metadata, is_our_checkpoint, is_safetensors
from han_viz.checkpoints.weights import read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import decode
from han_viz.i18n import _
from han_viz.importing.contents import no_model, other_kind, read_contents
from han_viz.importing.conversion import Answers, suggest
from han_viz.importing.examples import (
    MAX_EXAMPLE_BYTES,
    Text,
    looks_like_examples,
    read_examples,
    texts_to_run,
)
from han_viz.importing.fitting import Fitted, fit_words
from han_viz.importing.recognition import Recognised, recognise_contents
from han_viz.importing.word_lists import WordList, read_word_list, stored_words
from han_viz.model import StoredModel
from han_viz.models.batches import Network, choose_device
from han_viz.results.saved import is_json, read_explanation
from han_viz.ui.models import all_names
from han_viz.ui.uploads import check_room, device_name, free_name, keep, renamed


@dataclass
class Pending:
    """Checkpoints of one layout that wait for the visitor's answers."""

    files: list[Recognised]  # in natural order
    key: str = field(default_factory=lambda: uuid4().hex)  # of its widgets
    words: Fitted | None = None
    source: str = ""
    suggested: Answers | None = None
    texts: list[Text] = field(default_factory=list)  # for the visitor's own code to answer
    examples: str = ""  # from a file

    @property
    def last(self) -> Recognised:
        return self.files[-1]

    def take(self, listed: WordList) -> None:
        self.words, self.source = fit_words(listed, self.last), listed.source
        self.suggested = suggest(self.last, self.words)
        self.texts = texts_to_run(self.words, self.last.architecture == "han")


def natural_key(name: str) -> list[tuple[str, int]]:
    """Epoch 2 comes before epoch 10."""
    parts = re.findall(r"(\D*)(\d{0,18})", name.casefold())
    return [(text, int(number or -1)) for text, number in parts]


def keep_model(file_name: str, metadata: Metadata, network: Network) -> str:
    name = free_name(file_name, all_names())
    keep(name, StoredModel(name, metadata, network.to(choose_device(device_name()))))
    return name


def take_files(files: Sequence[UploadedFile]) -> list[str]:
    """Returns what was wrong with any of them. One that is refused costs no other."""
    drop, problems = _Drop(), []

    def attempt(step: Callable[[UploadedFile], None], file: UploadedFile) -> None:
        try:
            step(file)
        except HanVizError as error:
            problems.append(str(error))

    for file in sorted(files, key=lambda file: natural_key(file.name)):
        attempt(drop.take_checkpoint, file)
    for file in drop.others:
        attempt(drop.take_other, file)
    if len(drop.models) > 1:
        st.session_state["added-together"] = drop.models
    return problems


@dataclass
class _Drop:
    models: list[str] = field(default_factory=list)
    others: list[UploadedFile] = field(default_factory=list)  # which may belong to a checkpoint
    pending: Pending | None = None

    def take_checkpoint(self, file: UploadedFile) -> None:
        start = file.getvalue()[:32]
        is_weights = is_safetensors(start) or start.startswith((b"\x80", b"PK\3"))
        if not is_weights and start and not other_kind(start):
            self.others.append(file)
        elif is_our_checkpoint(file, file.name):
            self.models.append(keep_model(file.name, *read_checkpoint(file, file.name)))
        elif (contents := read_contents(file, file.name)).state_dicts:
            self._wait(recognise_contents(contents, file.name))
        elif stored_words(contents.values, file.name):
            self.others.append(file)
        else:
            raise no_model(file.name)

    def _wait(self, found: Recognised) -> None:
        """It joins those that wait, if it is of their run."""
        pending: Pending | None = self.pending or st.session_state.get("pending")
        if not (pending and _run_of(pending.last) == _run_of(found)):
            if self.pending:
                raise HanVizError(
                    _(
                        "{name} has another layout or vocabulary than {other}, so it was left "
                        "out. Drop it by itself afterwards.",
                        name=found.file_name,
                        other=self.pending.last.file_name,
                    )
                )
            pending = Pending([])
        files = [*(each for each in pending.files if each.file_name != found.file_name), found]
        check_room(found.file_name, sum(t.nbytes for f in files for t in f.theirs.values()))
        pending.files = sorted(files, key=lambda each: natural_key(each.file_name))
        self.pending = st.session_state.pending = pending
        if found.words and not pending.words:
            pending.take(found.words)

    def take_other(self, file: UploadedFile) -> None:
        pending: Pending | None = st.session_state.get("pending")
        if is_json(file):
            self._take_json(file, pending)
        elif pending:
            pending.take(read_word_list(file, file.name))
        else:
            raise HanVizError(
                _(
                    "{name} is not a checkpoint. If it is a vocabulary, drop it together with its "
                    "checkpoint. If it holds texts to classify, drop it on Dataset.",
                    name=file.name,
                )
            )

    def _take_json(self, file: UploadedFile, pending: Pending | None) -> None:
        is_small = file.size <= MAX_EXAMPLE_BYTES
        if pending and is_small and looks_like_examples(text := decode(file.getvalue(), file.name)):
            read_examples(text, file.name)
            pending.examples = text
            return
        try:
            explanation = read_explanation(file, file.name)
        except HanVizError as error:
            if not pending:
                raise
            try:
                listed = read_word_list(file, file.name)
            except HanVizError:
                raise error from None
            pending.take(listed)
        else:
            name = free_name(file.name, all_names())
            keep(name, renamed(explanation, name))


def _run_of(found: Recognised) -> tuple[object, ...]:
    """What the checkpoints of one run have in common."""
    shapes = {key: tensor.shape for key, tensor in found.theirs.items()}
    return shapes, found.family.title, found.lengths, found.words and found.words.words
