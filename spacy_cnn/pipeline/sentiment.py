"""The `cnn_sentiment` component."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations import Annotation, opinions_key
from ..models.aspect_loss import Targets
from .aspect import AspectFinder
from .gold import align_all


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
        **settings: Any,
    ) -> None:
        """Create the component. The other settings are `AspectFinder`'s."""
        if (
            isinstance(sources, str)
            or not sources
            or not all(isinstance(key, str) and key for key in sources)
        ):
            raise ValueError(
                "Set `sources` to a list of span groups, such as ['ents', 'ruler'], not "
                f"{sources!r}."
            )
        super().__init__(vocab, model, name, **settings)
        self.sources = list(sources)

    def predict(self, docs: Iterable[Doc]) -> list[Annotation]:
        """Judge each doc's given spans, without changing the docs."""
        docs = list(docs)
        return self.judge(docs, [self._given_terms(doc) for doc in docs], self.threshold)

    def get_targets(self, examples: Sequence[Example]) -> Targets:
        """Return the targets less the terms', since gold spans need not be all that there are."""
        targets = super().get_targets(examples)
        targets.truths.terms[:] = 0
        return targets

    def _as_gold(self, example: Example) -> Example:
        """Read the gold from "aspects", as corpora have it, unless it is under our own key."""
        if self.spans_key not in example.reference.spans and "aspects" in example.reference.spans:
            gold = example.reference.copy()
            gold.spans[self.spans_key] = gold.spans["aspects"]
            if "opinions" in gold.spans:
                gold.spans[opinions_key(self.spans_key)] = gold.spans["opinions"]
            example = Example(example.predicted, gold)
        return super()._as_gold(example)

    def _outcomes(self, examples: list[Example]) -> tuple[numpy.ndarray, numpy.ndarray]:
        confidences, hits = numpy.array(self._judge_gold_terms(examples)).reshape(-1, 2).T
        return confidences, hits

    def _given_terms(self, doc: Doc) -> list[tuple[int, int]]:
        given = (
            span
            for key in self.sources
            for span in (doc.ents if key == "ents" else doc.spans.get(key, ()))
        )
        return align_all(doc, given)
