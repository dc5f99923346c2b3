"""Long runs without white space, on which spaCy's tokenizer takes quadratic time."""

import re

LONGEST_RUN = 128
"""Characters. No word is longer, and no tokenizer rule needs to see more to find an affix."""

_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN + 1},}}")


def find_cuts(text: str) -> list[int]:
    """Return the offsets at which to cut a text, so that no run is longer than `LONGEST_RUN`."""
    if max(map(len, text.split()), default=0) <= LONGEST_RUN:  # Far quicker than the search.
        return []
    return [
        cut
        for run in _RUN.finditer(text)
        for cut in range(run.start() + LONGEST_RUN, run.end(), LONGEST_RUN)
    ]
