"""Fetch the public corpora listed in sources.tsv, and verify them.

Usage: python recipes/fetch.py FOLDER PREFIX...

With SPACY_CNN_DATA set, files are copied from that folder instead of downloaded. `spacy project
assets` cannot serve: it keeps a file with a wrong checksum, and cannot reach into an archive.

In the `file` column, "a.zip!b" is the member b of a.zip. A name ending in "/" is a folder, from
which a function in BUILDERS makes the file. A built file is kept whatever its checksum, which
depends on the compressor too: the commit pins its content.
"""

import csv
import gzip
import hashlib
import io
import os
import re
import sys
import tarfile
import zipfile
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from spacy_cnn.files.output import atomic_write

with Path(__file__).with_name("sources.tsv").open(encoding="utf-8") as lines:
    SOURCES = {source["path"]: source for source in csv.DictReader(lines, delimiter="\t")}


@lru_cache(maxsize=2)
def download(url: str) -> bytes:
    """Read an address. The last two are kept, as an archive's members are listed together."""
    with urlopen(url, timeout=60) as response:
        return response.read()


def read_source(path: str) -> bytes:
    """Download or build one file."""
    repository, commit, file = (SOURCES[path][key] for key in ("repository", "commit", "file"))
    if file in BUILDERS:
        data = download(f"https://github.com/{repository}/archive/{commit}.zip")
        archive = zipfile.ZipFile(io.BytesIO(data))
        # GitHub puts everything in one top folder, which is left out of the names.
        members = {member.partition("/")[2]: member for member in sorted(archive.namelist())}
        files = {name: archive.read(members[name]) for name in members if name.startswith(file)}
        return BUILDERS[file](files, path)
    file, _, member = file.partition("!")
    data = download(f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(file)}")
    return zipfile.ZipFile(io.BytesIO(data)).read(member) if member else data


def build_imdb(files: dict[str, bytes], path: str) -> bytes:
    """Pack the training reviews whose id mod 5 is not 4, and the test reviews where it is 0."""
    packed = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w") as archive,
    ):
        for name, data in files.items():
            match = re.fullmatch(r"aclImdb/(train|test)/(?:pos|neg)/(\d+)_\d+\.txt", name)
            if match and int(match[2]) % 5 < {"train": 4, "test": 1}[match[1]]:
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def build_propbank(files: dict[str, bytes], path: str) -> bytes:
    """Give PropBank's skeletons the words and split of UD English EWT.

    The columns are word, tag, frame file, roleset, and then the roles. A sentence is left out if
    the two differ on its length, or on over a fifth of its tags and more than one.
    """
    skeletons = {}
    for name, data in files.items():
        if match := re.fullmatch(r"data/google/ewt/(\w+)/\d+/(.+)\.xml\.gold_skel", name):
            for i, block in enumerate(re.split(r"\n\s*\n", data.decode().strip()), 1):
                rows = [line.split() for line in block.splitlines()]
                skeletons[f"{match[1]}-{match[2]}-{i:04}"] = rows
    treebank = read_source(f"tagging/ud_english_ewt/en_ewt-ud-{Path(path).stem}.conllu").decode()
    lines = []
    for key, block in re.findall(r"^# sent_id = (\S+)\n((?:.+\n)+)", treebank, re.MULTILINE):
        tokens = [line.split("\t") for line in re.findall(r"^\d+\t.*", block, re.MULTILINE)]
        if len(skeletons.get(key, ())) == len(tokens):
            pairs = list(zip(tokens, skeletons[key], strict=True))
            if sum(token[4] != row[4] for token, row in pairs) <= max(1, len(pairs) / 5):
                rows = ("\t".join([token[1], row[4], *row[6:]]) for token, row in pairs)
                lines += [f"# sent_id = {key}", *rows, ""]
    return "".join(f"{line}\n" for line in lines).encode()


BUILDERS = {"aclImdb/": build_imdb, "data/google/ewt/": build_propbank}


def main(folder: Path, prefixes: tuple[str, ...]) -> None:
    """Fetch the files whose paths start with any of the prefixes, unless they are there."""
    mirror = os.environ.get("SPACY_CNN_DATA")
    for name in (name for name in SOURCES if name.startswith(prefixes)):
        path, checksum = folder / name, SOURCES[name]["md5"]
        is_built = not mirror and SOURCES[name]["file"] in BUILDERS
        if path.exists() and (is_built or hashlib.md5(path.read_bytes()).hexdigest() == checksum):
            continue
        data = (Path(mirror) / name).read_bytes() if mirror else read_source(name)
        if hashlib.md5(data).hexdigest() != checksum:
            if not is_built:
                sys.exit(f"{name} does not match its checksum.")
            print(f"{name} was built, but is not byte for byte the copy that was measured.")
        with atomic_write(path) as draft:
            draft.write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
