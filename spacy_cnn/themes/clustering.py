"""Ways to group unit vectors, which find the number of groups themselves."""

import heapq

import numpy

from ..layers.primitives import linear
from ..models.embedding.sentence_encoder import to_unit

_BLOCK_ROWS = 256  # Rows of the similarity matrix held at once.
_LEVELS = 15  # Of being covered. Whole numbers add up alike on any processor.
_SMALL_COST = 0.002
_SLIGHT = 0.01  # A share of the weight.
_COMMON_GROUND = ((0, 0.4, 0.5, 0.65), (0, 0.28, 0.28, 0))  # From the mean's length to what goes.


def remove_common_ground(
    vectors: numpy.ndarray, weights: numpy.ndarray | None = None
) -> numpy.ndarray:
    """Take off most of the mean, as all of a bank's complaints are alike in being about money.

    A very long mean is left, for it is one large group, which would fall apart.
    """
    mean = numpy.average(vectors, 0, weights)
    amount = round(float(numpy.interp(numpy.linalg.norm(mean), *_COMMON_GROUND)), 2)
    return to_unit(vectors - amount * to_unit(mean))


def cover(
    vectors: numpy.ndarray, candidates: numpy.ndarray, cosines: tuple[float, float], least: float
) -> list[int]:
    """Choose candidate rows one by one, each time the one that covers most of what is uncovered.

    A row is covered not at all at the lower of the `cosines`, and fully at the higher, so a large
    group needs no more candidates than a small one. Each must cover `least` more rows. This is
    facility location by the lazy greedy method (Minoux, 1978): gains only fall, so few are redone.
    """
    low, high = cosines
    levels = numpy.empty((len(candidates), len(vectors)), "uint8")
    for start in range(0, len(candidates), _BLOCK_ROWS):
        block = linear(vectors[candidates[start : start + _BLOCK_ROWS]], vectors)
        block -= low
        block *= _LEVELS / (high - low)
        levels[start : start + _BLOCK_ROWS] = block.clip(0, _LEVELS, out=block)
    queue = sorted((-int(gain), i) for i, gain in enumerate(levels.sum(1, dtype="uint32")))
    covered, total, chosen = numpy.zeros(len(vectors), "uint8"), 0, []
    while queue and -queue[0][0] >= least * _LEVELS:
        i = heapq.heappop(queue)[1]
        widened = numpy.maximum(covered, levels[i])
        gain = int(widened.sum(dtype="uint32")) - total
        if gain < least * _LEVELS or (queue and (-gain, i) > queue[0]):
            heapq.heappush(queue, (-gain, i))
        else:
            covered, total = widened, total + gain
            chosen.append(int(candidates[i]))
    return chosen


def cluster(
    vectors: numpy.ndarray, least_similarity: float, weights: numpy.ndarray | None = None
) -> list[numpy.ndarray]:
    """Group rows until no two groups have a mean cosine of `least_similarity` between them.

    Returns each group's row numbers, heaviest group first. The mean cosine of two groups is the dot
    product of their means, so no matrix of all pairs is kept. Each round joins every pair of mutual
    nearest neighbours, which gives the same groups as joining one pair at a time.
    """
    weights = numpy.ones(len(vectors)) if weights is None else weights
    means, sizes = vectors.astype("float32"), weights.astype("float32")
    parents, nearest = numpy.arange(len(vectors)), numpy.arange(len(vectors))
    active = stale = numpy.arange(len(vectors))
    while len(active) > 1:
        nearest[stale], similarities = _find_nearest(means, stale, active)
        # Joining never brings a group nearer to a third, so one with no near neighbour is final.
        is_gone = numpy.zeros(len(vectors), bool)
        is_gone[stale[similarities < least_similarity]] = True
        active = active[~is_gone[active]]
        kept = active[(nearest[nearest[active]] == active) & (active < nearest[active])]
        kept = kept[~is_gone[nearest[kept]]]
        if not len(kept) and len(active) and not is_gone[nearest[active]].any():
            kept = active[:1]  # Rounding has made a ring of nearly equal neighbours.
        joined = nearest[kept]
        shares = (sizes[joined] / (sizes[kept] + sizes[joined]))[:, None]
        means[kept] += shares * (means[joined] - means[kept])
        sizes[kept] += sizes[joined]
        parents[joined], is_gone[joined] = kept, True
        active = active[~is_gone[active]]
        is_gone[kept] = True
        stale = active[is_gone[nearest[active]]]
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return group_rows(parents, weights)


