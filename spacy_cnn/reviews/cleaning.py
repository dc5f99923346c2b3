"""Making a review fit to tokenise, while keeping the way back to its own offsets."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..files.text import mend

_MARKUP = re.compile(
    r"(?P<break></?(?:br|p|div|li|ul|ol|tr|td|h[1-6]|hr)(?:\s+\w+=[^<>]{0,500})?\s?/?>"
    r"|&lt;br ?/?&gt;)"
    r"|(?P<style></?(?:a|b|i|u|em|strong|span|font|img)(?:\s+\w+=[^<>]{0,500})?>)"
    r"|(?P<entity>&(?:amp;)?(?:#\d{1,7}|#x[\da-f]{1,6}|\w{2,8});)",
    re.IGNORECASE,
)
_LONGEST_RUN = 64  # spaCy's tokenizer takes quadratic time on runs of punctuation or emoji.
_RUN = re.compile(rf"\S{{{_LONGEST_RUN}}}(?=\S)")


class Cleaned(NamedTuple):
    """A text, and where each of its characters starts and ends in the text that it came from."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Map a span's offsets back."""
        return self.starts[start], self.ends[end - 1]


def clean(text: str) -> Cleaned:
    """Resolve HTML tags and entities, and put a space into any very long run without one."""
    text = mend(text).replace("\xa0", " ")
    cleaned = Cleaned(text, range(len(text)), range(1, len(text) + 1))
    if "<" in text or "&" in text:
        cleaned = _replace(
            cleaned, ((*match.span(), _resolve(match)) for match in _MARKUP.finditer(text))
        )
    if max(map(len, cleaned.text.split()), default=0) > _LONGEST_RUN:
        cleaned = _replace(
            cleaned, ((match.end(), match.end(), " ") for match in _RUN.finditer(cleaned.text))
        )
    return cleaned


def _resolve(match: re.Match) -> str:
    if match["entity"]:
        return html.unescape(html.unescape(match[0])).replace("\xa0", " ")
    return "\n" if match["break"] else ""


def _replace(old: Cleaned, edits: Iterable[tuple[int, int, str]]) -> Cleaned:
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for start, end, new in edits:
        parts += [old.text[done:start], new]
        starts += [*old.starts[done:start], *[old.starts[start]] * len(new)]
        ends += [*old.ends[done:start], *[old.ends[end - 1]] * len(new)]
        done = end
    if not parts:
        return old
    return Cleaned(
        "".join(parts) + old.text[done:], [*starts, *old.starts[done:]], [*ends, *old.ends[done:]]
    )
