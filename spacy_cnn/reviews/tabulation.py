"""From a stream of analysed rows to the findings tables.

Rows go into draft tables as they come. What depends on them all (copies, the order of dates, the
scale of ratings, and themes) is settled afterwards.
"""

import pickle
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import starmap
from typing import Any

import numpy
import pyarrow
from pyarrow import compute
from spacy.vocab import Vocab

from ..files.table import is_blank
from ..themes import SAMPLE_SIZE, Outline, Remark, Themes, find_themes
from .analysis import AnalysedBatch, AnalysedRow
from .columns import SOURCE_FILE, Wanted
from .dating import DateColumn
from .drafts import DRAFT_JUDGEMENTS
from .grouping import GroupColumns
from .identity import UNIQUE, find_copies, identify
from .outlines import choose_encoder
from .ratings import RatingColumn, Scale
from .remarks import choose_sample
from .sources import find_written_texts
from .spool import Spool
from .tables import INPUTS, JUDGEMENTS, REVIEWS, Tables, to_batch
from .workers import map_batches

_BATCH_ROWS = 3000
_BATCH_BYTES = 1_000_000

_SETTLED = ("date", "rating", "is_copy", "is_counted")
_DRAFT_REVIEWS = pyarrow.schema(field for field in REVIEWS if field.name not in _SETTLED)
_REMARK = ("polarity", "request", "remark_term", "remark_opinion", "clause", "passage")
_ASSIGNED_FROM = (*_REMARK, "topic", "theme", "draw")


def tabulate(
    batches: Iterable[AnalysedBatch],
    vocab: Vocab | None,
    outline: Outline | None,
    *,
    by: str | Sequence[str] | None = None,
    scale: Scale | None = None,
    date_order: str | None = None,
    has_categories: bool = False,
    processes: int = 1,
) -> Tables:
    """Make the tables. Judgements keep any topic that they have, and the others are assigned."""
    draft = _Draft(GroupColumns(None if by is None else Wanted(group=by).groups))
    for analysed in batches:
        draft.add(analysed)
    draft.flush()
    is_copy = find_copies(numpy.asarray(draft.identities), numpy.asarray(draft.spellings))
    dates, ratings = draft.dates.settle(date_order), draft.ratings.to_scale(scale)
    reviews, judgements = Spool(REVIEWS), Spool(JUDGEMENTS)
    for batch in draft.reviews.batches():
        here = _positions(batch)
        is_counted = compute.and_not(batch["language"].is_valid(), pyarrow.array(is_copy[here]))
        settled = {"date": dates.days[here], "rating": ratings.values[here]}
        reviews.append(
            _fill(REVIEWS, batch, **settled, is_copy=is_copy[here], is_counted=is_counted)
        )
    sample = _sample(draft.judgements, is_copy)
    model = None
    if sample or not draft.has_topics:
        model = find_themes(sample, choose_encoder(draft.languages, outline, vocab), outline)
    pending = ((batch, batch.select(_ASSIGNED_FROM)) for batch in draft.judgements.batches())
    labelled = map_batches(partial(_assign, model), pending, len(draft.judgements), processes)
    with closing(labelled):
        for batch, labels in labelled:
            judgements.append(
                _fill(JUDGEMENTS, batch, **labels, is_copy=is_copy[_positions(batch)])
            )
    return Tables(
        reviews=reviews,
        judgements=judgements,
        inputs=draft.inputs,
        model=model,
        by=draft.groups.columns,
        is_by_a_guess=by is None,
        has_categories=has_categories,
        scale=ratings.scale,
        rating_notes=ratings.notes,
        date_notes=dates.notes,
        date_problem=dates.problem,
    )


