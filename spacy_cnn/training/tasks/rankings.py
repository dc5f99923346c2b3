"""Distilling `cnn_ranker` from a cross-encoder."""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
from spacy.training import Example
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from ...annotations.relevance import Judged, get_candidates, score_rankings, set_candidates
from ...models.tagging.bilou import softmax
from ...text.tokenizer import make_doc
from ..candidates import CANDIDATES, CandidatePool, make_queries
from ..model_cards import Card
from ..selection import Query, count_words, entropy
from .heads import HeadDistillation

_MOST_POSITIVES = 3  # Of a labelled query's candidates, in a step of the teacher's tuning.


class RankingDistillation(HeadDistillation[Query]):
    """The student learns which candidates the teacher puts first, and in what order."""

    loader = AutoModelForSequenceClassification

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """Give wrong candidates to the labelled queries that list none."""
        super().__init__(*arguments, **options)
        for examples in (self.train, self.dev):
            _add_negatives(examples)

    def split(self, raw: Sequence[Query]) -> tuple[list[Query], list[Query]]:
        """Make whole queries of the raw pairs, queries and texts, and then hold some out."""
        return super().split(make_queries(raw, 1 + self.settings.variations))

    def to_items(self, examples: Sequence[Example]) -> list[Query]:
        """Return each query with its candidates."""
        return [
            (example.text, *(judged.text for judged in get_candidates(example.reference)))
            for example in examples
        ]

    def adopt_head(self, card: Card) -> bool:
        """Take a head with one score, or with two of which the second means "relevant"."""
        return card.head == "text" and len(card.labels) <= 2 and not card.is_entailment

    def plan_head(self) -> int:
        """Score each pair with one number."""
        return 1

    def check_dev(self) -> None:
        """Refuse nothing: any relevant candidates can be scored."""

    def read_gold(self, example: Example) -> list[float]:
        """Return each candidate's relevance."""
        return [judged.label for judged in get_candidates(example.reference)]

    def measure_loss(self, items: Sequence[Query], gold: Sequence[Any]) -> Tensor:
        """Return the cross-entropy of a softmax over a few of each query's candidates."""
        losses = []
        for (query, *candidates), labels in zip(items, map(torch.tensor, gold), strict=True):
            order = torch.randperm(len(labels))
            right, wrong = order[labels[order] > 0], order[labels[order] == 0]
            drawn = torch.cat([right[:_MOST_POSITIVES], wrong])[:CANDIDATES]
            pairs = [[query, candidates[i]] for i in drawn]
            logits = self.transformer.score_texts(pairs, is_train=True)[:, 0]
            shares = (labels[drawn] / labels[drawn].sum()).to(logits)
            losses.append(-(shares * logits.log_softmax(0)).sum())
        return torch.stack(losses).mean()

    def prepare_items(self, raw: Sequence[Query]) -> list[Query]:
        """Leave the queries as they are."""
        return list(raw)

    def prepare_student(self, items: Sequence[Query]) -> list[Example]:
        """Start from random weights, and from the candidates' word counts."""
        sample = [self.annotate(item, -numpy.arange(len(item) - 1.0)) for item in items]
        self.student.initialize(lambda: [*self.train, *sample], nlp=self.nlp)
        return list(self.train)

    def run_teacher(self, items: Sequence[Query]) -> list[numpy.ndarray]:
        """Return the score of each query's candidates."""
        logits = self.transformer.score_all(
            [[query, text] for query, *texts in items for text in texts]
        )
        scores = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
        return numpy.split(scores, numpy.cumsum([len(item) - 1 for item in items])[:-1])

    def run_student(self, items: Sequence[Query]) -> list[numpy.ndarray]:
        """Return the score of each query's candidates."""
        return _score(self.student, items)

    def annotate(self, item: Query, logits: numpy.ndarray) -> Example:
        """Grade the candidates that score above the mean by their lead. The rest are wrong."""
        doc, leads = make_doc(self.nlp, item[0]), (logits - logits.mean()).clip(min=0)
        set_candidates(doc, map(Judged, item[1:], leads.tolist()))
        return Example(doc, doc)

    def measure_entropy(self, student: Any, items: Sequence[Query]) -> numpy.ndarray:
        """Return the entropy of which candidate is best."""
        return numpy.array([entropy(softmax(row[None]))[0] for row in _score(student, items)])

    def compare(self, held_out: Sequence[Query]) -> dict[str, Any]:
        """Compare the candidates that the two put first."""
        theirs = [scores.tolist() for scores in self.read_logits(held_out)]
        ours = [scores.tolist() for scores in self.run_student(held_out)]
        firsts = [numpy.equal(scores, max(scores)).tolist() for scores in theirs]
        score = score_rankings(zip(ours, firsts, strict=True))["top_acc"]
        scores = {"agreement": {"score": score, "measure": "the same first candidate"}}
        if self.dev:
            gold = list(map(self.read_gold, self.dev))
            for who, found in (("teacher", theirs), ("student", ours)):
                scores[who] = score_rankings(zip(found, gold, strict=True))
            self.student.calibrate(self.dev)
        return scores

    def _count_words(self, labelled: Sequence[Example]) -> int:
        return sum(map(count_words, self.to_items(labelled)))


def _score(ranker: Any, items: Sequence[Query]) -> list[numpy.ndarray]:
    return [numpy.array(ranker.relevance(query, texts)) for query, *texts in items]


def _add_negatives(examples: Sequence[Example]) -> None:
    """Borrow other queries' candidates, if most queries list only relevant ones."""
    listed = [get_candidates(example.reference) for example in examples]
    lacking = [i for i, judged in enumerate(listed) if all(each.label for each in judged)]
    if 2 * len(lacking) > len(listed):
        pool = CandidatePool(each.text for judged in listed for each in judged)
        for i in lacking:
            found = pool.find(examples[i].text, CANDIDATES - 1, [each.text for each in listed[i]])
            set_candidates(examples[i].reference, [*listed[i], *(Judged(x, 0.0) for x in found)])
