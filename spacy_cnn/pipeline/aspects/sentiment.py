"""The `cnn_sentiment` component."""

import warnings
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ...annotations import Annotation, AspectMark, opinions_key
from ...annotations.aspects import Entity, get_record
from ...annotations.records import record_key
from ...annotations.span_groups import is_in_place, relocate
from ...models.aspects.loss import Targets
from ...text.token_batches import TokenBatch
from .finder import AspectFinder

_AMOUNTS = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})
_USUAL_SOURCES = ("aspects", "ents", "ruler")  # Of these, a pipeline need have only one.


class SpanSentiment(AspectFinder):
    """Gives the polarity of spans that another component, or the user, found.

    Writes what `AspectFinder` writes, for one copy of each distinct span in `sources`: names of
    span groups, with "ents" standing for `doc.ents`.
    """

    _finds_terms = False

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "cnn_sentiment",
        *,
        sources: Sequence[str] = ("ents",),
        entity_labels: Sequence[str] | None = None,
        **settings: Any,
    ) -> None:
        """Judge the spans with one of `entity_labels`, by default all but dates and amounts.

        The other settings are `AspectFinder`'s.
        """
        if not _is_list_of_names(sources):
            raise ValueError(
                "Set `sources` to a list of span groups, such as ['ents', 'ruler'], not "
                f"{sources!r}."
            )
        if entity_labels is not None and not _is_list_of_names(entity_labels):
            raise ValueError(
                f"Set `entity_labels` to a list such as ['ORG', 'PRODUCT'], not {entity_labels!r}."
            )
        super().__init__(vocab, model, name, **settings)
        self.sources = list(sources)
        self.entity_labels = (
            None if entity_labels is None else {name.lower() for name in entity_labels}
        )

    def predict(self, docs: Iterable[Doc]) -> list[Annotation]:
        """Judge each doc's given spans, without changing the docs."""
        docs = list(docs)
        return self.apply_threshold(self.classify(docs, map(self._given_terms, docs)))

    def get_targets(self, batch: TokenBatch, references: Sequence[Doc]) -> Targets:
        """Return the targets less the terms', since gold spans need not be all that there are."""
        targets = super().get_targets(batch, references)
        targets.truths.terms[:] = 0
        return targets

    def _as_gold(self, example: Example) -> Example:
        """Read the gold from "aspects", as corpora have it, unless it is under our own key."""
        if self.spans_key not in example.reference.spans and "aspects" in example.reference.spans:
            gold = example.reference.copy()
            gold.spans[self.spans_key] = gold.spans["aspects"]
            if "opinions" in gold.spans:
                gold.spans[opinions_key(self.spans_key)] = gold.spans["opinions"]
            for span in gold.spans["aspects"]:
                if record := get_record(span, "aspects"):
                    gold.user_data[record_key(self.spans_key, span.start_char, span.end_char)] = (
                        record
                    )
            example = Example(example.predicted, gold)
        return super()._as_gold(example)

    def _aspect_outcomes(self, examples: list[Example]) -> tuple[numpy.ndarray, numpy.ndarray]:
        return self._classify_gold_terms(examples)

    def _given_terms(self, doc: Doc) -> list[AspectMark]:
        terms: dict[tuple[int, int], AspectMark] = {}
        for source in self.sources:
            is_optional = source in _USUAL_SOURCES and "ents" in self.sources
            if source not in doc.spans and not is_optional:
                self._report_missing(doc, source)
            is_judged = opinions_key(source) in doc.spans  # Its labels are then polarities.
            for span in doc.ents if source == "ents" else doc.spans.get(source, ()):
                if span.end_char > span.start_char and self._wants(span.label_):
                    span = span if is_in_place(span) else relocate(span)
                    entity = None if is_judged else Entity(span.label_, span.id_, span.kb_id_)
                    offsets = span.start_char, span.end_char
                    terms.setdefault(offsets, AspectMark(*offsets, "", entity=entity))
        return [terms[offsets] for offsets in sorted(terms)]

    def _wants(self, label: str) -> bool:
        return (
            label not in _AMOUNTS
            if self.entity_labels is None
            else label.lower() in self.entity_labels
        )

    def _report_missing(self, doc: Doc, source: str) -> None:
        """Refuse or warn of a source that a doc lacks, if its name may be wrong."""
        available = {*doc.spans, *(["ents"] if doc.has_annotation("ENT_IOB") else [])}
        if not available.isdisjoint(self.sources) and not get_close_matches(source, available):
            return  # The doc has another of the sources.
        unread = available - {*self.sources, self.spans_key, opinions_key(self.spans_key)}
        message = f"'{self.name}' has {source!r} in its `sources`, but a doc has no such span group"
        if self._was_updated:  # In training, the gold spans are judged instead.
            return
        if unread:
            raise ValueError(
                f"{message}, only {sorted(available)}. Mend the name, or give every doc the group, "
                "even if empty."
            )
        warnings.warn(f"{message}. Set it before this component runs.", stacklevel=2)


def _is_list_of_names(names: Sequence[str]) -> bool:
    return (
        not isinstance(names, str)
        and len(names) > 0
        and all(isinstance(name, str) and name for name in names)
    )
