"""Corpora with a token on each line: CoNLL's tags and chunks, and PropBank's roles.

`spacy convert` reads such files too, but only into `doc.ents`, and mends bad tags in silence.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotations.frames import Argument, FrameOffsets, set_frames
from .token_lines import ALIASES, Sentence, read_sentences

_UNKNOWN = ("-", "_")
_PLAIN = ("word", "tag", "roles", "sentence", "-")
_TAG = re.compile(r"([BILUES])-(.+)", re.IGNORECASE)
_BRACKETS = re.compile(r"(?:\(([^*()]+))?\*(\))?")


def read_columns(lines: Iterable[str], names: Sequence[str], vocab: Vocab) -> Iterator[Doc]:
    """Yield a Doc for each document that "-DOCSTART-" begins, and else for each sentence.

    `names` says what each column holds: "word", "tag", "ents", "sentence" for the sentence's
    number, "-" to skip it, "roles" for it and all that follow, or else the name of a span group.
    """
    names = [ALIASES.get(name.lower(), name) for name in names]
    used = [name for name in names if name != "-"]
    if "word" not in used or "" in used or len(set(used)) < len(used) or "roles" in names[:-1]:
        raise ValueError(
            "Name each column once, as in word,tag,-,ents. One is 'word', and 'roles' comes last."
        )
    document: list[Sentence] = []
    sentences = list(read_sentences(list(lines), names))
    schemes = {
        i: _find_scheme(sentence.columns[i] for sentence in sentences)
        for i, name in enumerate(names)
        if name not in _PLAIN
    }
    for sentence in sentences:
        if document and (sentence.starts_document or not document[0].starts_document):
            yield _to_doc(document, names, schemes, vocab)
            document = []
        document.append(sentence)
    if document:
        yield _to_doc(document, names, schemes, vocab)


def _to_doc(
    sentences: list[Sentence], names: Sequence[str], schemes: dict[int, str], vocab: Vocab
) -> Doc:
    def column(name: str) -> list[str]:
        return [cell for sentence in sentences for cell in sentence.columns[names.index(name)]]

    starts = [i == 0 for sentence in sentences for i in range(len(sentence.columns[0]))]
    # With no spaces given, spaCy keeps these tokens in training instead of tokenising again.
    doc = Doc(vocab, column("word"), sent_starts=starts)  # type: ignore[arg-type]
    first_tokens = [i for i, is_first in enumerate(starts) if is_first]
    for i, name in enumerate(names):
        if name == "tag":
            for token, tag in zip(doc, column(name), strict=True):
                token.tag_ = "" if tag in _UNKNOWN else tag
        elif name == "roles":
            frames = [
                _frame(tags, sentence.lines, first)
                for sentence, first in zip(sentences, first_tokens, strict=True)
                for tags in sentence.columns[i:]
            ]
            set_frames(doc, frames)
        elif i in schemes:
            spans = [
                Span(doc, first + start, first + end, label)
                for sentence, first in zip(sentences, first_tokens, strict=True)
                for start, end, label in read_span_tags(
                    sentence.columns[i], sentence.lines, schemes[i]
                )
            ]
            unknown = [doc[j : j + 1] for j, tag in enumerate(column(name)) if tag in _UNKNOWN]
            if name == "ents":
                doc.set_ents(spans, missing=unknown)
            else:
                doc.spans[name] = spans
                if unknown:
                    doc.spans[name].attrs["partial"] = True
    return doc


def _find_scheme(sentences: Iterable[Sequence[str]]) -> str:
    """Tell "BILOU" (or IOBES), "IOB2" and "IOB1" apart, by how most spans start and end."""
    counts: Counter[str] = Counter()
    for tags in sentences:
        for before, tag in pairwise(["O", *tags]):
            if _TAG.fullmatch(tag) and (before[2:] != tag[2:] or tag[0] not in "BIbi"):
                counts[tag[0].upper()] += 1
    if sum(counts[prefix] for prefix in "LUES") > counts["B"] / 2:
        return "BILOU"
    return "IOB2" if counts["B"] >= counts["I"] else "IOB1"


def read_span_tags(tags: Sequence[str], lines: Sequence[int], scheme: str) -> list[Argument]:
    """Return the spans of one sentence's tags."""
    spans: list[list] = []
    prefixes = [tag[0].upper() for tag in tags]
    open_label = None
    for i, tag in enumerate([*tags, "O"]):
        match = _TAG.fullmatch(tag)
        if not match and tag not in ("O", "o", *_UNKNOWN):
            raise ValueError(f"line {lines[i]}: {tag!r} is not a tag such as O, B-ORG or I-ORG")
        prefix, label = (prefixes[i], match[2]) if match else ("O", None)
        continues = prefix in "ILE" and label == open_label
        is_broken = {
            "BILOU": not continues and (open_label or prefix in "ILE"),
            "IOB2": prefix in "LUES" or (prefix == "I" and not continues),
            "IOB1": prefix in "LUES",
        }[scheme]
        if is_broken:
            before = tags[i - 1] if i else "the start of a sentence"
            after = tag if i < len(tags) else "the end of a sentence"
            raise ValueError(f"line {lines[i]}: {after} cannot follow {before} in {scheme}")
        if continues:
            spans[-1][1] = i + 1
        elif label:
            spans.append([i, i + 1, label])
        open_label = label if prefix in "BI" else None
    return [Argument(start, end, label) for start, end, label in spans]


def _frame(cells: Sequence[str], lines: Sequence[int], shift: int) -> FrameOffsets:
    arguments: list[Argument] = []
    start, role = 0, None
    for i, cell in enumerate(cells):
        match = _BRACKETS.fullmatch(cell)
        if not match or (match[1] and role) or (match[2] and not (match[1] or role)):
            raise ValueError(f"line {lines[i]}: {cell!r} does not fit the brackets above it")
        if match[1]:
            start, role = i, match[1]
        if match[2] and role:
            arguments.append(Argument(shift + start, shift + i + 1, role))
            role = None
    if role:
        raise ValueError(f"line {lines[start]}: the bracket of {role} is never closed")
    predicate = next((argument for argument in arguments if argument.role == "V"), None)
    if predicate is None:
        raise ValueError(f"line {lines[0]}: a column of roles has no predicate, (V*)")
    others = [argument for argument in arguments if argument != predicate]
    return FrameOffsets(predicate.start, predicate.end, others)
