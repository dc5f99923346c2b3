"""Reading ratings, and putting a column of them on one scale on which higher is better."""

import math
import re
from array import array
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

import numpy

from ..files.table import is_blank
from .column_names import asks_to_recommend

_NUMBER = r"\d{1,3}(?:[.,]\d+)?(?!\d)"
_RATING = re.compile(
    rf"(?<![\d.,])((?:(?<!\w)-)?{_NUMBER})"
    rf"(?:\D{{0,12}}?(?:/|\b(?:of|von|sur|de|su)\b) ?({_NUMBER}))?"
)
_NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
)  # fmt: skip
_THUMBS = {
    1: re.compile(r"true|y|yes|(thumbs? ?)?up|liked?|recommend(ed)?|positive|👍\W*"),
    0: re.compile(r"false|n|no|(thumbs? ?)?down|disliked?|not recommend(ed)?|negative|👎\W*"),
}
# Answers in words have levels from -5 to 5, which give only their order.
_QUALITIES = {
    "terrible": -5, "awful": -5, "very poor": -4, "very bad": -4, "poor": -3, "bad": -3,
    "below average": -2, "fair": -1, "average": 0, "neutral": 0, "ok": 0, "okay": 0,
    "satisfactory": 0, "above average": 1, "fairly good": 2, "good": 3, "very good": 4,
    "excellent": 5,
}  # fmt: skip
_DEGREES = {
    "not at all": -5, "not": -3, "not very": -2, "not so": -2, "slightly": 1, "somewhat": 2,
    "moderately": 2, "fairly": 2, "quite": 2, "tend to": 2, "": 3, "very": 4, "highly": 4,
    "strongly": 4, "extremely": 5, "completely": 5,
}  # fmt: skip
_ATTITUDE = re.compile(r"(?:(.+) )?(dis|un)?(?:satisfied|agree|likely|happy)")
_NEITHER = re.compile(r"neither \w+ n?or \w+")
_POINTS = (1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5)  # Each level's usual place on a scale of five.
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY_AND_MONTH = re.compile(
    r"(?:\d{4}-(\d\d)-(\d\d)(?: 00:00:00)?|(\d\d?)[-/.](\d\d?)[-/.]\d\d(?:\d\d)?"
    r"|(\d\d?)[-. ]+([a-z]{3})|([a-z]{3})[-. ]+(\d\d?))"
)
_SCALE = re.compile(r"(-?\d+) ?(?:-|\.\.|to) ?(-?\d+)")
_CODES = (66, 77, 88, 96, 97, 98, 99)  # What surveys record for "refused" or "don't know".
_ENOUGH = 20
_WORDS_A_NUMBER = 10  # With fewer, the words may only label the ends of a scale of numbers.
_SURE = 3.0  # Standard errors.
_LEAST_CORRELATION = 0.15


class Rating(NamedTuple):
    """A number, and the top of its scale if the cell states it, as "4/5" does. Thumbs' is 1."""

    value: float
    out_of: float = math.nan


class Scale(NamedTuple):
    """The two ends of a scale, either of which may be the higher number."""

    worst: float
    best: float


class ScaledRatings(NamedTuple):
    """Each review's rating, or NaN, on a scale that rises, and what the user should be told."""

    values: numpy.ndarray
    scale: Scale
    notes: list[str]


def parse_scale(text: str) -> Scale:
    """Read a scale that is written from worst to best, such as "0-10" or "5-1"."""
    match = _SCALE.fullmatch(text.strip())
    if not match or int(match[1]) == int(match[2]):
        raise ValueError(f"Write the scale from worst to best, as in 0-10 or 5-1, not {text!r}.")
    return Scale(int(match[1]), int(match[2]))


