"""A record of an export, and merging several annotations of one text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..judgements import Judgement, Labelled, Offsets

Say = Callable[[str], None]
"""Tells the user something about the files."""


class Task(NamedTuple):
    """A record of an export, and where it is, for messages."""

    location: str
    fields: dict[str, Any]


def merge_versions(versions: Sequence[Labelled], rejected: Iterable[Judgement] = ()) -> Labelled:
    """Join the spans that several people or passes gave one text.

    Each version is a vote for its spans, and each rejection a vote against. Of spans that overlap,
    the one with most votes stays, or else the longest. Its polarity is the commonest. A tie keeps
    them all, which `to_doc` reads as unknown.
    """
    against = Counter(rejected)
    if len(versions) == 1 and not against:
        return versions[0]
    votes = Counter(
        judgement
        for version in versions
        for judgement in {Judgement(term, polarity) for term, polarity, _ in version.judgements}
    )
    by_term: dict[Offsets, Counter[str]] = defaultdict(Counter)
    for judgement, count in (votes - against).items():
        if judgement.term:
            by_term[judgement.term][judgement.polarity] = count

    def rank(term: Offsets) -> tuple[int, ...]:
        start, end = term
        return -by_term[term].total(), start - end, start

    judgements = []
    covered: set[int] = set()
    for term in sorted(by_term, key=rank):
        if covered.isdisjoint(range(*term)):
            covered.update(range(*term))
            known = {polarity: count for polarity, count in by_term[term].items() if polarity}
            commonest = [name for name, count in known.items() if count == max(known.values())]
            judgements += [Judgement(term, polarity) for polarity in commonest or [""]]
    problems = [problem for version in versions for problem in version.problems]
    is_partial = bool(problems) or all(version.is_partial for version in versions)
    judgements.sort()
    return Labelled(
        versions[0].text,
        judgements + _merge_opinions(versions, judgements),
        has_opinions=any(version.has_opinions for version in versions) and not problems,
        is_partial=is_partial,
        problems=problems,
    )


def _merge_opinions(versions: Sequence[Labelled], aspects: Sequence[Judgement]) -> list[Judgement]:
    """Return all the opinion words, linked to those of their aspects that were kept."""
    polarities = {aspect.term: aspect.polarity for aspect in aspects}
    opinions = [
        Judgement(term, polarities[term], opinion)
        if term in polarities
        else Judgement(None, polarity, opinion)
        for version in versions
        for term, polarity, opinion in version.judgements
        if opinion
    ]
    return sorted(opinions, key=lambda judgement: not judgement.polarity)  # The first one counts.
