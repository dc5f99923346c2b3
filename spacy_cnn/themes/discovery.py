"""Finding the themes in a file's remarks, and the topics that they fall under."""

from collections import Counter
from collections.abc import Sequence

import numpy

from ..annotations.aspects import NEGATIVE, POSITIVE
from ..models.embedding.sentence_encoder import SentenceEncoder, to_unit
from .assignment import Themes
from .clustering import add_groups, balance, cluster, join_groups, remove_common_ground
from .groups import Group, find_groups
from .naming import choose_examples
from .outline import OVERALL, Outline, Theme
from .product_words import find_product_words
from .remarks import Remark
from .topics import name_subject
from .vectors import RemarkEncoder

SAMPLE_SIZE = 40_000
"""The most remarks that themes are found in."""

_MOST_GROUPED = {NEGATIVE: 8000, POSITIVE: 3000}

# Cosines, chosen with `benchmarks/themes.py --dev`.
_KNOWN_THEME = 0.84  # Between a group's centre and a theme that the user gave.
_NEAR_KNOWN_THEME = 0.76
_SAME_TOPIC = 0.68
_NEAR_TOPIC = 0.35
_TOPIC_WORD = 0.5

# Any sample has small groups that the last one lacked, so a theme must be larger to count as new.
_NEW_SHARE, _SURELY_NEW = 0.02, 7

_TOPICS = 20
_PRAISE_WEIGHT = 0.3  # Topics are cut to fit the complaints.
_STRAY_SHARE = 0.003  # A rarer theme that is like no other, often a misspelling, gets no topic.
_TOPIC_WORDS = 12
_TITLE_SHARE = 0.05  # Of a topic's remarks must have the stem of a name from the thesaurus.
_STEM = 5


def find_themes(
    remarks: Sequence[Remark], encoder: SentenceEncoder, outline: Outline | None = None
) -> Themes:
    """Find themes and topics, whatever the remarks' order.

    An outline's themes are kept, and those that it lacks are added. No topics are added to it.
    """
    remarks = sorted(remark for remark in remarks if remark.polarity in _MOST_GROUPED)
    shuffled = numpy.random.default_rng(0).permutation(len(remarks))
    remarks = [remarks[row] for row in shuffled.tolist()]
    start = outline or Outline({OVERALL: find_product_words(remarks, encoder)})
    known = Themes(encoder, start, outline)
    themes, groups = list(start.themes), []
    for polarity, most in _MOST_GROUPED.items():
        taken = {theme.name for theme in themes if theme.polarity == polarity}
        sample = [remark for remark in remarks if remark.polarity == polarity][:most]
        least = _NEW_SHARE * len(sample) if start.themes else 0
        for group in find_groups(sample, known.encode):
            if len(group.remarks) < min(least, _SURELY_NEW) or _is_known(group, known, polarity):
                continue
            if name := next((name for name in group.wording.names if name not in taken), None):
                taken.add(name)
                is_request = 2 * sum(r.is_request for r in group.remarks) > len(group.remarks)
                examples = choose_examples(group.wording, group.centre, len(group.remarks))
                themes.append(Theme(name, None, polarity, is_request, bool(start.themes), examples))
                groups.append(group)
    if outline:
        topics, names = outline.topics, _find_named_topics(groups, known)
    else:
        topics, names = _find_topics(groups, themes, known.encode)
        topics |= start.topics
    for number, topic in enumerate(names, len(start.themes)):
        themes[number] = themes[number]._replace(topic=topic)
    return Themes(encoder, Outline(topics, themes, start.ignored), outline)


def _is_known(group: Group, known: Themes, polarity: str) -> bool:
    """Tell whether a given theme is the group's, or is near it and takes most of its members."""
    cosine = known.prototypes[polarity].match(group.centre[None])[1][0]
    if cosine < _NEAR_KNOWN_THEME or cosine >= _KNOWN_THEME:
        return bool(cosine >= _KNOWN_THEME)
    taken = sum(found.theme is not None for found in known.assign(group.remarks))
    return 2 * taken > len(group.remarks)


