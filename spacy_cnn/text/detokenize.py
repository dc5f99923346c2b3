"""Undo a corpus's tokenisation, so that models learn from text as people type it."""

import re
from collections.abc import Sequence

_JOINS_LEFT = re.compile(r"[.,!?;:%)\]]+$|['’](s|t|m|d|re|ve|ll)$|n['’]t$|-\w|/$", re.IGNORECASE)
_JOINS_RIGHT = frozenset("([$#/")
_CLITICS = frozenset({"s", "t", "m", "d", "re", "ve", "ll"})


def detokenize(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """Join tokens into a text, and return it with each token's character offsets."""
    parts, offsets, length = [], [], 0
    in_quotes, joins_next = False, True
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        splits_word = token in "'’" and following.lower() in _CLITICS
        closes_quote = token == '"' and in_quotes
        in_quotes ^= token == '"'
        if not (joins_next or splits_word or closes_quote or _JOINS_LEFT.match(token)):
            parts.append(" ")
            length += 1
        parts.append(token)
        offsets.append((length, length + len(token)))
        length += len(token)
        joins_next = splits_word or token in _JOINS_RIGHT or (token == '"' and in_quotes)
    return "".join(parts), offsets
