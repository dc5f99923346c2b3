"""The unlabelled text of the open corpora: one function a format, each yielding whole reviews."""

import csv
import html
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from spacy_cnn.corpora import read_labelled
from spacy_cnn.text.detokenize import detokenize


def _unescape(text: str) -> str:
    return html.unescape(html.unescape(text)).strip()


def _read_windows(path: Path) -> str:
    return path.read_text("cp1252", errors="replace")


def amazon(path: Path) -> Iterator[str]:
    """DMASTE's unlabelled Amazon reviews: ``stars #### tokens``."""
    return map(amazon_text, path.read_text("utf-8").split("\n"))


def amazon_text(line: str) -> str:
    """Return the review on one of those lines."""
    return detokenize(line.partition("####")[2].split())[0]


def read_five_star(data: Path) -> set[str]:
    """Return the Amazon reviews that gave five stars."""
    paths = sorted(data.glob("reviews/dmaste_amazon/*.txt"))
    lines = (line for path in paths for line in path.read_text("utf-8").split("\n"))
    return {amazon_text(line) for line in lines if line.startswith("5")}


def hotels(path: Path) -> Iterator[str]:
    """OpinRank's hotel reviews: ``date TAB title TAB text``."""
    for line in _read_windows(path).split("\n"):
        yield "\n".join(filter(None, map(_unescape, line.split("\t")[1:])))


def tagged(path: Path) -> Iterator[str]:
    """OpinRank's car reviews, and Pros and Cons: text between tags, in no valid markup."""
    for match in re.finditer(
        r"<(TEXT|FAVORITE|Pros|Cons)>(.*?)</\1>", _read_windows(path), re.DOTALL
    ):
        yield _unescape(match[2])


def clothing(path: Path) -> Iterator[str]:
    """Read the zipped table of clothing reviews."""
    with zipfile.ZipFile(path) as archive, archive.open(archive.namelist()[0]) as member:
        for row in csv.DictReader(io.TextIOWrapper(member, "utf-8", newline="")):
            yield _unescape(f"{row['Title']}\n{row['Review Text']}")


def cebab(path: Path) -> Iterator[str]:
    """CEBaB's restaurant reviews."""
    for record in json.loads(path.read_text("utf-8")):
        yield record["description"].strip()


def semeval(path: Path) -> Iterator[str]:
    """Sentences in SemEval's format, which MAMS shares, without their labels."""
    return (record.text for record in read_labelled(path, "semeval"))


def column(name: str, delimiter: str = ",") -> Callable[[Path], Iterator[str]]:
    """Return a reader of one column of a CSV file."""

    def read(path: Path) -> Iterator[str]:
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            yield from (row[name].strip() for row in csv.DictReader(file, delimiter=delimiter))

    return read


def webis(path: Path) -> Iterator[str]:
    """Webis-CLS-10's Amazon reviews."""
    return ((item.findtext("text") or "").strip() for item in ElementTree.parse(path).getroot())


DOMAINS = {
    **{
        name: (amazon, f"reviews/dmaste_amazon/{name}.txt")
        for name in ("book", "electronics", "fashion", "grocery", "home", "pet", "toy")
    },
    "hotels": (hotels, "reviews/opinrank/hotels/*"),
    "cars": (tagged, "reviews/opinrank/cars/*"),
    "pros_cons": (tagged, "reviews/pros_cons/Integrated*.txt"),
    "clothing": (clothing, "reviews/womens_clothing/*.zip"),
    "restaurants": (cebab, "absa/cebab/*.json"),
    "mams": (semeval, "absa/mams/atsa/train.xml"),
    "nhs": (column("feedback"), "feedback/nhs/text_data.csv"),
    "cfpb": (column("Consumer complaint narrative"), "feedback/cfpb/with_products.csv"),
    "games": (column("review"), "feedback/games/*.csv"),
    "seats": (column("content"), "feedback/skytrax/seat.csv"),
    "lounges": (column("content"), "feedback/skytrax/lounge.csv"),
    "films": (webis, "feedback/webis_cls/en/dvd.train.review"),
    "novels": (webis, "feedback/webis_cls/en/books.train.review"),
}


def read_domain(data: Path, domain: str) -> list[str]:
    """Return a domain's distinct, non-empty reviews, in file order."""
    reader, pattern = DOMAINS[domain]
    paths = sorted(data.glob(pattern))
    if not paths:
        raise FileNotFoundError(
            f"No file matches {data / pattern}. Run `spacy project run assets-all` first."
        )
    return list(dict.fromkeys(text for path in paths for text in reader(path) if text))


def m_absa(path: Path) -> Iterator[str]:
    """M-ABSA's sentences, without their labels."""
    return (record.text for record in read_labelled(path, "m_absa"))


M_ABSA_TRADES = ("coursera", "food", "hotel", "phone")

OPEN_NATIVE = {
    "de": [(webis, "feedback/webis_cls/de/*.train.review")],
    "fr": [(webis, "feedback/webis_cls/fr/*.train.review")],
    "pt": [(m_absa, f"absa/m_absa/{trade}/pt/train.txt") for trade in M_ABSA_TRADES],
    "zh": [
        (column("reviewbody"), "absa/asap_sample/*.csv"),
        *((m_absa, f"absa/m_absa/{trade}/zh/train.txt") for trade in M_ABSA_TRADES[1:]),
    ],
}
"""For each language other than English, the real text whose passages have been labelled."""

MEASURED_NATIVE = {
    "es": [(semeval, "absa/semeval2016/es/*")],
    "fr": [(semeval, "absa/semeval2016/fr/*"), (webis, "feedback/webis_cls/fr/*.test.review")],
    "de": [(webis, "feedback/webis_cls/de/*.test.review")],
    "nl": [(semeval, "absa/semeval2016/nl/*")],
    "pt": [(column("texto", ";"), "absa/absapt2024/*.csv")],
    "zh": [
        (column("review"), "classification/waimai_10k/*.csv"),
        (column("review"), "classification/chnsenticorp/*.csv"),
    ],
}
"""For each, the text on which it is measured."""


def read_native(data: Path, sources: Iterable[tuple[Callable, str]]) -> list[str]:
    """Return the texts of a language's entry in one of those tables."""
    return [
        text
        for reader, pattern in sources
        for path in sorted(data.glob(pattern))
        for text in reader(path)
    ]
