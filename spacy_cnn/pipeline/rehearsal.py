"""Fine-tuning the bundled model: taking on new labels without forgetting."""

import copy
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model

from .. import weights
from ..annotations import NEUTRAL
from ..layers.parameters import resize, set_params
from ..models.aspect import Scores
from ..models.aspect_loss import Targets, join_targets, to_probabilities
from ..models.span_tags import count_tags, legal_moves

_UNLIKELY = -4.0  # The bias of a new label beside known ones, so that predictions start unchanged.


class Rehearsal:
    """Holds a model to its own earlier answers wherever the new data says nothing.

    That is on opinion words where none are marked, on the unknown words of partly annotated docs,
    and on texts from other domains.
    """

    def __init__(self, model: Model, state: dict[str, Any], make_doc: Callable[[str], Doc]) -> None:
        """Remember the model and its labels as they are now."""
        self.model = copy.deepcopy(model)
        self.state = copy.deepcopy(state)
        self.docs = [make_doc(text) for text in weights.read_texts()]

    def extend(
        self, docs: list[Doc], gold: Targets, state: dict[str, Any]
    ) -> tuple[list[Doc], Targets]:
        """Fill the gaps in a batch's targets, and add as many words again from other domains."""
        own = self._recall(docs, gold.spans, state).truths
        is_unknown = ~gold.truths.opinions.any(1, keepdims=True)
        filled = gold.truths._replace(
            terms=numpy.where(
                gold.truths.terms.any(1, keepdims=True), gold.truths.terms, own.terms
            ),
            opinions=numpy.where(is_unknown, own.opinions, gold.truths.opinions),
            links=numpy.where(
                (gold.truths.links < 0) | is_unknown[gold.spans[:, 0]], own.links, gold.truths.links
            ),
        )
        words, others = sum(map(len, docs)), []
        while words > 0:
            others.append(random.choice(self.docs))
            words -= len(others[-1])
        return docs + others, join_targets(
            [Targets(gold.spans, filled), self._recall(others, None, state)]
        )

    def _recall(
        self, docs: list[Doc], spans: numpy.ndarray | None, state: dict[str, Any]
    ) -> Targets:
        """Return the earlier model's answers, under the labels that the model has now."""
        scores, found = self.model.predict((docs, spans))
        terms, opinions, polarity, links = to_probabilities(self.model, scores)
        opinions = opinions @ _carry_tags(self.state["opinion_labels"], state["opinion_labels"])
        polarity = polarity @ _carry(self.state["labels"], state["labels"])
        return Targets(found, Scores(terms, opinions, polarity, links))


def adapt_labels(
    model: Model, state: dict[str, Any], labels: Sequence[str], opinion_labels: Sequence[str]
) -> None:
    """Resize a trained model's heads for new data's labels, keeping the weights of known ones."""
    merged = _merge(state["labels"], labels)
    _carry_output(model.get_ref("polarity"), _carry(state["labels"], merged))
    state["labels"] = merged

    merged = _merge(state["opinion_labels"], opinion_labels)
    _carry_output(model.get_ref("opinions"), _carry_tags(state["opinion_labels"], merged))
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


def _carry(old: Sequence[str], new: Sequence[str]) -> numpy.ndarray:
    """Return an (old, new) matrix with a one for each label that stays."""
    return numpy.equal.outer(old, new).astype("float32")


def _carry_tags(old: Sequence[str], new: Sequence[str]) -> numpy.ndarray:
    matrix = numpy.pad(numpy.kron(_carry(old, new), numpy.eye(4, dtype="float32")), (1, 0))
    matrix[0, 0] = 1
    return matrix


def _carry_output(head: Model, carried: numpy.ndarray) -> None:
    params = {name: head.get_param(name) for name in head.param_names}
    matrix = head.ops.xp.asarray(carried.T)
    params["V"] = matrix @ params["V"]
    params["c"] = matrix @ params["c"] + _UNLIKELY * (1 - matrix.sum(1))
    resize(head, "nO", len(matrix))
    set_params(head, **params)
