"""Gathering the remarks that say the same, and naming each group."""

from collections import Counter
from typing import NamedTuple

import numpy

from ..models.embedding.sentence_encoder import to_unit
from .clustering import add_groups, cluster, cover, group_rows, join_groups, remove_common_ground
from .naming import Namer, Wording
from .remarks import Remark
from .vectors import Prototypes, RemarkEncoder

_CANDIDATES = 1500  # For seeds, in each of two rounds.
_SPLIT_SIZE = 6  # Times the least size of a theme.
_LEFTOVER_SHARE = 0.7

# Cosines, chosen with `benchmarks/themes.py --dev`.
_COVERED = (0.52, 0.73)  # Between a seed and a remark.
_MEMBER = 0.55
_SAME_CENTRE = 0.76
_SAME_FAULT = 0.2  # Between what is left of remarks once their subject is taken off.
_SAME_NAME = 0.8  # Between two groups' names and centres together.


class Group(NamedTuple):
    """Remarks that say the same."""

    remarks: list[Remark]
    in_main_language: list[Remark]
    """Those in the language that it is named in."""
    centre: numpy.ndarray
    subject: numpy.ndarray
    """The sum of the vectors of what they are about."""
    wording: Wording


def find_groups(remarks: list[Remark], encode: RemarkEncoder) -> list[Group]:
    """Return the groups of like remarks that are large enough to be themes, largest first."""
    encoded = encode.read(remarks)
    rows = (~encoded.is_vague).nonzero()[0]
    if len(rows) < 2:
        return []
    remarks, encoded = [remarks[row] for row in rows.tolist()], encoded.take(rows)
    said, subjects = encode.said(encoded), encoded.subjects()
    name = Namer(encode)
    least = 2 if len(rows) < 150 else 3 if len(rows) < 2000 else 4
    described: dict[bytes, Group] = {}

    def describe(parts: list[numpy.ndarray]) -> list[Group]:
        new = [part for part in parts if part.tobytes() not in described]
        members = [[remarks[row] for row in part.tolist()] for part in new]
        chosen = [
            [group[i] for i in encode.encoder.in_main_language([r.clause for r in group], 2)]
            for group in members
        ]
        centres = to_unit(add_groups(said, new))
        groups = map(
            Group, members, chosen, centres, add_groups(subjects, new), name(chosen, centres)
        )
        described.update(zip((part.tobytes() for part in new), groups, strict=True))
        return [described[part.tobytes()] for part in parts]

    parts = [part for part in _gather(remarks, said, least) if len(part) >= least]
    is_vague = encode.is_vague(to_unit(add_groups(said, parts)))
    if not (parts := [part for part, vague in zip(parts, is_vague, strict=True) if not vague]):
        return []
    parts = [
        piece
        for part, group in zip(parts, describe(parts), strict=True)
        for piece in (
            _split(part, said, group.centre, least) if group.wording.is_general else [part]
        )
    ]
    named = [2 * group.wording.vectors[0] + group.centre for group in describe(parts)]
    return _without_leftovers(describe(_join(parts, to_unit(numpy.array(named)), _SAME_NAME)))


def _without_leftovers(groups: list[Group]) -> list[Group]:
    """Leave out "room" where "small room" and "noisy room" hold about as many: it is the topic."""
    subjects, specific = list(map(_find_main_term, groups)), Counter[str]()
    for group, subject in zip(groups, subjects, strict=True):
        specific[subject] += len(group.remarks) * (not group.wording.is_general)
    return [
        group
        for group, subject in zip(groups, subjects, strict=True)
        if group.wording.names[0].removesuffix("s") != subject
        or specific[subject] < _LEFTOVER_SHARE * len(group.remarks)
    ]


def _find_main_term(group: Group) -> str:
    """Return the term that a third of a group have, in the singular, or ""."""
    terms = Counter(remark.term.lower().removesuffix("s") for remark in group.remarks)
    term, count = terms.most_common(1)[0]
    return term if 3 * count > len(group.remarks) else ""


def _gather(remarks: list[Remark], vectors: numpy.ndarray, least: int) -> list[numpy.ndarray]:
    """Group by seeds, which are chosen among the briefest remarks and then among the rest."""
    vectors = remove_common_ground(vectors)
    order = numpy.argsort([len(r.clause) + 100 * (not r.opinion) for r in remarks], kind="stable")
    seeds = cover(vectors, order[:_CANDIDATES], _COVERED, 0.7 * least)
    if len(order) > _CANDIDATES:
        cosines = Prototypes(vectors[seeds], numpy.array(seeds)).match(vectors)[1]
        left = order[cosines[order] < _MEMBER]
        candidates = numpy.arange(len(left))[:_CANDIDATES]
        seeds += left[cover(vectors[left], candidates, _COVERED, 0.7 * least)].tolist()
    labels, cosines = Prototypes(vectors[seeds], numpy.array(seeds)).match(vectors)
    rows = (cosines >= _MEMBER).nonzero()[0]
    parts = [rows[part] for part in group_rows(labels[rows], numpy.ones(len(rows)))]
    return _join(parts, to_unit(add_groups(vectors, parts)), _SAME_CENTRE)


def _split(
    part: numpy.ndarray, said: numpy.ndarray, centre: numpy.ndarray, least: int
) -> list[numpy.ndarray]:
    """Group the remarks that share only a subject by what else they say. Some say nothing else."""
    if len(part) < _SPLIT_SIZE * least:
        return [part]
    vectors = said[part]
    others = to_unit(vectors - (vectors @ centre)[:, None] * centre)
    pieces = [part[rows] for rows in cluster(others, _SAME_FAULT) if len(rows) >= least]
    rest = numpy.setdiff1d(part, numpy.concatenate([part[:0], *pieces]))
    return [*pieces, rest] if len(rest) >= least else pieces


def _join(parts: list[numpy.ndarray], vectors: numpy.ndarray, cosine: float) -> list[numpy.ndarray]:
    """Join the groups of rows whose vectors are alike."""
    return join_groups(parts, cluster(vectors, cosine, numpy.array(list(map(len, parts)))))
