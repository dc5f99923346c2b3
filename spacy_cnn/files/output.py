"""Writing a file whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Give a draft path to write to, which replaces `path` only if the block finishes."""
    if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        if path.exists():
            draft.touch(mode=path.stat().st_mode)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
