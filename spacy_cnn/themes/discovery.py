"""Finding the themes in a file's remarks, and the topics that they fall under."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy

from ..annotations.aspects import NEGATIVE, POSITIVE
from ..models.embedding.sentence_encoder import SentenceEncoder, fold_words, to_unit
from .assignment import Themes
from .clustering import cluster, group_rows
from .naming import choose_examples, name_topic, rank_names
from .outline import OVERALL, Outline, Theme
from .remarks import Remark

SAMPLE_SIZE = 40_000
"""The most remarks that themes are found in."""

_MOST_CLUSTERED = {NEGATIVE: 8000, POSITIVE: 3000}  # The work grows with the square of these.

# Cosines, chosen with `benchmarks/themes.py --dev`.
_MEMBER_SIMILARITY = 0.66  # The mean between two groups of remarks that are joined.
_SAME_THEME = 0.84  # Between the centres of two groups that say the same.
_SAME_TOPIC = 0.6
_NEAR_TOPIC = 0.42  # At which a minor topic joins a major one.

_PRODUCT_SHARE = 0.2  # A term that follows "this" so often names the reviewed thing itself.
_THIS = frozenset({"this", "these"})
_GERMAN_CAPITALS = 0.7  # Where so many terms have a capital, one says nothing.
_TOPIC_WORDS = 12
_MAJOR_SHARE = 0.015  # Of the remarks that have a theme.


class _Group(NamedTuple):
    """Remarks that say the same, and the mean of their vectors."""

    remarks: list[Remark]
    centre: numpy.ndarray
    in_main_language: list[Remark]
    """Those in the language that it is named in."""
    names: list[str]
    """The best first."""


def find_themes(
    remarks: Sequence[Remark], encoder: SentenceEncoder, outline: Outline | None = None
) -> Themes:
    """Find themes and topics, whatever the remarks' order.

    An outline's themes are kept, and those that it lacks are added. No topics are added to it.
    """
    remarks = sorted(remark for remark in remarks if remark.polarity in _MOST_CLUSTERED)
    start = outline or Outline({OVERALL: find_product_words(remarks, encoder)})
    known = Themes(encoder, start, outline)
    themes, groups = list(start.themes), []
    for polarity, most in _MOST_CLUSTERED.items():
        taken = {theme.name for theme in themes if theme.polarity == polarity}
        for group in _find_groups([r for r in remarks if r.polarity == polarity], known, most):
            if known.prototypes[polarity].match(group.centre[None], _SAME_THEME)[0] >= 0:
                continue
            if name := next((name for name in group.names if name not in taken), None):
                taken.add(name)
                is_request = 2 * sum(r.is_request for r in group.remarks) > len(group.remarks)
                examples = choose_examples(group.in_main_language, group.centre, known.encode)
                themes.append(Theme(name, None, polarity, is_request, bool(start.themes), examples))
                groups.append(group)
    if outline:
        topics, names = outline.topics, [_commonest_topic(group, known) for group in groups]
    else:
        topics, names = _find_topics(groups, themes, known)
    for number, topic in enumerate(names, len(start.themes)):
        themes[number] = themes[number]._replace(topic=topic)
    return Themes(encoder, Outline(topics, themes, start.ignored), outline)


def find_product_words(remarks: Sequence[Remark], encoder: SentenceEncoder) -> list[str]:
    """Return the words for the reviewed thing itself, and its name.

    People say "this camera" of what they review, and "the camera" of a phone's part. A name is one
    of the commonest terms, and is often written with a capital inside a clause.
    """
    mentions, after_this, inside, capitals = (Counter[str]() for _ in range(4))
    for remark in remarks:
        if words := [word for part in encoder.split(remark.term) for word in fold_words(part)]:
            before = encoder.split(remark.clause.partition(remark.term)[0].lower())[-2:]
            mentions[words[-1]] += 1
            after_this[words[-1]] += not _THIS.isdisjoint(map(encoder.translate, before))
            if before and len(words) == 1 and re.search(r"(?:^| )[a-z]{4}", remark.clause):
                inside[words[0]] += 1
                capitals[words[0]] += remark.term.istitle()
    if capitals.total() > _GERMAN_CAPITALS * inside.total():
        capitals.clear()
    commonest = [word for word, _ in mentions.most_common(5)]
    names = [
        word for word, _ in mentions.most_common(10) if capitals[word] >= max(5, 0.4 * inside[word])
    ]
    things = [
        word
        for word, count in after_this.most_common()
        if count >= max(3, _PRODUCT_SHARE * mentions[word] / (3 if word in commonest else 1))
    ]
    return list(dict.fromkeys([*things, *names]))


def _find_groups(remarks: list[Remark], known: Themes, most: int) -> Iterator[_Group]:
    """Yield the groups of like remarks that are large enough to be themes, largest first."""
    vectors = known.encode([remark.text for remark in remarks])
    rows = (~known.is_vague(vectors)).nonzero()[0]
    if len(rows) > most:
        rows = numpy.sort(numpy.random.default_rng(0).choice(rows, most, replace=False))
    least = 2 if len(rows) < 150 else 3 if len(rows) < 2000 else 4
    parts = [rows[part] for part in cluster(vectors[rows], _MEMBER_SIMILARITY) if len(part) > 1]
    if not parts:
        return

    def describe(part: numpy.ndarray) -> _Group:
        members, centre = [remarks[row] for row in part.tolist()], to_unit(vectors[part].sum(0))
        chosen = [members[i] for i in known.encoder.in_main_language([r.text for r in members], 2)]
        return _Group(members, centre, chosen, rank_names(chosen, centre, known.encode))

    # Long clauses differ in their details, which a mean evens out.
    parts = _join(parts, to_unit(numpy.array([vectors[part].sum(0) for part in parts])))
    parts = [part for part in parts if len(part) >= least]
    found = [(part, describe(part)) for part in parts]
    found = [pair for pair in found if not known.is_vague(pair[1].centre[None])[0]]
    if not found:
        return
    names = known.encode([group.names[0] for _, group in found])
    meanings = to_unit(2 * names + [group.centre for _, group in found])
    described = {part.tobytes(): group for part, group in found}
    for part in _join([part for part, _ in found], meanings):
        yield described.get(part.tobytes()) or describe(part)


def _join(parts: list[numpy.ndarray], meanings: numpy.ndarray) -> list[numpy.ndarray]:
    """Join the groups of rows that say the same."""
    groups = cluster(meanings, _SAME_THEME, numpy.array(list(map(len, parts))))
    return [numpy.concatenate([parts[i] for i in group]) for group in groups]


def _commonest_topic(group: _Group, known: Themes) -> str | None:
    by_words = Themes(known.encoder, Outline(known.outline.topics), known.outline)
    counts = Counter(assignment.topic for assignment in by_words.assign(group.remarks))
    return counts.most_common(1)[0][0]


def _find_topics(
    groups: list[_Group], themes: list[Theme], known: Themes
) -> tuple[dict[str, list[str]], list[str | None]]:
    """Group themes by what they are about. Return each topic's words, and each theme's topic."""
    terms = [Counter(remark.term.lower() for remark in group.in_main_language) for group in groups]
    distinct = sorted(set().union(*terms) - {""})
    vectors = known.encode(distinct)
    vector_of = {
        term: vector
        for term, vector, is_vague in zip(distinct, vectors, known.is_vague(vectors), strict=True)
        if not is_vague
    }
    subjects = numpy.zeros((len(groups), known.encoder.width), "float32")
    for subject, group, counts in zip(subjects, groups, terms, strict=True):
        subject += len(group.remarks) * group.centre
        weight = len(group.remarks) / counts.total()
        for term in sorted(counts.keys() & vector_of.keys()):
            subject += weight * counts[term] * vector_of[term]
    sizes = numpy.array([len(group.remarks) for group in groups])
    topics: dict[str, list[str]] = {}
    names: list[str | None] = [None] * len(groups)
    used: set[str] = set()
    for rows in _group_subjects(subjects, sizes):
        counts = sum((terms[row] for row in rows), Counter[str]())
        centre = to_unit(subjects[rows].sum(0))
        words = name_topic({t: n for t, n in counts.items() if t in vector_of}, vector_of, centre)
        name = themes[rows[sizes[rows].argmax()]].name
        name = words[known.encoder.in_main_language(words, 1)[0]] if words else name
        topics.setdefault(name, []).extend(w for w in words[:_TOPIC_WORDS] if w not in used)
        used.update(topics[name])
        for row in rows:
            names[row] = name
    for row, counts in enumerate(terms):  # "Great service" is about service, if that is a topic.
        term, count = counts.most_common(1)[0]
        if term in topics and 2 * count > counts.total():
            names[row] = term
    return {**topics, **known.outline.topics}, names


def _group_subjects(subjects: numpy.ndarray, sizes: numpy.ndarray) -> list[numpy.ndarray]:
    """Cluster tightly, so that major topics stay apart, and then join minor ones to those."""
    if not (parts := cluster(to_unit(subjects), _SAME_TOPIC, sizes)):
        return []
    centres = to_unit(numpy.array([subjects[part].sum(0) for part in parts]))
    majors = max(sum(sizes[part].sum() >= _MAJOR_SHARE * sizes.sum() for part in parts), 1)
    labels = numpy.zeros(len(subjects), "int64")
    for number, cosines in enumerate(centres @ centres[:majors].T):
        labels[parts[number]] = cosines.argmax() if cosines.max() >= _NEAR_TOPIC else number
    return group_rows(labels, sizes)
