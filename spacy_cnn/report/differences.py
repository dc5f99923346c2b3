"""What each group complains of, or praises, more than the others do."""

import re
from collections import Counter
from typing import NamedTuple

import numpy

from .population import LEAST_RATIO, LEAST_REVIEWS, Population
from .queries import ALL, Query
from .statistics import Share, is_excess
from .subjects import ANY_COMPLAINT, Subject, take_turns

SMALL_GROUP = 30


class Difference(NamedTuple):
    """A group in which a subject is commoner than in the other groups of its column."""

    subject: Subject
    group: tuple[str, str]
    """Its column and name."""
    inside: Share
    outside: Share


def find_differences(population: Population) -> dict[str, list[Difference]]:
    """Test each named group that is not small against the rest. Columns share the error allowed.

    Complaints come first, and each group's greatest difference before any group's second.
    """
    columns = population.summary.groups
    return {column: _compare(population, column, 1 / len(columns)) for column in columns}


def _compare(population: Population, column: str, allowance: float) -> list[Difference]:
    summary = population.summary
    numbers, names = summary.groups[column]

    def count(query: Query) -> numpy.ndarray:
        return numpy.bincount(numbers[population.select(query)], minlength=len(names))

    sizes = count(ALL)
    found: dict[str, list[Difference]] = {}
    total = int(sizes.sum())
    is_named = numpy.array([bool(name) for name in names], bool)
    tested = numpy.flatnonzero(is_named & (sizes >= SMALL_GROUP) & (sizes <= total - SMALL_GROUP))
    for subject, level in population.levels.items() if tested.size else ():
        counts = count(subject.query)
        overall, here, size = int(counts.sum()), counts[tested], sizes[tested]
        matters = (here >= LEAST_REVIEWS) & (
            here / size >= LEAST_RATIO * (overall - here) / (total - size)
        )
        level *= allowance / len(tested)
        is_found = is_excess(here[matters], size[matters], overall, total, level)
        for number in tested[matters][is_found]:
            group = column, names[number]
            inside, whole = (summary.share(subject.query, q) for q in (Query(group=group), ALL))
            outside = Share(whole.reviews - inside.reviews, whole.total - inside.total)
            found.setdefault(names[number], []).append(Difference(subject, group, inside, outside))
    kept = [one for alike in found.values() for one in alike if not _is_repeat(one, alike)]
    uses = Counter(word for name in names for word in _split_name(name))
    kept = [one for one in kept if not _names_its_group(one, uses)]
    kept.sort(key=lambda difference: -_excess(difference))
    firsts: dict[tuple, Difference] = {}  # A topic and a theme of one name would read alike.
    for one in kept:
        firsts.setdefault((one.group, one.subject.name, one.subject.is_complaint), one)
    kept = list(firsts.values())
    kept = take_turns(kept, lambda difference: (difference.group, difference.subject.is_complaint))
    return sorted(kept, key=lambda difference: not difference.subject.is_complaint)


def _excess(difference: Difference) -> float:
    return (difference.inside.value - difference.outside.value) * difference.inside.total


def _is_repeat(difference: Difference, found: list[Difference]) -> bool:
    """Tell a topic's difference that is mostly that of one of its themes, in the same group."""
    return difference.subject != ANY_COMPLAINT and any(
        difference.subject.holds(other.subject) and 2 * _excess(other) >= _excess(difference)
        for other in found
    )


def _names_its_group(difference: Difference, uses: Counter[str]) -> bool:
    """Tell a subject that has the group's name in its own, and so is bound to be commoner there.

    It need not have the words that other groups' names share, such as "Hotel" or "Airways".
    """
    words = _split_name(difference.group[1])
    unique = {word for word in words if uses[word] == 1} or words
    is_in_name = bool(unique) and unique <= _split_name(difference.subject.name)
    return is_in_name and difference.subject != ANY_COMPLAINT


def _split_name(name: str) -> set[str]:
    return {word for word in re.findall(r"[^\W_]+(?:\.\d+)*", name.casefold()) if len(word) > 1}