@lru_cache(maxsize=1000)
def read_rating(text: str) -> Rating | None:
    """Read "4", "4,5", "Rated 4 out of 5", "80%", "FOUR", a row of stars, or thumbs."""
    text = text.strip().lower().replace("−", "-")
    if text.startswith("#"):  # A spreadsheet's error, such as #DIV/0!.
        return None
    if (match := _DAY_AND_MONTH.fullmatch(text)) and (numbers := _day_and_month(match)):
        # A spreadsheet takes 4/5 for a date, and it does not matter which it took for the month.
        return Rating(min(numbers), max(numbers)) if max(numbers) in (5, 10) else None
    if re.search(r"\d([-/.])\d+\1\d|\d:\d", text):
        return None
    if re.fullmatch(r"-?\d(\.\d+)?e[-+]?0*\d", text):
        return Rating(float(text))
    if match := _RATING.search(text):
        value = float(match[1].replace(",", "."))
        out_of = float(match[2].replace(",", ".")) if match[2] else 100 * ("%" in text)
        return Rating(value, out_of or math.nan)
    if stars := text.count("★") + text.count("⭐"):
        return Rating(stars, stars + text.count("☆") if "☆" in text else math.nan)
    if (word := re.split("[-_ ]", text)[0]) in _NUMBER_WORDS:
        return Rating(_NUMBER_WORDS.index(word))
    words = text.replace("_", " ")
    return next((Rating(up, 1) for up, spelt in _THUMBS.items() if spelt.fullmatch(words)), None)


@lru_cache(maxsize=1000)
def read_level(text: str) -> int | None:
    """Place an answer such as "Very poor" or "Strongly agree" in order, from -5 to 5."""
    words = " ".join(text.lower().replace("_", " ").split())
    if _NEITHER.fullmatch(words):
        return 0
    if not (match := _ATTITUDE.fullmatch(words)):
        return _QUALITIES.get(words)
    level = _DEGREES.get(match[1] or "")
    if level is None or not match[2]:
        return level
    return -level if level > 0 else None  # "Not unhappy" has no sure place.


class RatingColumn:
    """The reviews' ratings as they were read, beside the tone of their texts."""

    def __init__(self) -> None:
        """Start with no reviews."""
        self._values, self._out_of, self._tones = array("f"), array("f"), array("f")
        self._sources, self._levels = array("I"), array("f")
        self._words: dict[int, str] = {}
        self._source_numbers: dict[tuple[str, str | None, bool], int] = {}
        self._unread, self._example = 0, ""

    def add(self, cell: Any, tone: float, file: str, column: str | None, is_guess: bool) -> None:
        """Add a review. `tone` runs from -1 for only complaints to 1 for only praise, or is NaN."""
        rating = None if cell is None else read_rating(str(cell)[:60])
        level = None if rating else read_level(str(cell)[:60])
        self._levels.append(math.nan if level is None else level)
        if level is not None:
            self._words.setdefault(level, str(cell).strip()[:40])
        elif rating is None and not is_blank(cell):
            self._unread, self._example = self._unread + 1, self._example or str(cell)[:40]
        self._values.append(rating.value if rating else math.nan)
        self._out_of.append(rating.out_of if rating else math.nan)
        self._tones.append(tone)
        numbers = self._source_numbers
        self._sources.append(numbers.setdefault((file, column, is_guess), len(numbers)))

    def to_scale(self, stated: Scale | None = None) -> ScaledRatings:
        """Leave out codes for no answer, convert other scales, and turn a reversed one round."""
        values, out_of = numpy.array(self._values), numpy.array(self._out_of)
        tones, sources, notes = numpy.asarray(self._tones), numpy.asarray(self._sources), []
        if self._unread:
            notes.append(
                f"{self._unread:,} rating(s) cannot be read and are left out, such as "
                f"{self._example!r}."
            )
        notes += self._number_words(values, out_of, sources)
        for (_, column, is_guess), number in self._source_numbers.items():
            rows = sources == number
            if is_guess and not stated and not _trend(values[rows], tones[rows]):
                values[rows] = math.nan
                notes.append(f"{column!r} is not used as the rating: the texts do not follow it.")
        if not stated:
            _mark_files_out_of_five(values, out_of, sources)
        if converted := _convert(values, out_of, stated):
            notes.append(f"{converted:,} rating(s) on another scale are converted.")
        scale = stated or _find_scale(values, out_of, tones)
        is_nps = any(asks_to_recommend(column or "") for _, column, _ in self._source_numbers)
        if is_nps and not stated and scale == (1, 10):
            scale = Scale(0, 10)
        low, high = sorted(scale)
        is_off = (values < low) | (values > high)
        if is_off.any():
            examples = " and ".join(
                f"{code:g}" for code, _ in Counter(values[is_off]).most_common(2)
            )
            notes.append(
                f"{is_off.sum():,} rating(s) off the scale of {low:g} to {high:g} are left out, "
                f"such as {examples}. If that is not the scale, pass --rating-scale."
            )
            values[is_off] = math.nan
        if scale.worst > scale.best or (not stated and _trend(values, tones) < 0):
            values = low + high - values
            evidence = "" if stated else ", as the texts show"
            notes.append(
                f"The best rating is {low:g}{evidence}. The report turns the scale round, so that "
                f"{high:g} is best."
            )
        return ScaledRatings(values, Scale(low, high), list(dict.fromkeys(notes)))

    def _number_words(
        self, values: numpy.ndarray, out_of: numpy.ndarray, sources: numpy.ndarray
    ) -> list[str]:
        """Fill in the ratings that are words, and say how.

        Which numbers the words stand for is unknown, so a column that has both keeps only one kind.
        """
        levels, notes, dropped = numpy.array(self._levels), [], 0
        for source in numpy.unique(sources[~numpy.isnan(levels)]):
            is_word, is_number = ((sources == source) & ~numpy.isnan(a) for a in (levels, values))
            if is_word.sum() >= _WORDS_A_NUMBER * is_number.sum():
                values[is_number], dropped = math.nan, dropped + is_number.sum()
            else:
                levels[is_word], dropped = math.nan, dropped + is_word.sum()
        if dropped:
            notes.append(
                f"{dropped:,} rating(s) are left out, as their column mixes words and numbers."
            )
        used = [level for level in sorted(self._words) if level in levels]
        points = range(1, len(used) + 1) if len(used) >= 5 else [_POINTS[x + 5] for x in used]
        for level, point in zip(used, points, strict=True):
            values[levels == level], out_of[levels == level] = point, max(len(used), 5)
        if used:
            pairs = (
                f"{self._words[x]!r} is {point}" for x, point in zip(used, points, strict=True)
            )
            notes.append(f"Ratings in words are numbered: {', '.join(pairs)}.")
        return notes


