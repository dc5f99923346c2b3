"""The `cnn_ranker` component."""

import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ...annotations.relevance import get_candidates
from ...layers.bridge import as_floats
from ...layers.parameters import check_choice, check_integers
from ...models.ranking.architectures import Pairs
from ...models.ranking.loss import ranking_loss
from ..base import FORMAT, CnnPipe, is_stand_in, name_doc, sample_docs, slices
from .sampling import Sampler

# Other queries' candidates among which to score a query that lists no wrong one: for models that
# have vectors, and for those that must read each pair.
_RIVALS, _READ_RIVALS = 1000, 20
_MISSED, _FALSE_ANSWERS = 0.1, 0.02


class Ranker(CnnPipe):
    """Scores how well candidates answer a query. It writes nothing on a Doc: call `relevance`."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str = "cnn_ranker",
        *,
        loss: str = "softmax",
        negatives: int = 0,
        cloze: int = 0,
        curriculum: int = 0,
        scorer: Callable | None = None,
    ) -> None:
        """Create the component. The settings shape its training only: see `Sampler`."""
        check_choice("cnn_ranker", ("softmax", "hinge"), loss=loss)
        check_integers("cnn_ranker", 0, negatives=negatives, cloze=cloze, curriculum=curriculum)
        super().__init__(nlp.vocab, model, name, scorer=scorer)
        self.nlp, self.loss = nlp, loss
        self.sampler = Sampler(self._as_doc, negatives, cloze, curriculum)

    def relevance(self, query: str | Doc, candidates: Iterable[str | Doc]) -> list[float]:
        """Return a score for each candidate, whatever the others are. Higher is better."""
        self.require_weights()
        queries, scores = [self._as_doc(query)], list[float]()
        for docs in slices(self._as_docs(candidates), max(20_000 // (len(queries[0]) + 1), 1)):
            pairs = numpy.arange(len(docs))[:, None] * numpy.array([0, 1])
            scores += self.model.predict(Pairs(queries, docs, pairs)).tolist()
        return scores

    @property
    def has_vectors(self) -> bool:
        """Whether the model encodes each text alone, as `CLSM` does."""
        return bool(self.model.has_ref("candidate"))

    def vectors(self, texts: Iterable[str | Doc], side: str = "candidate") -> numpy.ndarray:
        """Return a unit vector for each "candidate" or "query". Relevance goes by their cosine."""
        self.require_weights()
        if not self.has_vectors:
            raise ValueError(
                f"'{self.name}' reads a query and a candidate together, so it has no vector for "
                "one alone. Train with search.cfg or relation_qa.cfg."
            )
        tower = self.model.get_ref(side)
        found = [tower.ops.to_numpy(tower.predict(docs)) for docs in slices(self._as_docs(texts))]
        return numpy.concatenate([numpy.zeros((0, tower.layers[-1].get_dim("nO")), "f"), *found])

    def predict(self, docs: Iterable[Doc]) -> None:
        """Do nothing: a doc alone has no relevance."""

    def set_annotations(self, docs: Iterable[Doc], scores: None) -> None:
        """Leave the docs as they are."""

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Start from random weights."""
        if is_stand_in(sample_docs(get_examples)) and self.has_weights:
            return
        queries, unused = [], []
        self.sampler.reset()
        for number, example in enumerate(get_examples()):
            judged = get_candidates(example.reference)
            self.sampler.remember(judged)
            queries.append(example.predicted)
            if not any(own.label for own in judged):
                unused.append(name_doc(example.reference, number))
        self._report_unannotated("relevant candidates", self.sampler.seen, unused, len(queries))
        candidates = list(map(self._as_doc, self.sampler.seen))
        self.model.initialize(X=Pairs(queries, candidates, numpy.zeros((0, 2), "int64")))
        self.cfg = {"labels": [], "cutoff": None, "format": FORMAT}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores for the examples' rankings."""
        return scorer(self._rank(examples))

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Set `cfg["cutoff"]`, the least score of an answer, from held-out examples.

        It lies midway between the usual right candidate and the usual best wrong one, or lower if
        over a tenth of the right ones would miss it. But at most 2% of the wrong ones reach it.
        """
        sides = [
            (own[labels > 0], own[labels == 0])
            for own, labels in self._rank(examples)
            if not labels.all()
        ]
        if sides:
            bests = [(right.max(), wrong.max()) for right, wrong in sides]
            middle, low = numpy.median(bests, 0).mean(), numpy.quantile(bests, _MISSED, 0)[0]
            floor = numpy.quantile(
                numpy.concatenate([wrong for _, wrong in sides]), 1 - _FALSE_ANSWERS
            )
            self.cfg["cutoff"] = float(max(min(middle, low), floor))

    def _as_doc(self, text: str | Doc) -> Doc:
        if not isinstance(text, str | Doc):
            raise TypeError(f"A query or candidate is a string or a Doc, not {text!r}.")
        return self.nlp.make_doc(text) if isinstance(text, str) else text

    def _as_docs(self, texts: Iterable[str | Doc]) -> Iterator[Doc]:
        if isinstance(texts, str | Doc):
            raise TypeError("Pass the texts as a list of strings or Docs.")
        return map(self._as_doc, texts)

    def _rank(self, examples: Iterable[Example]) -> Iterator[tuple[numpy.ndarray, numpy.ndarray]]:
        """Yield the scores and labels of each query's candidates, with rivals if none is wrong."""
        lessons = [
            (example.predicted, {own.text: own.label for own in get_candidates(example.reference)})
            for example in examples
        ]
        lessons = [lesson for lesson in lessons if any(lesson[1].values())]
        texts = list(dict.fromkeys(text for _, labels in lessons for text in labels))
        if lessons and len(texts) < 2:
            raise ValueError("There is only one candidate, so no ranking can be scored.")
        # If most queries list wrong candidates, the rest are simply easy.
        is_open = 2 * sum(all(labels.values()) for _, labels in lessons) > len(lessons)
        count = min(_RIVALS if self.has_vectors else _READ_RIVALS, len(texts)) * is_open
        rivals = dict.fromkeys(random.Random(0).sample(texts, count), 0.0)
        if self.has_vectors:
            numbers, vectors = {text: i for i, text in enumerate(texts)}, self.vectors(texts)
            queries = (
                self.vectors((query for query, _ in lessons), "query") * self.model.attrs["gamma"]
            )
        for i, (query, labels) in enumerate(lessons):
            labels = rivals | labels if all(labels.values()) else labels
            if self.has_vectors:
                scores = vectors[[numbers[text] for text in labels]] @ queries[i]
            else:
                scores = numpy.array(self.relevance(query, labels))
            yield scores, numpy.array(list(labels.values()))

    def _learn(self, examples: list[Example]) -> float:
        queries, candidates, lessons = self.sampler.plan(examples)
        if not queries:
            return 0.0
        pairs = numpy.array([(i, number) for i, own in enumerate(lessons) for number in own])
        labels = numpy.array([label for own in lessons for label in own.values()])
        scores, backprop = self.model.begin_update(Pairs(queries, candidates, pairs))
        loss, d_scores = ranking_loss(
            self.model.ops.to_numpy(scores), labels, pairs[:, 0], self.loss
        )
        backprop(as_floats(d_scores, self.model))
        return loss