class _Draft:
    """The rows so far. Only a few numbers a review stay in memory."""

    def __init__(self, groups: GroupColumns) -> None:
        self.groups = groups
        self.reviews, self.judgements = Spool(_DRAFT_REVIEWS), Spool(DRAFT_JUDGEMENTS)
        self.inputs = Spool(INPUTS)
        self.dates, self.ratings = DateColumn(), RatingColumn()
        self.identities, self.spellings = array("q"), array("d")
        self.languages: Counter[str] = Counter()
        self.has_topics = False
        self._reviews: list[dict[str, Any]] = []
        self._judgements: list[pyarrow.RecordBatch] = []
        self._inputs: list[dict[str, Any]] = []
        self._size = 0

    def add(self, batch: AnalysedBatch) -> None:
        first = pyarrow.scalar(len(self.identities) + 1, pyarrow.int32())
        numbers = compute.add(batch.judgements["review_number"], first)
        self._judgements.append(_fill(DRAFT_JUDGEMENTS, batch.judgements, review_number=numbers))
        self.has_topics |= batch.judgements["topic"].null_count < len(numbers)
        for row in batch.rows:
            self._add_review(row)
        if len(self._reviews) >= _BATCH_ROWS or self._size >= _BATCH_BYTES:
            self.flush()

    def _add_review(self, row: AnalysedRow) -> None:
        fields, columns, outcome = row
        texts, cells = find_written_texts(fields, columns), {} if outcome.error else fields
        review_id, source = _cell(cells, columns.id), _cell(fields, SOURCE_FILE)
        groups = self.groups.read(cells, columns)
        named = [groups[column] for column in self.groups.named or ()]
        if outcome.language:
            self.languages[outcome.language] += 1
        self.identities.append(
            identify(texts.values(), review_id, named) if outcome.language else UNIQUE
        )
        self.spellings.append(outcome.spelling)
        self.dates.add(_cell(cells, columns.date))
        self.ratings.add(
            _cell(cells, columns.rating),
            outcome.tone if outcome.language else numpy.nan,
            str(source),
            columns.rating,
            columns.is_rating_a_guess,
        )
        review = outcome._asdict()
        review["review_number"], review["group"] = len(self.identities), named[0] if named else None
        review["groups"] = [{"column": column, "name": name} for column, name in groups.items()]
        review["id"], review["source"] = _as_text(review_id), _as_text(source)
        review["texts"] = [{"column": name, "text": text} for name, text in texts.items()]
        self._reviews.append(review)
        self._inputs.append({"fields": pickle.dumps(fields)})
        self._size += len(self._inputs[-1]["fields"])

    def flush(self) -> None:
        self.reviews.append(to_batch(self._reviews, _DRAFT_REVIEWS))
        empty = to_batch([], DRAFT_JUDGEMENTS)
        self.judgements.append(pyarrow.concat_batches([empty, *self._judgements]))
        self.inputs.append(to_batch(self._inputs, INPUTS))
        self._reviews, self._judgements, self._inputs, self._size = [], [], [], 0


def _cell(fields: Mapping[str, Any], name: str | None) -> Any:
    return None if name is None else fields.get(name)


def _as_text(value: Any) -> str | None:
    return None if is_blank(value) else str(value)


def _positions(batch: pyarrow.RecordBatch) -> numpy.ndarray:
    return batch["review_number"].to_numpy() - 1


def _fill(
    schema: pyarrow.Schema, draft: pyarrow.RecordBatch, **settled: Any
) -> pyarrow.RecordBatch:
    """Return a draft's columns with the settled ones, in which NaN and NaT become null."""
    columns = [
        pyarrow.array(settled[field.name], field.type, from_pandas=True)
        if field.name in settled
        else draft[field.name]
        for field in schema
    ]
    return pyarrow.RecordBatch.from_arrays(columns, schema=schema)


def _remarks(batch: pyarrow.RecordBatch) -> list[Remark]:
    return list(starmap(Remark, zip(*(batch[name].to_pylist() for name in _REMARK), strict=True)))


def _sample(judgements: Spool, is_copy: numpy.ndarray) -> list[Remark]:
    """Return the remarks to find themes in: the same ones, whatever the order of the rows."""

    def candidates(*columns: str) -> Iterator[pyarrow.RecordBatch]:
        for batch in judgements.batches(["review_number", "draw", *columns]):
            is_original = pyarrow.array(~is_copy[_positions(batch)])
            yield batch.filter(compute.and_(batch["draw"].is_valid(), is_original))

    draws = array("d")
    for batch in candidates():
        draws.frombytes(batch["draw"].to_numpy().tobytes())
    wanted = choose_sample(numpy.asarray(draws), SAMPLE_SIZE)
    sample: dict[float, Remark] = {}
    wanted_draws = pyarrow.array(list(wanted), pyarrow.float64())
    for batch in candidates(*_REMARK):
        chosen = batch.filter(compute.is_in(batch["draw"], wanted_draws))
        sample.update(zip(chosen["draw"].to_pylist(), _remarks(chosen), strict=True))
    return [sample[key] for key in wanted.elements()]


def _assign(model: Themes | None, batch: pyarrow.RecordBatch) -> dict[str, pyarrow.Array]:
    """Return a batch's topics and themes, with those that it lacked filled in."""
    if model is None:
        return {}
    topics, themes = batch["topic"].to_pylist(), batch["theme"].to_pylist()
    lacking = compute.indices_nonzero(batch["draw"].is_valid())
    assignments = model.assign(_remarks(batch.select(_REMARK).take(lacking)))
    for index, assignment in zip(lacking.to_pylist(), assignments, strict=True):
        topics[index], themes[index] = assignment.topic, assignment.theme
    return {"topic": pyarrow.array(topics, "string"), "theme": pyarrow.array(themes, "string")}
