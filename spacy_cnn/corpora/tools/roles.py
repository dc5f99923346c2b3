"""Telling what each label of a tool's spans means: a polarity, opinion words, or a mere type."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..judgements import Judgement, Labelled, Offsets
from ..values import POLARITIES, is_opinion_label, is_polarity_label, split_label
from .offsets import Relation, Version
from .tasks import Say


def assign_roles(
    versions: Sequence[Version], renames: Mapping[str, str], say: Say, types: Collection[str] = ()
) -> list[Labelled]:
    """Return a record for each version, with its opinion words linked to their aspects.

    A label such as "Aspect", which is among `types` or on a span that also has a polarity, only
    gives a span's type. It is no polarity on any other span either.
    """
    records, unread = [], 0
    types = {label for label in types if not is_polarity_label(label, renames)}
    for record, relations in versions:
        aspects, opinions = _separate_opinions(record.judgements, renames)
        links = [link for link in (_orient(each, opinions) for each in relations) if link]
        unread += len(relations) - len(links)
        judgements = [Judgement(None, polarity, span) for span, polarity in opinions.items()]
        for term, labels in aspects.items():
            linked = [link for link in links if link.source == term]
            polarities = [label for label in labels if is_polarity_label(label, renames)] or [
                polarity for link in linked if (polarity := _link_polarity(link, opinions, renames))
            ]
            if polarities:
                types |= {label for label in labels if not is_polarity_label(label, renames)}
            for polarity in dict.fromkeys(polarities or labels):
                judgements.append(Judgement(term, polarity))
                judgements += [Judgement(term, polarity, link.target) for link in linked]
        records.append(record._replace(judgements=judgements))
    if unread:
        say(
            f"Left out {unread:,} relations that do not join an aspect to opinion words. If some "
            "spans are opinion words, and not aspects, pass --label THEIR_LABEL=opinion."
        )
    has_opinions = any(judgement.opinion for record in records for judgement in record.judgements)
    if has_opinions:
        say('The spans labelled "opinion" are read as opinion words, and not as aspects.')
    return [
        record._replace(
            judgements=_without_types(record.judgements, types),
            has_opinions=has_opinions and not record.is_partial,
        )
        for record in records
    ]


def _separate_opinions(
    judgements: Iterable[Judgement], renames: Mapping[str, str]
) -> tuple[dict[Offsets, list[str]], dict[Offsets, str]]:
    """Return each aspect's labels, and each opinion's polarity ("" if unknown)."""
    by_span: dict[Offsets, list[str]] = defaultdict(list)
    for term, label, _ in judgements:
        if term:
            by_span[term].append(label)
    aspects, opinions = {}, {}
    for span, labels in by_span.items():
        names = [renames.get(label, label) for label in labels]
        if any(map(is_opinion_label, names)):
            words = [word for name in names for word in split_label(name)]
            opinions[span] = next((word for word in words if word in POLARITIES), "")
        else:
            aspects[span] = labels
    return aspects, opinions


def _orient(relation: Relation, opinions: Collection[Offsets]) -> Relation | None:
    """Point a relation from its aspect to its opinion. None if it does not join those."""
    source, target, label = relation
    if source is None or target is None or (source in opinions) == (target in opinions):
        return None
    return relation if target in opinions else Relation(target, source, label)


def _link_polarity(
    link: Relation, opinions: Mapping[Offsets, str], renames: Mapping[str, str]
) -> str:
    if is_polarity_label(link.label, renames):
        return link.label
    return opinions[link.target] if link.target else ""


def _without_types(judgements: Iterable[Judgement], types: Collection[str]) -> list[Judgement]:
    """Blank the labels that are types, and give an opinion with no polarity its aspect's."""
    blanked = [
        judgement._replace(polarity="") if judgement.polarity in types else judgement
        for judgement in judgements
    ]
    linked = {judgement.opinion for judgement in blanked if judgement.term}
    return [
        judgement
        for judgement in blanked
        if judgement.term or judgement.polarity or judgement.opinion not in linked
    ]
