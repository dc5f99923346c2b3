"""From a stream of analysed rows to the findings tables.

Rows go into draft tables as they come. What depends on them all (copies, the order of dates, the
scale of ratings, and themes) is settled afterwards.
"""

import pickle
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

import numpy
import pyarrow
from pyarrow import compute
from spacy.vocab import Vocab

from ..files.table import is_blank
from ..files.text import replace_surrogates
from ..themes import SAMPLE_SIZE, Outline, Remark, Themes, find_themes
from .analysis import Analysed
from .columns import SOURCE_FILE, Wanted
from .dating import DateColumn
from .grouping import GroupColumns
from .identity import UNIQUE, find_copies, identify
from .outlines import choose_encoder
from .ratings import RatingColumn, Scale
from .remarks import choose_sample, draw, spelling
from .spool import Spool
from .tables import INPUTS, JUDGEMENTS, POLARITIES, REVIEWS, Tables

_BATCH_ROWS = 4000
_BATCH_BYTES = 2_000_000

_SETTLED = ("date", "rating", "is_copy", "is_counted")
_DRAFT_REVIEWS = pyarrow.schema(field for field in REVIEWS if field.name not in _SETTLED)
_DRAFT_JUDGEMENTS = pyarrow.schema(
    [
        *(field for field in JUDGEMENTS if field.name not in _SETTLED),
        ("remark_term", pyarrow.string()),
        ("remark_opinion", pyarrow.string()),
        ("draw", pyarrow.float64()),  # Null for a judgement that is not to be given a topic.
    ]
)
_REMARK = ("polarity", "request", "remark_term", "remark_opinion", "clause")


def tabulate(
    rows: Iterable[Analysed],
    vocab: Vocab | None,
    outline: Outline | None,
    *,
    by: str | Sequence[str] | None = None,
    scale: Scale | None = None,
    date_order: str | None = None,
    has_categories: bool = False,
) -> Tables:
    """Make the tables. Judgements keep any topic that they have, and the others are assigned."""
    draft = _Draft(GroupColumns(None if by is None else Wanted(group=by).groups))
    for row in rows:
        draft.add(row)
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
    for batch in draft.judgements.batches():
        assigned = _assign(batch, model) if model else {}
        judgements.append(_fill(JUDGEMENTS, batch, **assigned, is_copy=is_copy[_positions(batch)]))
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
        self.reviews, self.judgements = Spool(_DRAFT_REVIEWS), Spool(_DRAFT_JUDGEMENTS)
        self.inputs = Spool(INPUTS)
        self.dates, self.ratings = DateColumn(), RatingColumn()
        self.identities, self.spellings = array("q"), array("d")
        self.languages: Counter[str] = Counter()
        self.has_topics = False
        self._reviews: list[dict[str, Any]] = []
        self._judgements: list[dict[str, Any]] = []
        self._inputs: list[dict[str, Any]] = []
        self._size = 0

    def add(self, row: Analysed) -> None:
        fields, columns, result, _ = row
        number, texts = len(self.identities) + 1, row.texts
        cells = {} if result.get("error") else fields
        review_id, source = _cell(cells, columns.id), _cell(fields, SOURCE_FILE)
        groups = self.groups.read(cells, columns)
        named = [groups[column] for column in self.groups.named or ()]
        is_analysed = bool(result.get("language"))
        if is_analysed:
            self.languages[result["language"]] += 1
        judgements = list(_judgement_rows(row, number)) if is_analysed else []
        draws = [judgement["draw"] for judgement in judgements if "draw" in judgement]
        self.has_topics |= any(judgement.get("topic") for judgement in judgements)
        self.identities.append(
            identify(texts.values(), review_id, named) if is_analysed else UNIQUE
        )
        self.spellings.append(spelling(draws))
        self.dates.add(_cell(cells, columns.date))
        self.ratings.add(
            _cell(cells, columns.rating),
            _tone(judgements) if is_analysed else numpy.nan,
            str(source),
            columns.rating,
            columns.is_rating_a_guess,
        )
        review = {name: result.get(name) for name in ("language", "verdict", "skipped", "error")}
        review["review_number"], review["group"] = number, named[0] if named else None
        review["groups"] = [{"column": column, "name": name} for column, name in groups.items()]
        review["id"], review["source"] = _as_text(review_id), _as_text(source)
        review["texts"] = [{"column": name, "text": text} for name, text in texts.items()]
        self._reviews.append(review)
        self._judgements += judgements
        self._inputs.append({"fields": pickle.dumps(fields)})
        self._size += len(self._inputs[-1]["fields"])
        if len(self._reviews) >= _BATCH_ROWS or self._size >= _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        self.reviews.append(_to_batch(self._reviews, _DRAFT_REVIEWS))
        self.judgements.append(_to_batch(self._judgements, _DRAFT_JUDGEMENTS))
        self.inputs.append(_to_batch(self._inputs, INPUTS))
        self._reviews, self._judgements, self._inputs, self._size = [], [], [], 0


