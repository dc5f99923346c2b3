"""A table that is written and read a batch at a time, and moves to disk when it is large."""

import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO

import pyarrow
from pyarrow import ipc

from ..concurrency import ProcessLock

_IN_MEMORY = 2_000_000  # Bytes, compressed.


class Spool:
    """Compressed record batches. Their file has no name, so not even a killed process leaves it."""

    def __init__(self, schema: pyarrow.Schema) -> None:
        """Start with no rows."""
        self.schema = schema
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._ends = [0]
        self._lock = ProcessLock()
        weakref.finalize(self, _close, self._file)

    def append(self, batch: pyarrow.RecordBatch) -> None:
        """Add a batch, which may be empty."""
        sink = pyarrow.BufferOutputStream()
        options = ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with ipc.new_stream(sink, self.schema, options=options) as writer:
            writer.write_batch(batch)
        try:
            with self._lock:
                self._file.seek(self._ends[-1])
                self._file.write(sink.getvalue())
                self._file.flush()
                self._ends.append(self._file.tell())
        except OSError as error:
            reason = f"{error.strerror}. Set TMPDIR to another folder for temporary files"
            raise OSError(error.errno, reason, tempfile.gettempdir()) from error

    def __len__(self) -> int:
        """Count the batches."""
        return len(self._ends) - 1

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pyarrow.RecordBatch]:
        """Yield the batches as they were added, unpacking only the named columns."""
        names = list(columns or self.schema.names)
        indices = [self.schema.get_field_index(name) for name in names]
        options = ipc.IpcReadOptions(included_fields=indices, use_threads=False)
        for start, end in zip(self._ends, self._ends[1:], strict=False):
            with self._lock:
                self._file.seek(start)
                packed = self._file.read(end - start)
            yield ipc.open_stream(packed, options=options).read_next_batch().select(names)

    def read(self, columns: Sequence[str] | None = None) -> pyarrow.Table:
        """Return the named columns, or all, in memory."""
        schema = pyarrow.schema(map(self.schema.field, columns or self.schema.names))
        return pyarrow.Table.from_batches(self.batches(columns), schema)

    def __reduce__(self) -> tuple:
        """Pickle as the batches."""
        return Spool, (self.schema,), None, self.batches()

    def extend(self, batches: Iterator[pyarrow.RecordBatch]) -> None:
        """Add several batches."""
        for batch in batches:
            self.append(batch)


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing tries the failed write again.
        file.close()
