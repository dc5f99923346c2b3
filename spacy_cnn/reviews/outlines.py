"""The `topics` argument that `analyze`, `aggregate` and Spark share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..themes import Outline, check_outline, read_outline

Topics = Mapping[str, Any] | str | os.PathLike[str]
"""A topics file, or what one would hold."""


def load_outline(topics: Topics | None) -> Outline | None:
    """Read or check the user's topics, if there are any."""
    if isinstance(topics, str | os.PathLike):
        return read_outline(Path(topics))
    return None if topics is None else check_outline(topics)
