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
from ..base import FORMAT, CnnPipe, is_stand_in, sample_docs, slices
from .sampling import Sampler
from .wording import FitRater, count_wordings

# In scoring, a query that lists no wrong candidate is ranked against other queries' candidates.
_BORROWED_WITH_VECTORS = 1000
_BORROWED_WITHOUT_VECTORS = 20  # Fewer, since the model must then read every pair.
# The cutoff may reject this share of right answers, and accept this share of wrong ones.
_MISS_RATE = 0.1
_FALSE_ANSWER_RATE = 0.02
_MOST_RELATIONS = 10_000  # More candidates than this are texts, and not names of relations.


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
        batch_size = max(20_000 // (len(queries[0]) + 1), 1)  # Each pair may copy the query.
        for docs in slices(self._as_docs(candidates), batch_size):
            pairs = numpy.arange(len(docs))[:, None] * numpy.array([0, 1])  # (0, 0), (0, 1), …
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
        queries = []
        self.sampler.reset()

        def collect(example: Example, _: int) -> bool:
            judged = get_candidates(example.reference)
            self.sampler.remember(judged)
            queries.append(example.predicted)
            return any(candidate.label for candidate in judged)

        self._survey(get_examples(), "relevant candidates", collect, self.sampler.seen)
        candidates = list(map(self._as_doc, self.sampler.seen))
        self.model.initialize(X=Pairs(queries, candidates, numpy.zeros((0, 2), "int64")))
        self.cfg = {"labels": [], "cutoff": None, "format": FORMAT}

    def _score(self, examples: list[Example], scorer: Callable, **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores for the examples' rankings."""
        return scorer(self._rank(examples))

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Set `cfg["cutoff"]`, the least score of an answer, from held-out examples.

        It lies midway between the median scores of the queries' best right and best wrong
        candidates, or lower if over a tenth of those right ones would miss it. But it is always
        high enough that at most 2% of all wrong candidates reach it.

        For `ask`, a model with vectors also keeps the wordings of the queries that it learnt from.
        """
        examples = list(examples)
        best_right, best_wrong, all_wrong = [], [], []
        for scores, labels in self._rank(examples):
            if not labels.all():
                best_right.append(scores[labels > 0].max())
                best_wrong.append(scores[labels == 0].max())
                all_wrong.append(scores[labels == 0])
        if all_wrong:
            midpoint = numpy.median([best_right, best_wrong], 1).mean()
            ceiling = numpy.quantile(best_right, _MISS_RATE)
            floor = numpy.quantile(numpy.concatenate(all_wrong), 1 - _FALSE_ANSWER_RATE)
            self.cfg["cutoff"] = float(max(min(midpoint, ceiling), floor))
        if self.has_vectors:
            self._calibrate_wordings(examples)

    def _calibrate_wordings(self, examples: list[Example]) -> None:
        """Keep each relation's wording, and the least fit of a question that asks for it."""
        taught = self.sampler.taught
        wordings = self.cfg.get("wordings", {}) | count_wordings(
            (self._as_doc(query), relation) for query, relation in taught
        )
        asked = [
            (example.predicted, judged.text)
            for example in examples
            for judged in get_candidates(example.reference)
            if judged.label and judged.text in wordings
        ]
        if not asked or len(wordings) > _MOST_RELATIONS:
            return
        relations, queries = self.vectors(wordings), self.vectors([q for q, _ in asked], "query")
        is_held_out = any((query.text, name) not in taught for query, name in asked)
        cosines = (relations @ query for query in queries)
        least = FitRater(wordings).find_least(asked, cosines, is_held_out=is_held_out)
        self.cfg |= {"wordings": wordings, "least_fit": least}

    def _as_doc(self, text: str | Doc) -> Doc:
        if not isinstance(text, str | Doc):
            raise TypeError(f"A query or candidate is a string or a Doc, not {text!r}.")
        return self.nlp.make_doc(text) if isinstance(text, str) else text

    def _as_docs(self, texts: Iterable[str | Doc]) -> Iterator[Doc]:
        if isinstance(texts, str | Doc):
            raise TypeError("Pass the texts as a list of strings or Docs.")
        return map(self._as_doc, texts)

    def _rank(self, examples: Iterable[Example]) -> Iterator[tuple[numpy.ndarray, numpy.ndarray]]:
        """Yield the scores and labels of the candidates of each query that has a relevant one."""
        queries, listed = [], []
        for example in examples:
            labels = {judged.text: judged.label for judged in get_candidates(example.reference)}
            if any(labels.values()):
                queries.append(example.predicted)
                listed.append(labels)
        texts = list(dict.fromkeys(text for labels in listed for text in labels))
        if queries and len(texts) < 2:
            raise ValueError("There is only one candidate, so no ranking can be scored.")

        # Borrow wrong candidates only if most queries list none. Otherwise those are simply easy.
        borrowed = {}
        if 2 * sum(all(labels.values()) for labels in listed) > len(listed):
            count = _BORROWED_WITH_VECTORS if self.has_vectors else _BORROWED_WITHOUT_VECTORS
            borrowed = dict.fromkeys(random.Random(0).sample(texts, min(count, len(texts))), 0.0)

        if self.has_vectors:
            row_of = {text: i for i, text in enumerate(texts)}
            text_vectors = self.vectors(texts)
            query_vectors = self.vectors(queries, "query") * self.model.attrs["gamma"]
        for i, labels in enumerate(listed):
            if all(labels.values()):
                labels = borrowed | labels
            if self.has_vectors:
                scores = text_vectors[[row_of[text] for text in labels]] @ query_vectors[i]
            else:
                scores = numpy.array(self.relevance(queries[i], labels))
            yield scores, numpy.array(list(labels.values()))

    def _learn(self, examples: list[Example]) -> float:
        batch = self.sampler.sample(examples)
        if not batch.queries:
            return 0.0
        pairs = numpy.array([(i, j) for i, drawn in enumerate(batch.labels) for j in drawn])
        labels = numpy.array([label for drawn in batch.labels for label in drawn.values()])
        scores, backprop = self.model.begin_update(Pairs(batch.queries, batch.candidates, pairs))
        loss, d_scores = ranking_loss(
            self.model.ops.to_numpy(scores), labels, pairs[:, 0], self.loss
        )
        backprop(as_floats(d_scores, self.model))
        return loss
