"""Made-up findings tables, in which what is true is known, for measuring the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy
import pyarrow
from pyarrow import compute

from spacy_cnn.report.summary import Summary
from spacy_cnn.reviews.ratings import Scale
from spacy_cnn.reviews.spool import Spool
from spacy_cnn.reviews.tables import INPUTS, JUDGEMENTS, REVIEWS, Tables

FIRST_DAY = numpy.datetime64("2025-01-01")

_BATCH = 4000
_THEMES_IN_A_TOPIC = 4


@dataclass
class Feedback:
    """Reviews as arrays. Themes are numbered, and those below `complaints` are negative."""

    days: numpy.ndarray
    ratings: numpy.ndarray
    says: list[numpy.ndarray]
    """For each theme, the positions of the reviews that have it."""
    complaints: int
    groups: dict[str, numpy.ndarray] = field(default_factory=dict)
    texts: Sequence[str] | None = None

    def shuffled(self, rng: numpy.random.Generator) -> "Feedback":
        """Return it with dates, ratings and groups that have nothing to do with what is said."""
        groups = {column: rng.permutation(values) for column, values in self.groups.items()}
        days, ratings = rng.permutation(self.days), rng.permutation(self.ratings)
        return replace(self, days=days, ratings=ratings, groups=groups)

    def reposted(self, row: int, times: int) -> "Feedback":
        """Return it with one review repeated in all its columns."""
        rows = numpy.append(numpy.arange(len(self.days)), [row] * times)
        texts = self.texts or [f"Review {i}" for i in range(len(self.days))]
        return replace(
            self,
            days=self.days[rows],
            ratings=self.ratings[rows],
            says=[numpy.flatnonzero(numpy.isin(rows, found)) for found in self.says],
            groups={column: values[rows] for column, values in self.groups.items()},
            texts=[texts[i] for i in rows],
        )


def make_feedback(
    rng: numpy.random.Generator, size: int, complaints: int = 40, commonest: float = 0.1
) -> Feedback:
    """Draw a year of reviews. Themes' rates fall off by rank, and unhappy people have several."""
    unhappiness = rng.gamma(2, 0.5, size)
    rates = [commonest / (rank + 1) ** 0.8 for rank in range(complaints)]
    says = [numpy.flatnonzero(rng.random(size) < rate * unhappiness) for rate in rates]
    troubles = numpy.bincount(numpy.concatenate(says), minlength=size)
    says += [numpy.flatnonzero(rng.random(size) < 2 * rate) for rate in rates[: complaints // 2]]
    ratings = (4.7 - troubles + rng.normal(0, 0.7, size)).round().clip(1, 5)
    groups = {"branch": rng.integers(6, size=size), "product": rng.zipf(1.4, size) % 60}
    return Feedback(FIRST_DAY + rng.integers(365, size=size), ratings, says, complaints, groups)


def to_summary(feedback: Feedback) -> Summary:
    """Put reviews into findings tables, with each judgement's words at a random place."""
    size, rng = len(feedback.days), numpy.random.default_rng(0)
    rows = numpy.concatenate(feedback.says)
    themes = numpy.repeat(numpy.arange(len(feedback.says)), list(map(len, feedback.says)))
    themes, rows = themes[rows.argsort(kind="stable")], numpy.sort(rows)
    reviews, judgements = Spool(REVIEWS), Spool(JUDGEMENTS)
    for start in range(0, size, _BATCH):
        here = numpy.arange(start, min(start + _BATCH, size))
        texts = pyarrow.array(
            [feedback.texts[i] if feedback.texts else f"Review {i}" for i in here]
        )
        reviews.append(_make_reviews(feedback, here, texts))
        own = slice(*rows.searchsorted([start, start + _BATCH]))
        lengths = compute.utf8_length(texts).to_numpy()[rows[own] - start]
        places = (rng.random(len(lengths)) * numpy.maximum(lengths - 20, 0)).astype("int32")
        judgements.append(_make_judgements(feedback, rows[own], themes[own], places, lengths))
    return Summary(
        Tables(
            reviews=reviews,
            judgements=judgements,
            inputs=Spool(INPUTS),
            model=None,
            by=list(feedback.groups),
            is_by_a_guess=False,
            has_categories=False,
            scale=Scale(1, 5),
            rating_notes=[],
            date_notes=[],
            date_problem=None,
        )
    )


def _make_reviews(
    feedback: Feedback, here: numpy.ndarray, texts: pyarrow.Array
) -> pyarrow.RecordBatch:
    size, columns = len(here), list(feedback.groups)
    names = numpy.array([values[here] for values in feedback.groups.values()], int).T.ravel()
    return _fill(
        REVIEWS,
        review_number=here + 1,
        texts=_nest(size, column=["text"] * size, text=texts),
        groups=_nest(size, column=columns * size, name=pyarrow.array(names).cast("string")),
        date=feedback.days[here],
        rating=feedback.ratings[here],
        language=["en"] * size,
        is_copy=numpy.zeros(size, bool),
        is_counted=numpy.ones(size, bool),
    )


def _make_judgements(
    feedback: Feedback,
    rows: numpy.ndarray,
    themes: numpy.ndarray,
    starts: numpy.ndarray,
    lengths: numpy.ndarray,
) -> pyarrow.RecordBatch:
    size, numbers = len(rows), range(len(feedback.says))

    def name(names: list[str]) -> pyarrow.Array:
        return pyarrow.array(names).take(themes)

    def place(offset: int) -> numpy.ndarray:
        return numpy.minimum(starts + offset, lengths)

    polarities = name(["negative" if i < feedback.complaints else "positive" for i in numbers])
    opinion = {"text": [""] * size, "start": place(12), "end": place(20), "polarity": polarities}
    return _fill(
        JUDGEMENTS,
        review_number=rows + 1,
        polarity=polarities,
        theme=name([f"theme {i}" for i in numbers]),
        topic=name([f"topic {i // _THEMES_IN_A_TOPIC}" for i in numbers]),
        column=["text"] * size,
        start=starts,
        end=place(5),
        opinions=_nest(size, **opinion),
        request=numpy.zeros(size, bool),
        is_copy=numpy.zeros(size, bool),
    )


def _nest(size: int, **fields: Sequence) -> pyarrow.Array:
    """Return `size` lists of structs, all of one length."""
    structs = pyarrow.StructArray.from_arrays(list(fields.values()), list(fields))
    offsets = numpy.arange(size + 1) * (len(structs) // max(size, 1))
    return pyarrow.ListArray.from_arrays(offsets.astype("int32"), structs)


def _fill(schema: pyarrow.Schema, **columns: Sequence) -> pyarrow.RecordBatch:
    size = len(columns["review_number"])
    arrays = [
        pyarrow.array(columns[name]).cast(type_) if name in columns else pyarrow.nulls(size, type_)
        for name, type_ in zip(schema.names, schema.types, strict=True)
    ]
    return pyarrow.RecordBatch.from_arrays(arrays, schema=schema)