def _day_and_month(match: re.Match) -> list[int]:
    parts = [part for part in match.groups() if part]
    if not all(part.isdigit() or part in _MONTHS for part in parts):
        return []
    return [int(part) if part.isdigit() else _MONTHS.index(part) + 1 for part in parts]


def _mark_files_out_of_five(
    values: numpy.ndarray, out_of: numpy.ndarray, sources: numpy.ndarray
) -> None:
    """Where some files rate out of 5 and others out of 10, fill in each bare number's `out_of`."""
    is_bare, tops = numpy.isnan(out_of) & (values >= 0) & (values <= 10), {}
    for source in numpy.unique(sources[is_bare]):
        bare = values[is_bare & (sources == source)]
        if (bare > 5).mean() > 0.25:
            tops[source] = 10
        elif len(bare) >= _ENOUGH / 2 and bare.max() == 5:
            tops[source] = 5
    if len(set(tops.values())) > 1:
        for source, top in tops.items():
            out_of[is_bare & (sources == source) & ((values > 0) | (top == 10))] = top


def _convert(values: numpy.ndarray, out_of: numpy.ndarray, stated: Scale | None) -> int:
    """Convert the ratings that state another scale than most have, in place, and count them."""
    is_stated = ~numpy.isnan(out_of) & ~numpy.isnan(values)
    if not is_stated.any():
        return 0
    bare = values[numpy.isnan(out_of) & ~numpy.isnan(values)]
    if stated:
        top = max(stated)
    elif len(bare) > is_stated.sum():
        top = _usual_top(numpy.quantile(bare, 0.75))
    else:
        top = Counter(out_of[is_stated].tolist()).most_common(1)[0][0]
    is_other = is_stated & (out_of != top)
    is_thumb = is_other & (out_of == 1)  # Among stars, "no" is no rating.
    values[is_thumb] = math.nan
    values[is_other] *= top / out_of[is_other]
    out_of[is_stated] = top
    return int((is_other & ~is_thumb).sum())


