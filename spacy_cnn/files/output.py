"""Atomic writes: a file or folder is replaced completely or not at all."""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_WORKSPACE = ".spacy-cnn-{}.partial"
_LOCK, _CLAIMED = ".spacy-cnn-lock", ".spacy-cnn-claimed"
_PAUSES = (0.05, 0.2, 0.75, 2)  # Seconds.


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, to write where one cannot, over an input, or twice to one file."""
    written = [path for path in outputs if path is not None]
    read = [os.fstat(0) if str(path) == "-" else path.stat() for path in inputs if path is not None]
    for path in written:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # Names a loop of links.
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Give the name of a file to write.")
        folder = next(folder for folder in path.resolve().parents if folder.exists())
        is_stream = path.exists() and not path.is_file()
        if not folder.is_dir():
            raise ValueError(f"Cannot write {path}: part of its path is a file.")
        if not is_stream and not os.access(folder, os.W_OK):
            raise ValueError(f"Cannot write {path}: its folder is read-only.")
        if path.is_file() and any(os.path.samestat(path.stat(), status) for status in read):
            raise ValueError(f"{path} is also an input. Write the result to another file.")
        if path.is_file():
            _check_replaceable(path)
    names = [str(path.resolve()) for path in written]
    ignores_case = sys.platform in ("win32", "darwin")
    if len({name.casefold() if ignores_case else name for name in names}) < len(names):
        raise ValueError("Two results would go to the same file. Give each its own.")


def _check_replaceable(path: Path) -> None:
    """Windows cannot replace a file that Excel has open, which would show only at the end."""
    try:
        os.close(os.open(path, os.O_WRONLY))
    except PermissionError:
        raise ValueError(
            f"Cannot write {path}: it is read-only, or open in another program."
        ) from None


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path. The file or folder made there replaces `path` on success.

    The draft lies in a hidden folder beside `path`. If a killed process leaves that behind,
    the next write there removes it. A failure to write raises an OSError that names `path`.
    """
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            yield path  # A device or a pipe cannot be replaced.
            return
        target = path.resolve()
        with _workspace(target.parent) as folder:
            draft = folder / target.name
            if target.is_file():
                draft.touch(0o600)
                shutil.copymode(target, draft)
            yield draft
            sync(draft)
            _replace(draft, target)
    except (ValueError, ChildProcessError):
        raise
    except Exception as error:
        # Torch and XlsxWriter raise other errors while they handle the system's.
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__context__
        if not isinstance(cause, OSError):
            raise
        is_ours = cause.filename is None or _WORKSPACE.partition("{")[0] in str(cause.filename)
        name = str(path) if is_ours else cause.filename
        reason = os.strerror(cause.errno) if cause.errno else str(cause)
        raise OSError(cause.errno, reason, name) from error


def sync(draft: Path) -> None:
    """Flush a draft to its disk, which may say only now that it is full.

    Of results that belong together, flush the outer drafts before the inner one replaces its file.
    """
    for file in (draft, *draft.rglob("*")):
        if file.is_file() and not file.is_symlink():
            # Windows flushes only a file that is open for writing.
            with file.open("ab" if sys.platform == "win32" else "rb") as stream:
                os.fsync(stream.fileno())


@contextmanager
def _workspace(parent: Path) -> Iterator[Path]:
    """Yield a new hidden folder, locked while it is in use, and remove any that were abandoned."""
    parent.mkdir(parents=True, exist_ok=True)
    for folder in parent.glob(_WORKSPACE.format("*")):
        if _is_abandoned(folder):
            shutil.rmtree(folder, ignore_errors=True)
    folder = parent / _WORKSPACE.format(uuid.uuid4().hex[:8])
    try:
        folder.mkdir()
        # Windows can neither rename nor remove an open file, so the lock is closed first.
        with (folder / _LOCK).open("wb") as lock:
            if _try_lock(lock):
                (folder / _CLAIMED).touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    """Tell whether a folder was once locked, and no longer is."""
    with suppress(OSError):
        if (folder / _CLAIMED).exists():
            with (folder / _LOCK).open("r+b") as lock:
                return _try_lock(lock)
    return False


def _try_lock(file: IO[bytes]) -> bool:
    """Lock a file until it is closed or the process dies, and tell whether that could be done."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)  # May reach beyond the file's end.
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (OSError, ImportError):
        return False
    return True


def _replace(draft: Path, target: Path) -> None:
    try:
        if draft.is_dir() and target.is_dir():
            _swap_folders(draft, target)
        else:
            _retry(lambda: draft.replace(target))
    except PermissionError:
        if sys.platform != "win32" or not target.exists():
            raise
        # Someone opened the earlier result meanwhile, which must not cost them the new one.
        kept = target.with_stem(f"{target.stem}.new-{uuid.uuid4().hex[:8]}")
        draft.rename(kept)
        raise ValueError(
            f"Cannot replace {target}: it is open in another program. The result is in {kept}."
        ) from None


def _retry(rename: Callable[[], Path]) -> Path:
    """Rename patiently: Windows refuses while any program, even a virus scanner, has it open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return rename()
        time.sleep(pause)
    return rename()


def _swap_folders(draft: Path, target: Path) -> None:
    # No portable call swaps two folders, so the earlier one waits where a kill leaves it in sight.
    earlier = target.with_name(f"{target.name}.earlier-{uuid.uuid4().hex[:8]}")
    shutil.copymode(target, draft)
    try:
        _retry(lambda: target.rename(earlier))
        _retry(lambda: draft.rename(target))
    finally:
        if earlier.exists():
            earlier.rename(draft if target.exists() else target)
