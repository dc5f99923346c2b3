"""A search index: a collection's texts, their vectors and their keywords, in one file."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy
from spacy.tokens import Doc

from ..files.output import atomic_write
from ..files.sources import wrap_read_errors
from ..files.table import is_missing
from ..layers.parameters import check_integers, check_share
from ..pipeline.ranking.ranker import Ranker
from .bundled import BundledRanker
from .clusters import Clusters, top_indices
from .keywords import Keywords
from .rankers import fingerprint

Details = Sequence[Mapping[str, Any]]

FORMAT = 1
KEYWORD_WEIGHT = 0.5

_SHORTLIST = 200  # From each of the two searches.
_FEEDBACK_TEXTS = 5
_DAMAGED = "it is damaged, or is not an index. Index the collection again"


class Hit(NamedTuple):
    """A text that a search found."""

    number: int
    """Its position in the collection, from 0."""
    score: float
    text: str


class Index:
    """Finds texts by their vectors, by BM25, or by a blend of the two.

    The vectors are a trained ranker's, or else the bundled sentence encoder's.
    """

    def __init__(
        self,
        ranker: Ranker | BundledRanker,
        texts: list[str],
        clusters: Clusters,
        keywords: Keywords,
        details: Details | None = None,
    ) -> None:
        """Hold the parts of an index. To make one, call `build` or `load`."""
        self.ranker, self.texts, self.clusters, self.keywords = ranker, texts, clusters, keywords
        self.details = details
        """What was given to keep with each text, by its number."""

    @classmethod
    def build(
        cls,
        ranker: Ranker | BundledRanker | Iterable[str] | None = None,
        texts: Iterable[str] | None = None,
        *,
        details: Details | None = None,
    ) -> "Index":
        """Encode a collection: `build(texts)`, or `build(ranker, texts)`.

        Empty and missing texts keep their numbers, and are never found. `details` has a mapping
        of JSON values for each text, and is saved with the index.
        """
        ranker, given = _split_arguments(ranker, texts, "texts")
        if isinstance(given, str) or hasattr(given, "columns"):
            raise TypeError("Pass the texts as a list of strings, or one column of a table.")
        keywords = Keywords(ranker.nlp)
        kept: list[str] = []
        terms: list[list[str]] = []
        stems: dict[str, str] = {}  # So that each is held once.

        def read() -> Iterator[Doc]:
            for value in given.to_pylist() if hasattr(given, "to_pylist") else given:
                text = value if isinstance(value, str) or not is_missing(value) else ""
                kept.append(text)
                doc = ranker.nlp.make_doc(text)
                terms.append([stems.setdefault(term, term) for term in keywords.terms(doc)])
                yield doc

        vectors = ranker.vectors(read())
        if not any(map(str.strip, kept)):
            raise ValueError("The collection has no texts.")
        if details is not None and len(details) != len(kept):
            raise ValueError(f"There are {len(kept):,} texts, but details of {len(details):,}.")
        keywords.index(terms)
        vectors[[not text.strip() for text in kept]] = 0
        return cls(ranker, kept, Clusters.build(vectors), keywords, details)

    def save(self, path: str | Path) -> None:
        """Write the index atomically."""
        metadata = {
            "format": FORMAT,
            "model": fingerprint(self.ranker),
            "is_bundled": isinstance(self.ranker, BundledRanker),
            "details": self.details,
        }
        members = {
            "index.json": metadata,
            "texts.json": self.texts,
            **{f"{name}.npy": array for name, array in self.clusters._asdict().items()},
            **self.keywords.to_members(),
        }
        with atomic_write(Path(path)) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, value in members.items():
                with archive.open(name, "w", force_zip64=name != "index.json") as member:
                    if name.endswith(".npy"):
                        numpy.save(member, value)
                    else:
                        member.write(json.dumps(value).encode())

    @classmethod
    def load(
        cls,
        ranker: Ranker | BundledRanker | str | Path | None = None,
        path: str | Path | None = None,
    ) -> "Index":
        """Read a sound index: `load(path)`, or `load(ranker, path)` with the ranker that made it.

        If the bundled encoder made it and has changed since, its texts are encoded again.
        """
        ranker, file_name = _split_arguments(ranker, path, "path")
        with wrap_read_errors(f"the index {file_name}"), Path(file_name).open("rb") as file:
            read = partial(_read_member, file)
            metadata = read("index.json")
            if metadata["format"] > FORMAT:
                raise ValueError("a newer spacy-cnn made it. Upgrade to use it")
            is_bundled = metadata.get("is_bundled", False)
            if is_bundled != isinstance(ranker, BundledRanker):
                raise ValueError(
                    "the bundled encoder made it. Leave out the model"
                    if is_bundled
                    else "a trained model made it. Name that model before the index"
                )
            texts, details = read("texts.json"), metadata.get("details")
            if metadata["model"] != fingerprint(ranker):
                if is_bundled:
                    return cls.build(ranker, texts, details=details)
                raise ValueError("another model made it. Index the collection again with this one")
            keywords = Keywords(ranker.nlp)
            clusters = Clusters(*(read(f"{name}.npy") for name in Clusters._fields))
            keywords.load(read)
            if not len(texts) == len(clusters.vectors) == keywords.size:
                raise ValueError(_DAMAGED)
        return cls(ranker, texts, clusters, keywords, details)

    def search(
        self, query: str, count: int = 10, keyword_weight: float = KEYWORD_WEIGHT
    ) -> list[Hit]:
        """Return the best texts, best first.

        A text's score is a weighted mean of its cosine and its share of the best BM25 score. Where
        both count, the query's vector first moves towards the best few texts' (Rocchio, 1971).
        """
        check_integers("search", 1, count=count)
        check_share("search", keyword_weight=keyword_weight)
        if not query.strip():
            return []
        doc, size = self.ranker.nlp.make_doc(query), max(count, _SHORTLIST)
        shortlists = []
        if keyword_weight > 0:
            matches = self.keywords.scores(doc)
            best = top_indices(matches, size)
            shortlists.append(best[matches[best] > 0])
        if keyword_weight < 1:
            vector = self.ranker.vectors([doc], "query")[0]
            shortlists.append(self.clusters.nearest(vector, size))
        numbers = numpy.unique(numpy.concatenate(shortlists))
        scores = numpy.zeros(len(numbers))
        if keyword_weight > 0:
            scores += keyword_weight * matches[numbers] / matches[numbers].max(initial=1e-9)
        if keyword_weight < 1:
            vectors, weight = self.clusters.take(numbers), 1 - keyword_weight
            if scores.any():
                vector = _move_towards_best(vector, vectors, scores + weight * (vectors @ vector))
            scores += weight * (vectors @ vector)
        order = (-scores).argsort(kind="stable")
        hits = (Hit(int(numbers[i]), float(scores[i]), self.texts[numbers[i]]) for i in order)
        return list(islice((hit for hit in hits if hit.text.strip()), count))


def _move_towards_best(
    query: numpy.ndarray, vectors: numpy.ndarray, scores: numpy.ndarray
) -> numpy.ndarray:
    """Add the best texts' mean vector to a query's. Each counts by its share of the best score."""
    best = (-scores).argsort(kind="stable")[:_FEEDBACK_TEXTS]
    shares = scores[best].clip(min=0) / scores.max(initial=1e-9)
    moved = query + shares @ vectors[best] / _FEEDBACK_TEXTS
    return moved / (numpy.linalg.norm(moved) + 1e-9)


def is_index(path: Path) -> bool:
    """Tell whether a file is empty or starts like an index, which may be damaged further on."""
    with path.open("rb") as file:
        start = file.read(40)  # A zip file's first header, which ends in its first member's name.
    return not start or start.endswith(b"index.json")


def _split_arguments(first: Any, second: Any, name: str) -> tuple[Ranker | BundledRanker, Any]:
    """Return the ranker and the argument after it, of a call that may leave the ranker out."""
    if isinstance(first, Ranker | BundledRanker):
        if second is not None:
            return first, second
    elif (first is None) != (second is None):
        return BundledRanker(), second if first is None else first
    raise TypeError(f"Pass the {name}, or a cnn_ranker and then the {name}.")


def _read_member(file: BinaryIO, name: str) -> Any:
    try:
        with zipfile.ZipFile(file) as archive, archive.open(name) as member:
            while member.read(1 << 20):  # The checksum is tested at the end, so get there first.
                pass
            member.seek(0)
            return numpy.load(member) if name.endswith(".npy") else json.load(member)
    except MemoryError:
        raise
    except Exception as error:  # A damaged header can lead into any of the decompressors.
        raise ValueError(_DAMAGED) from error