def _find_scale(values: numpy.ndarray, out_of: numpy.ndarray, tones: numpy.ndarray) -> Scale:
    """Find the lowest and highest numbers that are ratings, and not codes or totals."""
    is_rated = ~numpy.isnan(values)
    values, out_of, tones = values[is_rated], out_of[is_rated], tones[is_rated]
    is_stated = ~numpy.isnan(out_of)
    if not values.size:
        return Scale(1, 5)
    top = _find_top(values, tones)
    if is_stated.any() and (2 * is_stated.sum() >= len(values) or out_of[is_stated][0] > top):
        top = float(out_of[is_stated][0])
    points = set(numpy.unique(values[values <= top]).tolist())
    highest = max(points, default=0)
    if highest > 0 and -highest in points:
        return Scale(-highest, highest)
    if points >= {0, 1, 2, 3} and highest <= 4:
        return Scale(0, highest)
    # A zero is a rating on the longer scales, unless its texts are kinder than the next ones'.
    is_zero, is_next = values == 0, (values > 0) & (values <= 0.3 * top)
    is_zero_a_rating = top == 1 or (top >= 10 and _gap(tones[is_zero], tones[is_next]) < _SURE)
    if top == 1 or (is_zero.any() and (is_zero_a_rating or (is_zero & is_stated).any())):
        return Scale(0, top)
    return Scale(min((point for point in points if 0 < point < 1), default=1), top)


def _find_top(values: numpy.ndarray, tones: numpy.ndarray) -> float:
    plain = values[(values >= 0) & (values <= 100) & ~numpy.isin(values, _CODES)]
    if not plain.size:
        return 100
    if (plain > 10).mean() > 0.2:
        return _usual_top(numpy.quantile(plain, 0.95))
    plain = plain[plain <= 10]
    if plain.max() <= 1 and (values < 1).any():
        return 1
    above = plain[plain > 5]
    if not above.size:
        return 5
    is_five, is_above = values == 5, (values > 5) & (values <= 10)
    direction = _trend(numpy.where((values >= 1) & (values <= 5), values, math.nan), tones)
    # How much further along the scale the texts of the higher numbers are than those of the fives.
    advance = direction * _gap(tones[is_above], tones[is_five])
    could_be_codes = len(plain) >= _ENOUGH and len(above) < len(plain) / 3 and is_five.any()
    has_gap = set(above.tolist()) <= {8, 9}
    has_cliff = is_five.sum() >= max(3 * len(above), _ENOUGH)
    if could_be_codes and (advance <= -_SURE or ((has_gap or has_cliff) and advance < _SURE)):
        return 5
    return float(above.max()) if len(plain) >= _ENOUGH and above.max() in (6, 7) else 10


def _usual_top(value: float) -> float:
    return next((top for top in (5, 10, 20, 50) if value <= top), 100)


def _trend(values: numpy.ndarray, tones: numpy.ndarray) -> int:
    """Return 1 if higher numbers surely go with kinder texts, -1 if with harsher ones, or 0."""
    is_rated = (values >= -10) & (values <= 100) & ~numpy.isin(values, _CODES)
    is_rated &= ~numpy.isnan(tones)
    values, tones = values[is_rated], tones[is_rated]
    if not values.size or not numpy.ptp(values) or not numpy.ptp(tones):
        return 0
    correlation = numpy.corrcoef(values, tones)[0, 1]
    is_sure = abs(correlation) >= max(_LEAST_CORRELATION, _SURE / math.sqrt(len(values)))
    return int(numpy.sign(correlation)) if is_sure else 0


def _gap(tones: numpy.ndarray, others: numpy.ndarray) -> float:
    """Return by how many standard errors some texts are kinder than others."""
    tones, others = tones[~numpy.isnan(tones)], others[~numpy.isnan(others)]
    if min(len(tones), len(others)) < 5:
        return 0.0
    error = math.sqrt(tones.var() / len(tones) + others.var() / len(others))
    return float(tones.mean() - others.mean()) / max(error, 0.01)