def _find_named_topics(groups: list[Group], known: Themes) -> list[str | None]:
    """Return the topic that most of each group's remarks have by the topics' words."""
    topics = Outline(known.outline.topics)
    by_words = Themes(known.encode.encoder, topics, topics)
    found = iter(by_words.assign([remark for group in groups for remark in group.remarks]))
    counts = (Counter(next(found).topic for _ in group.remarks) for group in groups)
    return [count.most_common(1)[0][0] for count in counts]


def _find_topics(
    groups: list[Group], themes: list[Theme], encode: RemarkEncoder
) -> tuple[dict[str, list[str]], list[str | None]]:
    """Group themes by what they are about. Return each topic's words, and each theme's topic."""
    if not groups:
        return {}, []
    terms = [Counter(remark.term.lower() for remark in group.in_main_language) for group in groups]
    subjects = to_unit(numpy.array([group.subject for group in groups]))
    sizes = numpy.array([len(group.remarks) for group in groups], float)
    sizes[[theme.polarity == POSITIVE for theme in themes]] *= _PRAISE_WEIGHT
    topics: dict[str, list[str]] = {}
    names: list[str | None] = [None] * len(groups)
    used: set[str] = set()
    for rows in _group_subjects(subjects, sizes):
        if len(rows) == 1 and sizes[rows[0]] < _STRAY_SHARE * sizes.sum():
            continue
        rows = rows[(-sizes[rows]).argsort(kind="stable")]
        counts = Counter[str]()
        for row in rows:
            counts.update(terms[row])
        centre = to_unit(sizes[rows] @ subjects[rows])
        name, words = _name_topic([groups[row] for row in rows], counts, centre, encode)
        topics.setdefault(name, []).extend(w for w in words[:_TOPIC_WORDS] if w not in used)
        used.update(topics[name])
        for row in rows:
            names[row] = name
    for row, counts in enumerate(terms):  # "Great service" is about service, if that is a topic.
        term, count = counts.most_common(1)[0]
        if term in topics and 2 * count > counts.total():
            names[row] = term
    return {name: words for name, words in topics.items() if name in names}, names


def _group_subjects(subjects: numpy.ndarray, sizes: numpy.ndarray) -> list[numpy.ndarray]:
    """Join the themes that have one subject, and then the lesser subjects that are akin."""
    subjects = remove_common_ground(subjects, sizes)
    parts = cluster(subjects, _SAME_TOPIC, sizes)
    centres = to_unit(add_groups(subjects * sizes[:, None], parts))
    return join_groups(parts, balance(centres, add_groups(sizes, parts), _TOPICS, _NEAR_TOPIC))


def _name_topic(
    groups: list[Group], counts: Counter[str], centre: numpy.ndarray, encode: RemarkEncoder
) -> tuple[str, list[str]]:
    """Return a topic's name and its typical terms.

    The name is the nearest of a term that recurs, its largest theme's name, and the thesaurus'.
    """
    terms, encoder = [term for term in counts if 0 < len(term.split()) <= 3], encode.encoder
    vectors = encode(terms)
    cosines = dict(zip(terms, (vectors @ centre * ~encode.is_vague(vectors)).tolist(), strict=True))
    words = [term for term in terms if cosines[term] >= _TOPIC_WORD]
    words.sort(key=lambda term: (-counts[term] * cosines[term] ** 4, term))
    largest = groups[0].wording
    options = [(largest.names[0], float(largest.vectors[0] @ centre) - 0.2)]
    if recurring := [word for word in words if counts[word] > 1]:
        word = recurring[encoder.in_main_language(recurring, 1)[0]]
        options.append((word, cosines[word] + min(counts[word] / counts.total(), 0.2) - 0.1))
    if encoder.is_english and encoder.english:
        title, cosine = name_subject(centre, encoder.english)
        clauses = [remark.clause.lower() for group in groups for remark in group.remarks]
        if sum(title[:_STEM] in clause for clause in clauses) >= _TITLE_SHARE * len(clauses):
            options.append((title, cosine))
    return max(options, key=lambda option: option[1])[0], words
