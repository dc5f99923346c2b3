"""Reading and checking the values in annotated files: texts, labels, offsets and lists."""

import ast
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ..files.table import is_blank
from ..files.text import replace_surrogates

LONGEST_TEXT = 1_000_000
"""Characters. This is spaCy's default limit."""

TOO_LONG = f"a text is over {LONGEST_TEXT:,} characters long"

LONGEST_RECORD = 50_000
"""Characters in a Python list, or in a line that holds a sentence and its terms."""

TEXT_NAMES = ("text", "sentence", "review", "reviewtext", "reviewbody", "comment", "feedback")
"""The usual names of a column of annotated texts, normalised."""

POLARITIES = {
    **dict.fromkeys(["positive", "pos", "+"], "positive"),
    **dict.fromkeys(["negative", "neg", "-"], "negative"),
    **dict.fromkeys(["neutral", "neu", "neut"], "neutral"),
    "conflict": "conflict",
}
"""The standard name for each case-folded spelling of a polarity."""


@contextmanager
def locate_errors(location: str) -> Iterator[None]:
    """Turn the errors that a malformed record causes into a ValueError that says where it is."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{location}: {error} is missing or unknown") from error
    except (TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ValueError(f"{location} is not laid out as its format is ({error})") from error
    except ValueError as error:
        raise ValueError(f"{location}: {error}") from error


def read_text(value: Any) -> str:
    """Return a text that spaCy can store."""
    if not isinstance(value, str):
        raise ValueError(f"{reprlib.repr(value)} is not a text")
    if len(value) > LONGEST_TEXT:
        raise ValueError(TOO_LONG)
    return replace_surrogates(value)


def read_label(value: Any) -> str:
    """Return a label, with 1 and "1.0" alike, or "" if there is none."""
    if isinstance(value, list | dict):
        raise ValueError(f"{reprlib.repr(value)} is not a label")
    if is_blank(value):
        return ""
    name = unicodedata.normalize("NFC", replace_surrogates(str(value))).strip()
    return re.sub(r"^([-+]?\d+)\.0+$", r"\1", name.replace("−", "-"))


def is_polarity_label(label: str, renames: Mapping[str, str]) -> bool:
    """Tell whether a label, once renamed, is a known spelling of a polarity."""
    return renames.get(label, label).casefold() in POLARITIES


def is_opinion_label(label: str) -> bool:
    """Tell whether a label, such as "Opinion" or "OPINION_NEG", is for opinion words."""
    words = [word for word in split_label(label) if word not in POLARITIES]
    return words[:1] == ["opinion"]  # "No opinion" is a polarity.


def split_label(label: str) -> list[str]:
    """Return a label's words, case-folded."""
    return re.findall(r"[^\W_]+", label.casefold())


def commonest_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each label, case-folded, to its commonest spelling."""
    return {label.casefold(): label for label, _ in reversed(Counter(labels).most_common())}


def read_integer(value: Any) -> int:
    """Return a whole number, which a spreadsheet may have made "7" or 7.0."""
    with suppress(TypeError, ValueError, OverflowError):
        if float(value).is_integer():
            return int(float(value))
    raise ValueError(f"{reprlib.repr(value)} is not a whole number")


def read_printed(cell: str) -> Any:
    """Parse a list, an array or a dict as pandas writes it. An array has no commas."""
    return read_literal(re.sub(r"""(?<=['"])\s+(?=['"])""", ", ", cell))


def read_literal(text: str) -> Any:
    """Parse a list or a dict that is written as Python prints it."""
    if len(text) > LONGEST_RECORD:
        raise ValueError(f"a list is over {LONGEST_RECORD:,} characters long")
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        raise ValueError(f"cannot read the list {reprlib.repr(text)}") from None
