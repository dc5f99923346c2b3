"""Registered readers, to train straight from an annotated format."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..text.tokenizer import make_doc
from .formats import read_labelled
from .judgements import to_doc


@registry.readers("spacy_cnn.AspectCorpus.v1")
def make_aspect_corpus(
    path: str | None, format: str, spans_key: str = "aspects"
) -> Callable[[Language], Iterator[Example]]:
    """Read examples from a file in one of the formats of `spacy_cnn.corpora.READERS`."""
    if path is None:
        raise ValueError(
            "spacy_cnn.AspectCorpus.v1 needs a `path`: pass --paths.train and --paths.dev."
        )

    def read(nlp: Language) -> Iterator[Example]:
        records = read_labelled(Path(path), format)
        if problems := [problem for record in records for problem in record.problems]:
            warnings.warn(
                f"{path}: left out {len(problems):,} annotations. The first: {problems[0]}.",
                stacklevel=2,
            )
        for labelled in records:
            yield Example(make_doc(nlp, labelled.text), to_doc(nlp, labelled, spans_key))

    return read
