"""Fetch the public corpora listed in sources.tsv, and verify them.

Usage: python recipes/fetch.py FOLDER PREFIX...

With SPACY_CNN_DATA set, files are copied from that folder instead of downloaded. `spacy project
assets` cannot serve: it keeps a file with a wrong checksum, and cannot reach into an archive.
"""

import csv
import hashlib
import io
import os
import sys
import zipfile
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from spacy_cnn.files.output import whole

SOURCES = Path(__file__).parent / "sources.tsv"
HOST = "https://raw.githubusercontent.com"


@lru_cache(maxsize=1)
def download(url: str) -> bytes:
    """Read an address. The last one is kept, as an archive's members are listed together."""
    with urlopen(url, timeout=60) as response:
        return response.read()


def read_source(source: dict[str, str]) -> bytes:
    """Return one file's bytes. In `file`, "a.zip!b" is the member b of a.zip."""
    if mirror := os.environ.get("SPACY_CNN_DATA"):
        return (Path(mirror) / source["path"]).read_bytes()
    if not source["repository"]:
        sys.exit(f"{source['path']} has no address, so put it there yourself: {source['file']}.")
    file, _, member = source["file"].partition("!")
    data = download(f"{HOST}/{source['repository']}/{source['commit']}/{quote(file)}")
    return zipfile.ZipFile(io.BytesIO(data)).read(member) if member else data


def main(folder: Path, prefixes: tuple[str, ...]) -> None:
    """Fetch the files whose paths start with any of the prefixes, unless they are there."""
    with SOURCES.open(encoding="utf-8") as lines:
        sources = list(csv.DictReader(lines, delimiter="\t"))
    for source in (source for source in sources if source["path"].startswith(prefixes)):
        path = folder / source["path"]
        if path.exists() and hashlib.md5(path.read_bytes()).hexdigest() == source["md5"]:
            continue
        data = read_source(source)
        if hashlib.md5(data).hexdigest() != source["md5"]:
            sys.exit(f"{source['path']} does not match its checksum.")
        with whole(path) as draft:
            draft.write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
