"""Fine-tuning a trained model: taking on new labels without forgetting."""

import copy
import random
from collections.abc import Sequence
from typing import Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model

from ...annotations import NEUTRAL
from ...layers.parameters import resize, set_params
from ...models.aspects.architecture import get_batch_type
from ...models.aspects.loss import Targets, join_targets, to_probabilities
from ...models.tagging.bilou import count_tags, legal_moves
from ...text.token_batches import TokenBatch

_UNLIKELY = -4.0  # The bias of a new label beside known ones, so that predictions start unchanged.


class Rehearsal:
    """Holds a model to its own earlier answers wherever the new data says nothing.

    That is on opinion words where none are marked, on the unknown words of partly annotated docs,
    and on texts from other domains.
    """

    def __init__(self, model: Model, state: dict[str, Any], docs: list[Doc]) -> None:
        """Remember the model and its labels as they are now. `docs` are the other domains'."""
        self.model = copy.deepcopy(model)
        self.state = copy.deepcopy(state)
        self.docs = docs

    def extend(
        self, docs: list[Doc], gold: Targets, state: dict[str, Any]
    ) -> tuple[TokenBatch, Targets]:
        """Fill the gaps in some docs' targets, and add as many words again from other domains."""
        truths, earlier = gold.truths, self._predict(docs, gold.spans, state).truths
        lacks_opinions = ~truths.opinions.any(1, keepdims=True)
        lacks_links = (truths.links < 0) | lacks_opinions[gold.spans[:, 0]]
        filled = truths._replace(
            terms=numpy.where(truths.terms.any(1, keepdims=True), truths.terms, earlier.terms),
            opinions=numpy.where(lacks_opinions, earlier.opinions, truths.opinions),
            links=numpy.where(lacks_links, earlier.links, truths.links),
            signals=numpy.where(truths.signals < 0, earlier.signals, truths.signals),
        )
        parts, words, others = [Targets(gold.spans, filled)], sum(map(len, docs)), []
        while words > 0 and self.docs:
            others.append(random.choice(self.docs))
            words -= len(others[-1])
        if others:
            parts.append(self._predict(others, None, state))
        return get_batch_type(self.model).from_docs(docs + others), join_targets(parts)

    def _predict(
        self, docs: list[Doc], spans: numpy.ndarray | None, state: dict[str, Any]
    ) -> Targets:
        """Return the earlier model's answers, under the labels that the model has now."""
        scores, found = self.model.predict((get_batch_type(self.model).from_docs(docs), spans))
        answers = to_probabilities(self.model, scores)
        return Targets(
            found,
            answers._replace(
                opinions=answers.opinions
                @ _map_tags(self.state["opinion_labels"], state["opinion_labels"]),
                polarity=answers.polarity @ _map_labels(self.state["labels"], state["labels"]),
            ),
        )


def adapt_labels(
    model: Model, state: dict[str, Any], labels: Sequence[str], opinion_labels: Sequence[str]
) -> None:
    """Resize a trained model's heads for new data's labels, keeping the weights of known ones."""
    merged = _merge(state["labels"], labels)
    _resize_output(model.get_ref("polarity"), _map_labels(state["labels"], merged))
    state["labels"] = merged

    merged = _merge(state["opinion_labels"], opinion_labels)
    _resize_output(model.get_ref("opinions"), _map_tags(state["opinion_labels"], merged))
    if merged != state["opinion_labels"]:
        crf = model.get_ref("opinions_crf")
        resize(crf, "nO", count_tags(len(merged)))
        crf.attrs["legal"] = legal_moves(len(merged))
        crf.initialize()
    state["opinion_labels"] = merged


def _merge(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Add labels that extend the old scheme ("conflict"); let another scheme (stars) replace it."""
    judging = set(new) - {NEUTRAL}
    is_extension = len(judging) < 2 or not judging.isdisjoint(old)
    return list(dict.fromkeys([*old, *new] if is_extension else new))


def _map_labels(old: Sequence[str], new: Sequence[str]) -> numpy.ndarray:
    """Return an (old, new) matrix with a one for each label that stays."""
    return numpy.equal.outer(old, new).astype("float32")


def _map_tags(old: Sequence[str], new: Sequence[str]) -> numpy.ndarray:
    matrix = numpy.pad(numpy.kron(_map_labels(old, new), numpy.eye(4, dtype="float32")), (1, 0))
    matrix[0, 0] = 1
    return matrix


def _resize_output(head: Model, mapping: numpy.ndarray) -> None:
    params = {name: head.get_param(name) for name in head.param_names}
    matrix = head.ops.xp.asarray(mapping.T)
    params["V"] = matrix @ params["V"]
    params["c"] = matrix @ params["c"] + _UNLIKELY * (1 - matrix.sum(1))
    resize(head, "nO", len(matrix))
    set_params(head, **params)
