"""Full disks, signals and damaged bytes, each at a chosen moment or place."""

import io
import multiprocessing
import os
import resource
import select
import signal
import sys
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from types import SimpleNamespace

from hypothesis import strategies as st

from spacy_cnn.cli import main


@contextmanager
def full_disk(size):
    """Fail every write beyond this size of file. Messages wait until there is room."""
    limits, messages = resource.getrlimit(resource.RLIMIT_FSIZE), io.StringIO()
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with redirect_stderr(messages):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        sys.stderr.write(messages.getvalue())


def snapshot(folder="."):
    """Return every file's content, and the names of hidden folders."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() or path.name[0] == ".")
    return {str(path): path.is_file() and path.read_bytes() for path in paths}


def forked(*arguments, stdout=os.devnull, prepare=lambda: None, room=resource.RLIM_INFINITY):
    """Run `spacy-cnn` in a process group of its own, and wait until all of the group has ended."""
    messages, written = os.pipe()

    def run():
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup it is ignored.
        sys.stdout, sys.stderr = Path(stdout).open("w"), os.fdopen(written, "w", 1)  # noqa: SIM115
        sys.argv = ["spacy-cnn", *map(str, arguments)]
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        prepare()
        main()

    process, err = multiprocessing.get_context("fork").Process(target=run), b""
    process.start()
    os.close(written)
    while select.select([messages], [], [], 900)[0]:  # Only a hang takes so long.
        if not (more := os.read(messages, 4096)):
            os.close(messages)
            process.join()
            return SimpleNamespace(status=process.exitcode, err=err.decode())
        err += more
    os.killpg(process.pid, signal.SIGKILL)
    raise AssertionError(f"A process is still running: {err}")


@st.composite
def damage(draw, content):
    """Cut the bytes short, or change, drop or add some: most often near either end."""
    near = st.integers(0, min(len(content) - 1, 700))
    offset = draw(
        near | near.map(lambda i: len(content) - 1 - i) | st.integers(0, len(content) - 1)
    )
    head, byte, tail = content[:offset], content[offset], content[offset + 1 :]
    changed = bytes([byte ^ draw(st.integers(1, 255))])
    return draw(
        st.sampled_from([b"", changed + tail, tail, changed + content[offset:]]).map(head.__add__)
    )
