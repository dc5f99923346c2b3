"""Undoing HTML and mojibake in a text, while keeping the way back to its own offsets."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..files.text import replace_surrogates

_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|details|div|dl|dt|fieldset"
    "|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|li|main|nav|ol|option|p|pre|section"
    "|summary|table|tbody|td|tfoot|th|thead|title|tr|ul"
)
_INLINE_TAGS = (
    "a|abbr|b|bdi|big|button|cite|code|col|colgroup|del|dfn|em|font|i|iframe|img|input|ins|kbd"
    r"|label|link|mark|meta|nobr|q|s|samp|small|span|strike|strong|sub|sup|time|tt|u|var|wbr|\w:\w+"
)
# Only HTML's tags, with real attributes, so that "<sigh>" and "a <b but c> d" stay text.
_TAG_END = r"(?:(?:\s+(?:nowrap|hidden|open))?(?:\s+[\w:-]+ ?=[^<>]*|\s*/?)>)"
_MARKUP = re.compile(
    r"<(?P<code>script|style)\b[^<>]*>(?:(?!<(?P=code)\b).)*?</(?P=code)\s*>"
    rf"|(?P<break></?(?:{_BLOCK_TAGS}){_TAG_END}|&lt;br ?/?&gt;)"
    rf"|</?(?:{_INLINE_TAGS}){_TAG_END}|<\w+\s+[\w:-]+=[\"'][^<>]*>|</\w+>"
    r"|<!--(?:(?!<!--).)*?-->|<(?:!doctype|\?xml)[^<>]*>"
    r"|(?P<entity>&(?:amp;)?(?:#\d{1,7}|#x[\da-f]{1,6}|\w{2,8});)",
    re.IGNORECASE | re.DOTALL,
)
# Garbled text has several characters in place of one, and no ASCII among them but a space.
_FOREIGN_RUN = re.compile(r"[^\0-\x7f]{2,64}")


class Edit(NamedTuple):
    """The characters to replace, and their replacement."""

    start: int
    end: int
    text: str


class Cleaned(NamedTuple):
    """A text, and where each of its characters starts and ends in the text that it came from."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Map a span's offsets back."""
        return self.starts[start], self.ends[end - 1]


def clean(text: str) -> Cleaned:
    """Resolve HTML tags and entities, and mend UTF-8 that was read in another encoding."""
    cleaned = Cleaned(replace_surrogates(text), range(len(text)), range(1, len(text) + 1))
    if "<" in text or "&" in text:
        cleaned = _apply(cleaned, map(_resolve_markup, _MARKUP.finditer(cleaned.text)))
    if not cleaned.text.isascii():
        cleaned = _apply(cleaned, _find_mojibake(cleaned.text))
        hyphens = re.finditer("\xad", cleaned.text)  # Soft ones, which lie unseen inside words.
        cleaned = _apply(cleaned, (Edit(*hyphen.span(), "") for hyphen in hyphens))
        cleaned = cleaned._replace(text=cleaned.text.replace("\xa0", " "))
    return cleaned


def _resolve_markup(match: re.Match) -> Edit:
    if match["entity"]:
        return Edit(*match.span(), html.unescape(html.unescape(match[0])))
    return Edit(*match.span(), "\n" if match["break"] else "")


def _find_mojibake(text: str) -> Iterator[Edit]:
    for run in _FOREIGN_RUN.finditer(text):
        if (fixed := _fix_encoding(run[0])) != run[0]:
            yield Edit(*run.span(), fixed)


@lru_cache(maxsize=4096)
def _fix_encoding(text: str) -> str:
    import ftfy  # Most texts never need it, and it is slow to import.

    return ftfy.fix_encoding(text)


def _apply(source: Cleaned, edits: Iterable[Edit]) -> Cleaned:
    """Make edits that come in order and do not overlap."""
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for start, end, text in edits:
        parts += [source.text[done:start], text]
        starts += [*source.starts[done:start], *[source.starts[start]] * len(text)]
        ends += [*source.ends[done:start], *[source.ends[end - 1]] * len(text)]
        done = end
    if not parts:
        return source
    return Cleaned(
        "".join(parts) + source.text[done:],
        [*starts, *source.starts[done:]],
        [*ends, *source.ends[done:]],
    )
