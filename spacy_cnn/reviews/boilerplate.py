"""Phrases that a site or a scraper stuck on the ends of texts, such as "Show More".

Removing one keeps the offsets of the rest of the text.
"""

import heapq
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_SAMPLED_TEXTS = 3000
_REACH = 300  # Characters at each end of a text.
_LAYERS = 5  # Phrases in a row.
_SAME_SPELLING = 0.8

# Buttons and badges keep their capital and have no full stop, unlike the same words in a sentence.
_KNOWN_ENDING = re.compile(
    r"""(?=[A-Z\d(\[])[(\[]?(?:
        (?:Show|Read|See|View|SHOW|READ|SEE|VIEW)
        \ (?i:more|less|original|translation|(?:the\ )?full\ (?:review|story|text))
        | Continue\ [Rr]eading | Report\ (?i:abuse|this\ review|as\ inappropriate)
        | Was\ this\ (?:review\ )?helpful(?:\ to\ you)?\?(?i:\W{0,3}yes\W{1,3}no)?
        | (?:One|\d[\d,]*)\ (?:of\ \d[\d,]*\ )?(?:person|people)
            \ found\ this\ (?:review\ )?helpful\.?
        | Date\ of\ (?:stay|experience|visit|travel):[\w\ ,/.-]{4,20}
        | Sent\ from\ my\ (?:iPhone|iPad|Android|Galaxy|BlackBerry)
        | This\ review\ was\ collected\ as\ part\ of\ a\ promotion\.?
        | (?:(?<=…)|(?<=…\ )|(?<=\.\.\.)|(?<=\.\.\.\ ))More
    )[)\]]?[\s»›>…]*$""",
    re.VERBOSE,
)
_KNOWN_OPENING = re.compile(
    r"""\W{0,6}(?:
        This\ review\ was\ collected\ as\ part\ of\ a\ promotion\.?\]?
        | Verified\ (?:Purchase|Buyer|Customer|Review)\b[\s|:)\]]*
        | (?:Trip|Not)\ Verified\s*\|
    )""",
    re.VERBOSE,
)
_TRANSLATED = re.compile(
    r"[(（](?:(?:Translated by|Übersetzt von|Traducción de|Traducido por|Traduit par) Google"
    r"|Von Google übersetzt|由 ?Google ?(?:提供)?翻[译譯])[)）]"
)
_ORIGINAL = re.compile(r"[(（](?:Original|(?:Avis|Texte) d['’]origine|原文|原始[评評][论論])[)）]")
_SITES_WORDS = re.compile(
    r"""^\W*(originally\ )?(posted|sent|submitted|collected|reviewed|published|powered|shared)
        \ (from|via|on|in|by|using|with)\b
    | ^\W*(\w+\ )?(verified|translated)\b | ^[(\[].*[)\]]$ | helpful\? | https?: | www\. | ©
    | ^\W*(show|read|see|view)\ (more|less)\W*$
    | \b(this\ (review|comment|post)|found\ this\ (helpful|useful)|click\ here|in\ exchange\ for
        |all\ rights|our\ (app|site|website|newsletter)|your\ (review|feedback))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_BREAK = re.compile(
    r"\n|\||<br\s?/?>|\s[-–—·•]\s|(?=\[)|(?<=\])|(?<=[.!?…)])(?:\s|(?=[A-Z(]))", re.ASCII
)
_GAP = r"(?:[\s|·•]|<br\s?/?>|[-–—]\s)*"
_LABEL = re.compile(r"(?:[A-Z][a-z]+ ){1,4}[A-Z][a-z]+$")
_NUMBER = re.compile(r"\d+")


class _Phrase(NamedTuple):
    """Its text, in which 0 stands for any number, and which end it is at."""

    text: str
    is_ending: bool


def without_known(text: str) -> str:
    """Remove the phrases that many sites add, and the original beside Google's translation."""
    if "Google" in text and (marker := _TRANSLATED.search(text)):
        original = _ORIGINAL.search(text, marker.end())
        text = " " * marker.end() + text[marker.end() : original.start() if original else None]
    return _remove(text, _KNOWN_OPENING, _KNOWN_ENDING)


class Boilerplate:
    """The phrases that were added to the texts of one input."""

    def __init__(self, phrases: Sequence[_Phrase]) -> None:
        """Use `find_boilerplate` to make one that removes anything."""
        self.phrases = [phrase.text for phrase in phrases]
        openings = _any_of(phrase.text for phrase in phrases if not phrase.is_ending)
        endings = _any_of(phrase.text for phrase in phrases if phrase.is_ending)
        self._opening = re.compile(rf"{_GAP}(?:{openings}){_GAP}")
        self._ending = re.compile(rf"(?:(?<!\w)|(?=[^a-z]))(?:{endings}){_GAP}$")

    def remove(self, text: str) -> str:
        """Return a text without the phrases, or the placeholder "-" if it has nothing else."""
        rest = _remove(text, self._opening, self._ending) if self.phrases else text
        return rest if rest.strip() or rest == text else "-"


def find_boilerplate(sampled: Iterable[str]) -> Boilerplate:
    """Find the phrases that open or end many texts of a sample, always spelt the same way."""
    sample = {without_known(text).strip() for text in sampled}
    phrases: list[_Phrase] = []
    for _ in range(_LAYERS):
        if not (found := sorted(_find_outermost(sample))):
            break
        phrases += found
        remove = Boilerplate(phrases).remove
        sample = {remove(text).strip() for text in sample}
    return Boilerplate(list(dict.fromkeys(phrases)))


def _any_of(phrases: Iterable[str]) -> str:
    longest_first = sorted(phrases, key=len, reverse=True)
    return "|".join(re.escape(text).replace("0", r"\d+") for text in longest_first) or "(?!)"


def _remove(text: str, opening: re.Pattern, ending: re.Pattern) -> str:
    start, end = 0, len(text)
    for _ in range(_LAYERS):
        if not (match := ending.search(text, max(end - _REACH, 0), end)):
            break
        end = match.start()
    for _ in range(_LAYERS):
        if not (match := opening.match(text, start, end)):
            break
        start = match.end()
    return " " * start + text[start:end]


def sample_texts(texts: Iterable[str]) -> list[str]:
    """Return the ends of some distinct texts: the same ones, in whatever order they come."""
    kept: set[tuple[int, str]] = set()
    limit = 2**32
    for text in texts:
        ends = text if len(text) <= 2 * _REACH else f"{text[:_REACH]}\n{text[-_REACH:]}"
        if (draw := zlib.crc32(ends.encode("utf-8", "replace"))) <= limit:
            kept.add((draw, ends))
        if len(kept) >= 2 * _SAMPLED_TEXTS:
            kept = set(heapq.nsmallest(_SAMPLED_TEXTS, kept))
            limit = max(kept)[0]
    return [ends for _, ends in heapq.nsmallest(_SAMPLED_TEXTS, kept)]


def _find_outermost(sample: set[str]) -> Iterator[_Phrase]:
    texts = [_NUMBER.sub("0", text) for text in sample]
    split = [[piece.strip() for piece in _BREAK.split(text) if piece.strip()] for text in texts]
    pieces = Counter(piece for text in split for piece in text)
    counts, in_own_words = Counter[_Phrase](), Counter[_Phrase]()
    for text in split:
        phrases = set(_ends(text))
        counts.update(phrases)
        if any(pieces[piece] == 1 for piece in text):  # Not put together from stock sentences.
            in_own_words.update(phrases)
    lowered = [text.lower() for text in texts]
    for phrase, count in counts.items():
        if _is_too_common(phrase.text, count, in_own_words[phrase], len(texts)):
            words = phrase.text.lower().rstrip(".!")
            if count >= _SAME_SPELLING * sum(words in text for text in lowered):
                yield phrase


def _ends(pieces: list[str]) -> Iterator[_Phrase]:
    if len(pieces) > 1:
        yield from (_Phrase(pieces[0], False), _Phrase(pieces[-1], True))
    if pieces and (label := _LABEL.search(pieces[-1])) and label.start():
        yield _Phrase(label[0], True)


def _is_too_common(phrase: str, count: int, in_own_words: int, total: int) -> bool:
    """Tell a phrase that no customers wrote. The more it is like feedback, the more it takes."""
    if count < max(5, 0.01 * total):
        return False
    if _SITES_WORDS.search(phrase):
        return True
    if _LABEL.match(phrase):
        return in_own_words >= max(10, 0.05 * total)
    return len(phrase.split()) >= 3 and in_own_words >= max(20, 0.25 * total)
