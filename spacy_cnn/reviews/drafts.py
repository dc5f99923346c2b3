"""A batch's findings as rows of the judgements table, which worker processes make."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow

from ..themes import Remark
from .remarks import draw, spelling
from .tables import JUDGEMENTS, POLARITIES, to_batch

DRAFT_JUDGEMENTS = pyarrow.schema(
    [
        *(field for field in JUDGEMENTS if field.name != "is_copy"),
        ("remark_term", pyarrow.string()),
        ("remark_opinion", pyarrow.string()),
        ("passage", pyarrow.string()),
        ("draw", pyarrow.float64()),  # Null for a judgement that is not to be given a topic.
    ]
)


class Outcome(NamedTuple):
    """What the analysis made of a review as a whole. One that was not analysed has no language."""

    language: str | None
    verdict: str | None
    skipped: str | None
    error: str | None
    tone: float
    """From -1 for a review that only complains to 1 for one that only praises."""
    spelling: float
    """Tells apart copies whose remarks differ."""


class Drafts(NamedTuple):
    """Some reviews' outcomes, and their judgements, in which `review_number` counts from 0."""

    outcomes: list[Outcome]
    judgements: pyarrow.RecordBatch


def make_drafts(found: Iterable[tuple[Mapping[str, Any], Sequence[Remark]]]) -> Drafts:
    """Take each review's result, with a remark for each of its aspects and opinions."""
    outcomes, judgements = [], list[dict[str, Any]]()
    for number, (result, remarks) in enumerate(found):
        rows = list(_list_judgements(result, remarks, number)) if result.get("language") else []
        praise, complaints = map([row["polarity"] for row in rows].count, POLARITIES)
        outcomes.append(
            Outcome(
                result.get("language"),
                result.get("verdict"),
                result.get("skipped"),
                result.get("error"),
                tone=(praise - complaints) / max(praise + complaints, 1),
                spelling=spelling([row["draw"] for row in rows if "draw" in row]),
            )
        )
        judgements += rows
    return Drafts(outcomes, to_batch(judgements, DRAFT_JUDGEMENTS))


def _list_judgements(
    result: Mapping[str, Any], remarks: Sequence[Remark], number: int
) -> Iterator[dict[str, Any]]:
    """Yield a row for each aspect, each opinion with no term, and each category."""
    aspects, opinions = result["aspects"], result["opinions"]
    for index, (finding, remark) in enumerate(zip((*aspects, *opinions), remarks, strict=True)):
        judgement = {**finding, "review_number": number, "clause": remark.clause}
        judgement["request"] = remark.is_request
        if index < len(aspects):
            judgement["aspect"] = finding["text"]
            judgement["opinion"] = "; ".join([opinion["text"] for opinion in finding["opinions"]])
        else:
            judgement["opinion"] = finding["text"]
        if "topic" not in finding:
            judgement["remark_term"], judgement["remark_opinion"] = remark.term, remark.opinion
            judgement["passage"], judgement["draw"] = remark.passage, draw(remark)
        yield judgement
    for found in result.get("categories", ()):
        yield {**found, "review_number": number, "clause": found.get("text"), "request": False}
