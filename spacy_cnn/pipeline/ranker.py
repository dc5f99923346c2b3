"""The `cnn_ranker` component."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from thinc.api import Model

from ..annotations.relevance import Judged, get_candidates
from ..layers.parameters import check_choice, check_integers
from ..models.matching import Pairs
from ..models.ranking_loss import ranking_loss
from .base import FORMAT, CnnPipe, is_stand_in, name_doc, sample_docs, slices

_RIGHT_AT_ONCE = 3
_WRONG_AT_ONCE = 20
_REMEMBERED = 100_000  # Training candidates to draw wrong ones from.
_RIVALS = 1000  # Other queries' candidates, among which to score a query that lists no wrong one.
_MISSED = 0.1

Lesson = tuple[Doc, dict[Any, float]]
"""A query, and the label of each candidate text or Doc."""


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
        """Create the component. The settings shape its training only.

        Each query meets so many `negatives` from other queries' candidates, or at least four if it
        lists no wrong one. Each step adds `cloze` made-up queries, cut out of candidates. A wrong
        candidate of stage s is used after `s * curriculum` steps.
        """
        check_choice("cnn_ranker", ("softmax", "hinge"), loss=loss)
        check_integers("cnn_ranker", 0, negatives=negatives, cloze=cloze, curriculum=curriculum)
        super().__init__(nlp.vocab, model, name, scorer=scorer)
        self.nlp = nlp
        self.loss, self.negatives, self.cloze, self.curriculum = loss, negatives, cloze, curriculum
        self._seen: dict[str, None] = {}
        self._steps = 0

    def relevance(self, query: str | Doc, candidates: Iterable[str | Doc]) -> list[float]:
        """Return a score for each candidate, whatever the others are. Higher is better."""
        if isinstance(candidates, str | Doc):
            raise TypeError("Pass the candidates as a list of strings or Docs.")
        self.require_weights()
        queries, scores = [self._as_doc(query)], list[float]()
        for docs in slices(map(self._as_doc, candidates), max(20_000 // (len(queries[0]) + 1), 1)):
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
        found = [
            tower.ops.to_numpy(tower.predict(docs)) for docs in slices(map(self._as_doc, texts))
        ]
        return numpy.concatenate([numpy.zeros((0, tower.layers[-1].get_dim("nO")), "f"), *found])

    def predict(self, docs: Iterable[Doc]) -> None:
        """Do nothing: a doc alone has no relevance."""

    def set_annotations(self, docs: Iterable[Doc], scores: None) -> None:
        """Leave the docs as they are."""

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Start from random weights."""
        validate_get_examples(get_examples, "Ranker.initialize")
        if is_stand_in(sample_docs(get_examples)) and self.has_weights:
            return
        queries, unused, self._seen, self._steps = [], [], {}, 0
        for number, example in enumerate(get_examples()):
            judged = get_candidates(example.reference)
            self._remember(judged)
            queries.append(example.predicted)
            if not any(own.label for own in judged):
                unused.append(name_doc(example.reference, number))
        self._report_unannotated("relevant candidates", self._seen, unused, len(queries))
        candidates = list(map(self._as_doc, self._seen))
        self.model.initialize(X=Pairs(queries, candidates, numpy.zeros((0, 2), "int64")))
        self.cfg = {"labels": [], "cutoff": None, "format": FORMAT}

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores for the examples' rankings."""
        return {} if self.scorer is None else self.scorer(self._rank(examples))

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Set `cfg["cutoff"]`, the least score of an answer, from held-out examples.

        It lies midway between the usual right candidate and the usual best wrong one, or lower if
        over a tenth of the right ones would miss it.
        """
        bests = [
            (scores[labels > 0].max(), scores[labels == 0].max())
            for scores, labels in self._rank(examples)
            if not labels.all()
        ]
        if bests:
            middle, low = numpy.median(bests, 0).mean(), numpy.quantile(bests, _MISSED, 0)[0]
            self.cfg["cutoff"] = float(min(middle, low))

    def _as_doc(self, text: str | Doc) -> Doc:
        if not isinstance(text, str | Doc):
            raise TypeError(f"A query or candidate is a string or a Doc, not {text!r}.")
        return self.nlp.make_doc(text) if isinstance(text, str) else text

    def _rank(self, examples: Iterable[Example]) -> Iterator[tuple[numpy.ndarray, numpy.ndarray]]:
        """Yield the scores and labels of each query's candidates, with rivals if none is wrong."""
        lessons = [
            (example.predicted, {own.text: own.label for own in get_candidates(example.reference)})
            for example in examples
        ]
        lessons = [lesson for lesson in lessons if any(lesson[1].values())]
        texts = list(dict.fromkeys(text for _, labels in lessons for text in labels))
        # If most queries list wrong candidates, the rest are simply easy.
        is_open = 2 * sum(all(labels.values()) for _, labels in lessons) > len(lessons)
        count = min(_RIVALS if self.has_vectors else _WRONG_AT_ONCE, len(texts)) * is_open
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

    def _remember(self, judged: Sequence[Judged]) -> None:
        if len(self._seen) < _REMEMBERED:
            self._seen.update(dict.fromkeys(own.text for own in judged))

    def _learn(self, examples: list[Example]) -> float:
        self._steps += 1
        judged = [get_candidates(example.reference) for example in examples]
        for own in judged:
            self._remember(own)
        seen = list(self._seen)
        lessons = [
            (eg.predicted, self._choose(own)) for eg, own in zip(examples, judged, strict=True)
        ]
        known: list[set] = [{own.text for own in listed} for listed in judged]
        for text in random.sample(seen, min(self.cloze, len(seen))):
            if lesson := self._cut_query(text):
                lessons.append(lesson)
                known.append({text, *lesson[1]})
        # A text that is encoded anyway is nearly free as a wrong answer, so those come first.
        drawn = [text for _, labels in lessons for text in labels]
        drawn = random.sample(drawn, len(drawn)) + random.sample(
            seen, min(len(seen), max(self.negatives, 4))
        )
        others = list(dict.fromkeys(drawn))
        for (_, labels), listed in zip(lessons, known, strict=True):
            count = max(self.negatives, 4 * all(labels.values()))
            labels |= dict.fromkeys(
                islice((text for text in others if text not in listed), count), 0.0
            )
        lessons = [lesson for lesson in lessons if any(lesson[1].values())]
        if not lessons:
            return 0.0
        numbers = {
            text: i for i, text in enumerate(dict.fromkeys(t for _, own in lessons for t in own))
        }
        pairs = numpy.array(
            [(i, numbers[text]) for i, (_, own) in enumerate(lessons) for text in own]
        )
        batch = Pairs([query for query, _ in lessons], list(map(self._as_doc, numbers)), pairs)
        scores, backprop = self.model.begin_update(batch)
        is_right = numpy.array([label > 0 for _, own in lessons for label in own.values()])
        loss, d_scores = ranking_loss(
            self.model.ops.to_numpy(scores), is_right, pairs[:, 0], self.loss
        )
        backprop(self.model.ops.asarray1f(d_scores))
        return loss

    def _choose(self, judged: Sequence[Judged]) -> dict[Any, float]:
        """Draw the listed candidates that one step sees."""
        right = [own for own in judged if own.label]
        wrong = [
            own for own in judged if not own.label and own.stage * self.curriculum < self._steps
        ]
        right = random.sample(right, min(len(right), _RIGHT_AT_ONCE))
        wrong = random.sample(wrong, min(len(wrong), _WRONG_AT_ONCE))
        return {own.text: own.label for own in (*right, *wrong)}

    def _cut_query(self, text: str) -> Lesson | None:
        """Cut a few words out of a long candidate, as a query that the rest answers."""
        words, size = [token.text for token in self._as_doc(text)], random.randint(6, 20)
        if len(words) < 2 * size:
            return None
        start = random.randrange(len(words) - size)
        rest = Doc(self.vocab, words[:start] + words[start + size :])
        return Doc(self.vocab, words[start : start + size]), {rest: 1.0}