def balance(
    vectors: numpy.ndarray, weights: numpy.ndarray, count: int, least_similarity: float
) -> list[numpy.ndarray]:
    """Group rows by Ward's rule (1963), which joins light groups readily and heavy ones hardly.

    Joining two costs their cosine distance, times the product of their shares of the weight over
    the sum of those. It ends once it has a real cost and at most `count` groups are not slight.
    A matrix of all pairs is kept, so it is for few rows.
    """
    shares = weights / weights.sum()
    sums, labels = vectors * shares[:, None], numpy.arange(len(vectors))
    lengths = numpy.linalg.norm(sums, axis=1) + 1e-12

    def find_costs(row: int) -> numpy.ndarray:
        cosines = sums @ sums[row] / (lengths * lengths[row])
        is_open = (cosines >= least_similarity) & (labels == numpy.arange(len(labels)))
        is_open[row] = False
        return numpy.where(is_open, (1 - cosines) / (1 / shares + 1 / shares[row]), numpy.inf)

    costs = numpy.array(list(map(find_costs, range(len(labels)))))
    while (cost := costs.min()) < numpy.inf:
        if cost > _SMALL_COST and (shares[numpy.unique(labels)] >= _SLIGHT).sum() <= count:
            break
        kept, joined = sorted(divmod(int(costs.argmin()), len(costs)))
        sums[kept] += sums[joined]
        shares[kept] += shares[joined]
        lengths[kept], labels[labels == joined] = numpy.linalg.norm(sums[kept]), kept
        costs[kept] = costs[:, kept] = find_costs(kept)
        costs[joined] = costs[:, joined] = numpy.inf
    return group_rows(labels, weights)


def group_rows(labels: numpy.ndarray, weights: numpy.ndarray) -> list[numpy.ndarray]:
    """Return the row numbers that have each label, heaviest group first."""
    if not len(labels):
        return []
    order = labels.argsort(kind="stable")
    starts = numpy.unique(labels[order], return_index=True)[1]
    groups = numpy.split(order, starts[1:])
    totals = numpy.add.reduceat(weights[order], starts)
    return [groups[i] for i in (-totals).argsort(kind="stable")]


def add_groups(values: numpy.ndarray, groups: list[numpy.ndarray]) -> numpy.ndarray:
    """Return the sum of each group's rows."""
    return numpy.array([values[rows].sum(0) for rows in groups]).reshape(-1, *values.shape[1:])


def join_groups(parts: list[numpy.ndarray], groups: list[numpy.ndarray]) -> list[numpy.ndarray]:
    """Return the row numbers in each group of parts."""
    return [numpy.concatenate([parts[i] for i in group]) for group in groups]


def _find_nearest(
    means: numpy.ndarray, rows: numpy.ndarray, candidates: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the nearest other candidate to each of the rows, and their similarity."""
    best, similarities = numpy.zeros(len(rows), "int64"), numpy.zeros(len(rows), "float32")
    others = means[candidates]
    for start in range(0, len(rows), _BLOCK_ROWS):
        part = slice(start, start + _BLOCK_ROWS)
        block = linear(means[rows[part]], others)
        lines = numpy.arange(len(block))
        block[lines, candidates.searchsorted(rows[part])] = -numpy.inf
        best[part] = block.argmax(1)
        similarities[part] = block[lines, best[part]]
    return candidates[best], similarities
