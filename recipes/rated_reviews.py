"""Native text whose only label is its writer's overall feeling."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from raw_reviews import M_ABSA_TRADES

from spacy_cnn.annotations.aspects import NEGATIVE, POSITIVE, sum_up
from spacy_cnn.corpora import read_labelled

_STARS = {NEGATIVE: 1, POSITIVE: 5}


class Rated(NamedTuple):
    """A text, and its stars from 1 to 5. Three stars teach nothing."""

    text: str
    stars: int


def read_webis(data: Path, language: str) -> Iterator[Rated]:
    """Webis-CLS-10's training reviews of books, films and music, and their titles."""
    for path in sorted(data.glob(f"feedback/webis_cls/{language}/*.train.review")):
        for item in ElementTree.parse(path).iter("item"):
            for field in ("summary", "text"):
                yield Rated(item.findtext(field, "").strip(), int(item.findtext("rating", "3")[0]))


def read_m_absa(data: Path, language: str) -> Iterator[Rated]:
    """M-ABSA's translated sentences, with one or five stars if all their labels agree."""
    for trade in M_ABSA_TRADES:
        for record in read_labelled(data / f"absa/m_absa/{trade}/{language}/train.txt", "m_absa"):
            verdict = sum_up(category.polarity for category in record.categories or ())
            yield Rated(record.text, _STARS.get(verdict, 3))


def read_rated(data: Path, language: str) -> list[Rated]:
    """Return all that a language's model may learn from."""
    return [*read_webis(data, language), *read_m_absa(data, language)]
