"""The annotations that `cnn_tagger` can predict, and how each is read, written and scored."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy
from spacy.attrs import ENT_IOB, ENT_TYPE, IDS, IS_SPACE, SENT_START
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from ...annotations.aspects import is_partial
from ...annotations.scoring import score_groups
from ...annotations.span_groups import set_span_group
from ...layers.indexing import span_rows
from ...models.tagging.bilou import forbid_crossing, forbid_spans, read_spans
from ...models.tagging.sequences import UNKNOWN
from ...text.token_arrays import find_bounds, gather

_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)  # spaCy's values of ENT_IOB.


class Gold(NamedTuple):
    """A reference's annotations, on the reference's tokens."""

    labels: list[str]
    """For each token ("" if unknown), or for each span."""
    spans: numpy.ndarray | None = None
    """(spans, 2) starts and ends."""
    outside: numpy.ndarray | None = None
    """For each token: 0 if it is in no other span, or else `UNKNOWN`."""


class Target(Protocol):
    """A kind of annotation: token tags, entities or a span group."""

    description: str
    uses_bilou: bool

    def read(self, doc: Doc) -> Gold | None:
        """Return the annotations, or None if there are none. Invalid ones raise a ValueError."""

    def constrain(self, docs: list[Doc], scores: numpy.ndarray) -> None:
        """Lower the scores of tags that the docs rule out."""

    def write(self, docs: list[Doc], tags: numpy.ndarray, labels: numpy.ndarray) -> None:
        """Set the docs' tags, which lie end to end. `labels` holds hashes."""


class TokenTags:
    """`token.tag_` or `token.pos_`."""

    uses_bilou = False

    def __init__(self, attribute: str, *, overwrite: bool) -> None:
        """Name the attribute: "tag" or "pos"."""
        self.description = f"token.{attribute}_"
        self._attribute, self._overwrite = IDS[attribute.upper()], overwrite

    def read(self, doc: Doc) -> Gold | None:
        """Return the tags. `spacy convert` gives "-" to every token of a file that has none."""
        tags = [doc.vocab.strings[key] for key in doc.to_array(self._attribute).tolist()]
        return Gold(tags) if set(tags) - {"", "-"} else None

    def constrain(self, docs: list[Doc], scores: numpy.ndarray) -> None:
        """Rule out nothing."""

    def write(self, docs: list[Doc], tags: numpy.ndarray, labels: numpy.ndarray) -> None:
        """Set the tags that are not set yet, or all."""
        values = labels[tags]
        if not self._overwrite:
            preset = gather(docs, self._attribute)
            values = numpy.where(preset, preset, values)
        for doc, (start, end) in zip(docs, find_bounds(docs), strict=True):
            doc.from_array([self._attribute], values[start:end])


class Entities:
    """`doc.ents`."""

    description = "doc.ents"
    uses_bilou = True

    def __init__(self, *, overwrite: bool) -> None:
        """Say whether to replace entities that are already set."""
        self._overwrite = overwrite

    def read(self, doc: Doc) -> Gold | None:
        """Return the entities, and which other tokens are known to be in none."""
        iob, types = doc.to_array([ENT_IOB, ENT_TYPE]).T
        if not iob.any():
            return None
        is_inside, in_entity = iob == _INSIDE, (types != 0) & _is_begin_or_inside(iob)
        follows_same_type = numpy.append(False, in_entity[:-1] & (types[:-1] == types[1:]))
        if (is_stray := is_inside & ~follows_same_type).any():
            token = doc[int(is_stray.argmax())]
            raise ValueError(f"I-{token.ent_type_} at {token.text!r} continues no such entity")
        starts = (in_entity & ~is_inside).nonzero()[0]
        ends = (in_entity & ~numpy.append(is_inside[1:], False)).nonzero()[0] + 1
        labels = [doc.vocab.strings[key] for key in types[starts].tolist()]
        return Gold(labels, numpy.array([starts, ends]).T, numpy.where(iob, 0, UNKNOWN))

    def constrain(self, docs: list[Doc], scores: numpy.ndarray) -> None:
        """Keep clear of entities that are set, and of tokens that are blocked."""
        _respect_layout(docs, scores)
        if not self._overwrite:
            forbid_spans(scores, _is_begin_or_inside(gather(docs, ENT_IOB)).nonzero()[0])

    def write(self, docs: list[Doc], tags: numpy.ndarray, labels: numpy.ndarray) -> None:
        """Add the entities, and mark all other tokens as outside."""
        spans, label_ids = read_spans(tags)
        values: Any = numpy.zeros((len(tags), 2), "uint64")
        values[:, 0] = numpy.where(tags, _INSIDE, _OUTSIDE)
        values[spans[:, 0], 0] = _BEGIN
        values[span_rows(spans), 1] = labels[label_ids].repeat(spans[:, 1] - spans[:, 0])
        attributes: list[Any] = [ENT_IOB, ENT_TYPE]
        if self._overwrite:
            attributes += ["ENT_KB_ID", "ENT_ID"]  # Cleared, as they were the old entities'.
            values = numpy.pad(values, ((0, 0), (0, 2)))
        else:
            preset = gather(docs, attributes)
            values = numpy.where(_is_begin_or_inside(preset[:, :1]), preset, values)
        for doc, (start, end) in zip(docs, find_bounds(docs), strict=True):
            doc.from_array(attributes, values[start:end])


