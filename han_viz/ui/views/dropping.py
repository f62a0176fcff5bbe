"""Files that are dropped together on Your models, each told by its content."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

import torch
from streamlit.runtime.uploaded_file_manager import UploadedFile

from han_viz.checkpoints.metadata import Metadata, is_our_checkpoint, is_safetensors
from han_viz.checkpoints.weights import StoredNetwork, read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import decode_file
from han_viz.i18n import _
from han_viz.importing.contents import no_model, other_kind, read_contents
from han_viz.importing.examples import MAX_EXAMPLE_BYTES, looks_like_examples, read_examples
from han_viz.importing.fitting import Fitted, fit_words
from han_viz.importing.recognition import Recognised, recognise_contents
from han_viz.importing.word_lists import WordList, read_word_list, stored_words
from han_viz.model import StoredModel
from han_viz.models.batches import choose_device
from han_viz.results.saved import is_json, read_explanation
from han_viz.results.series import natural_key
from han_viz.ui.models import all_names
from han_viz.ui.names import free_name
from han_viz.ui.session import session
from han_viz.ui.uploads import check_room, device_name, keep


@dataclass
class Pending:
    """Checkpoints of one layout that wait for the visitor's answers."""

    files: list[Recognised]  # in natural order
    key: str = field(default_factory=lambda: uuid4().hex)  # of its widgets
    words: Fitted | None = None
    source: str = ""  # the vocabulary's file
    notices: Sequence[str] = ()  # on the vocabulary
    examples: str = ""  # from a file

    @property
    def last(self) -> Recognised:
        return self.files[-1]

    def take(self, listed: WordList) -> None:
        self.words, self.source = fit_words(listed, self.last), listed.source
        self.notices = [*listed.notices, *filter(None, [self.words.doubt])]


@dataclass
class Adding:
    """The part of a visitor's session that Your models keeps."""

    pending: Pending | None = None
    problems: list[str] = field(default_factory=list)  # with the files of the last drop
    added_together: list[str] = field(default_factory=list)  # the models of one run

    def cancel(self) -> None:
        self.pending = None

    def file_names(self) -> list[str]:
        return [each.file_name for each in self.pending.files] if self.pending else []


def keep_model(file_name: str, metadata: Metadata, network: StoredNetwork) -> str:
    """Add a model to the visitor's own, and return the name that it got."""
    name = free_name(file_name, all_names())
    return keep(name, StoredModel(name, metadata, network.to(choose_device(device_name()))))


def take_files(files: Sequence[UploadedFile]) -> None:
    """Take each file as what it is. One that is refused costs no other."""
    adding = session().part(Adding)
    drop = _Drop(adding)

    def attempt(step: Callable[[UploadedFile], None], file: UploadedFile) -> None:
        try:
            step(file)
        except HanVizError as error:
            adding.problems.append(str(error))

    for file in sorted(files, key=lambda file: natural_key(file.name)):
        attempt(drop.take_checkpoint, file)
    for file in drop.others:
        attempt(drop.take_other, file)
    if len(drop.models) > 1:
        adding.added_together = drop.models


@dataclass
class _Drop:
    """The files of one drop, as they are being sorted."""

    adding: Adding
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
        """Add a checkpoint to those that wait, if it is of their run."""
        pending = self.adding.pending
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
        files = _with(pending.files, found)
        check_room(found.file_name, sum(t.nbytes for f in files for t in f.theirs.values()))
        pending.files = sorted(files, key=lambda each: natural_key(free_name(each.file_name, ())))
        self.pending = self.adding.pending = pending
        if found.words and not pending.words:
            pending.take(found.words)

    def take_other(self, file: UploadedFile) -> None:
        pending = self.adding.pending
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
        if pending and file.size <= MAX_EXAMPLE_BYTES:
            text = decode_file(file.getvalue(), file.name).text
            if looks_like_examples(text):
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
            keep(free_name(file.name, all_names()), explanation)


def _with(waiting: list[Recognised], found: Recognised) -> list[Recognised]:
    """The waiting files and one more. run/1/model.pt and run/2/model.pt both stay."""
    names = {each.file_name for each in waiting}
    for each in waiting:
        is_same = (torch.equal(tensor, found.theirs[key]) for key, tensor in each.theirs.items())
        if each.file_name == found.file_name and all(is_same):
            return waiting  # it was dropped twice
    if found.file_name in names:
        stem = free_name(found.file_name, ())
        found = replace(found, file_name=free_name(found.file_name, {stem, *names}))
    return [*waiting, found]


def _run_of(found: Recognised) -> tuple[object, ...]:
    """What the checkpoints of one run have in common."""
    shapes = {key: tensor.shape for key, tensor in found.theirs.items()}
    return shapes, found.family.title, found.lengths, found.words and found.words.words