def _cell(fields: Mapping[str, Any], name: str | None) -> Any:
    return None if name is None else fields.get(name)


def _as_text(value: Any) -> str | None:
    return None if is_blank(value) else str(value)


def _judgement_rows(row: Analysed, number: int) -> Iterator[dict[str, Any]]:
    """Yield a row for each aspect, each opinion with no term, and each category."""
    aspects, opinions = row.result["aspects"], row.result["opinions"]
    for index, (finding, remark) in enumerate(zip((*aspects, *opinions), row.remarks, strict=True)):
        judgement = {**finding, "review_number": number, "clause": remark.clause}
        judgement["request"] = remark.is_request
        if index < len(aspects):
            judgement["aspect"] = finding["text"]
            judgement["opinion"] = "; ".join(opinion["text"] for opinion in finding["opinions"])
        else:
            judgement["opinion"] = finding["text"]
        if "topic" not in finding:
            judgement["remark_term"], judgement["remark_opinion"] = remark.term, remark.opinion
            judgement["draw"] = draw(remark)
        yield judgement
    for found in row.result.get("categories", ()):
        yield {**found, "review_number": number, "clause": found.get("text"), "request": False}


def _tone(judgements: Sequence[Mapping[str, Any]]) -> float:
    """Return from -1 for a review that only complains to 1 for one that only praises."""
    polarities = [judgement["polarity"] for judgement in judgements]
    praise, complaints = map(polarities.count, POLARITIES)
    return (praise - complaints) / max(praise + complaints, 1)


def _to_batch(rows: list[dict[str, Any]], schema: pyarrow.Schema) -> pyarrow.RecordBatch:
    try:
        structs = pyarrow.array(rows, pyarrow.struct(schema))
    except UnicodeEncodeError:
        structs = pyarrow.array(_encodable(rows), pyarrow.struct(schema))
    return pyarrow.RecordBatch.from_struct_array(structs)


def _encodable(value: Any) -> Any:
    """Replace the halves of emoji, which Arrow cannot hold, at any depth."""
    if isinstance(value, dict):
        return {name: _encodable(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return replace_surrogates(value) if isinstance(value, str) else value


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


def _assign(batch: pyarrow.RecordBatch, model: Themes) -> dict[str, list[str | None]]:
    """Return a batch's topics and themes, with those that it lacked filled in."""
    topics, themes = batch["topic"].to_pylist(), batch["theme"].to_pylist()
    lacking = compute.indices_nonzero(batch["draw"].is_valid())
    assignments = model.assign(_remarks(batch.select(_REMARK).take(lacking)))
    for index, assignment in zip(lacking.to_pylist(), assignments, strict=True):
        topics[index], themes[index] = assignment.topic, assignment.theme
    return {"topic": topics, "theme": themes}