class Spans:
    """A span group, whose spans do not overlap."""

    uses_bilou = True

    def __init__(self, key: str, *, gold_from_ents: bool) -> None:
        """Name the group, and say whether a reference that lacks it has the spans as entities."""
        self.description = f"doc.spans[{key!r}]" + " or doc.ents" * gold_from_ents
        self._key, self._gold_from_ents = key, gold_from_ents

    def read(self, doc: Doc) -> Gold | None:
        """Return the group's spans, each once."""
        if self._key not in doc.spans:
            return Entities(overwrite=False).read(doc) if self._gold_from_ents else None
        labelled = sorted({(span.start, span.end, span.label_) for span in doc.spans[self._key]})
        check_disjoint(doc, labelled)
        spans = numpy.array([(start, end) for start, end, _ in labelled], "int64").reshape(-1, 2)
        outside = numpy.full(len(doc), UNKNOWN if is_partial(doc, self._key) else 0)
        return Gold([label for _, _, label in labelled], spans, outside)

    def constrain(self, docs: list[Doc], scores: numpy.ndarray) -> None:
        """Keep spans within sentences, and their edges off white space."""
        _respect_layout(docs, scores)

    def write(self, docs: list[Doc], tags: numpy.ndarray, labels: numpy.ndarray) -> None:
        """Replace the group."""
        spans, label_ids = read_spans(tags)
        labelled = list(zip(*spans.T.tolist(), labels[label_ids].tolist(), strict=True))
        doc_bounds = find_bounds(docs)
        span_ranges = spans[:, 0].searchsorted(doc_bounds).tolist()
        for doc, (offset, _), (i, j) in zip(docs, doc_bounds, span_ranges, strict=True):
            group = [
                Span(doc, start - offset, end - offset, label)
                for start, end, label in labelled[i:j]
            ]
            set_span_group(doc, self._key, group)


def check_disjoint(doc: Doc, spans: Sequence[tuple[int, int, str]]) -> None:
    """Refuse sorted spans that are empty, have no label or overlap, which tags cannot express."""
    for start, end, label in spans:
        if end <= start or not label:
            raise ValueError(f"the span {doc[start:end].text!r} is empty or has no label")
    for first, second in pairwise(spans):
        if second[0] < first[1]:
            names = (f"{doc[start:end].text!r} ({label})" for start, end, label in (first, second))
            raise ValueError(f"the spans {' and '.join(names)} overlap")


def check_universal(labels: Iterable[str]) -> None:
    """Refuse labels that `token.pos_` cannot hold."""
    if others := sorted(set(labels) - UNIVERSAL_TAGS.keys()):
        raise ValueError(f"token.pos_ takes universal tags, not {others}. Set `target` to 'tag'.")


@registry.scorers("spacy_cnn.tagger_scorer.v1")
def make_tagger_scorer() -> Callable[..., dict[str, Any]]:
    """Return the default scorer of `cnn_tagger`."""
    return score_tags


def score_tags(
    examples: Iterable[Example], *, target: str, spans_key: str, **_: Any
) -> dict[str, Any]:
    """Return spaCy's usual scores for a target, over what the references annotate.

    A span group's F1 is also given as `spans_f`, by which training chooses whatever the key.
    """
    if target == "ents":
        return get_ner_prf(examples)
    if target != "spans":
        tagged = (eg for eg in examples if TokenTags(target, overwrite=False).read(eg.reference))
        return Scorer.score_token_attr(tagged, target)
    scores = score_groups(examples, spans_key)
    return {**scores, "spans_f": scores[f"spans_{spans_key}_f"]}


def _is_begin_or_inside(iob: numpy.ndarray) -> numpy.ndarray:
    return iob % 2 == 1  # Those are the two odd values.


def _respect_layout(docs: list[Doc], scores: numpy.ndarray) -> None:
    """Keep spans' edges off white space, and spans within any sentences that are set."""
    is_blank, starts = gather(docs, [IS_SPACE, SENT_START]).T
    forbid_spans(scores, is_blank.nonzero()[0], may_be_inside=True)
    forbid_crossing(scores, (starts == 1).nonzero()[0])
