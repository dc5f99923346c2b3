"""`spacy-cnn search` and `spacy-cnn ask`."""

import os
import re
import sys
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..files.output import check_outputs
from .terminal import say, show

AsJson = Annotated[bool, Option("--json", help="Write a line of JSON for each.")]


def search(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="[MODEL] FILE [QUERIES]...",
            help="A MODEL if any, a FILE, and QUERIES. MODEL is a saved or installed pipeline with "
            "a cnn_ranker, in place of the bundled English encoder. FILE is an index, or else a "
            "collection to search without saving one. - reads a query from each line of input.",
        ),
    ],
    collection: Annotated[
        Path | None,
        Option(help="Index this first, into FILE: any file that analyze reads or writes."),
    ] = None,
    count: Annotated[int, Option("--count", "-n", min=1, help="Texts to list a query.")] = 10,
    keywords: Annotated[
        float | None, Option(min=0, max=1, help="BM25's weight in the blend. Default: 0.5.")
    ] = None,
    text_column: Annotated[
        str | None,
        Option(help="The collection's column of texts. Of an analysis, search these instead."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the texts, or the judgements of an analysis, that answer a query."""
    model, file, queries = _split_arguments(arguments, collection)
    if not queries and not collection:
        raise ValueError("Give a query, or a --collection to index.")
    if collection:
        check_outputs([file], [collection])

    import spacy

    from ..files.writers import to_json
    from ..retrieval import Index, find_ranker
    from ..retrieval.index import KEYWORD_WEIGHT, is_index

    is_other_file = file.is_file() and not is_index(file)
    if collection and is_other_file:
        raise ValueError(
            f"{file} is not an index, so it will not be replaced. Choose another name."
        )
    ranker = find_ranker(spacy.load(model)) if model else None
    if collection or is_other_file:
        from .collection import read_collection

        texts, details = read_collection(collection or file, text_column)
        index = Index.build(ranker, texts, details=details)
        if collection:
            index.save(file)
        say(f"{file}: {len(texts):,} {'judgements' if details else 'texts'}")
    else:
        index = Index.load(ranker, file)
    for query in _read_queries(queries):
        hits = [
            {"row": number + 1, "score": score, "text": text}
            | dict(index.details[number] if index.details else {})
            for number, score, text in index.search(
                query, count, KEYWORD_WEIGHT if keywords is None else keywords
            )
        ]
        if as_json:
            typer.echo(to_json({"query": query, "hits": hits}))
            continue
        show(query)
        for hit in hits:
            show(_describe(hit))


def ask(
    model: Annotated[str, Argument(help="A saved or installed pipeline with a cnn_ranker.")],
    facts: Annotated[Path, Argument(help="A table of subject, relation and object.")],
    questions: Annotated[
        list[str], Argument(help="What to ask. - reads a question from each line of input.")
    ],
    as_json: AsJson = False,
) -> None:
    """Answer questions from a table of facts, or say that it has no answer."""
    import spacy

    from ..files.writers import to_json
    from ..retrieval import FactTable, find_ranker, read_facts

    table = FactTable(find_ranker(spacy.load(model)), read_facts(facts))
    for question in _read_queries(questions):
        try:
            answer = table.ask(question)
        except ValueError as error:  # One question too long must not end a stream of them.
            answer = None
            say(str(error))
        values, used = (answer.values, answer.facts) if answer else ([], [])
        if as_json:
            rows = [fact._asdict() for fact in used]
            typer.echo(to_json({"question": question, "answers": values, "facts": rows}))
        else:
            show("; ".join(values) or "No answer in the table.")
            for fact in used[:1]:
                say(f"  from: {', '.join(fact)}" + ", …" * (len(used) > 1))


def _split_arguments(
    arguments: list[str], collection: Path | None
) -> tuple[str | None, Path, list[str]]:
    """Return the model, if the first argument is one, then the file and the queries."""
    from importlib.metadata import entry_points

    first, *rest = arguments
    # Unlike Path's, these take a query that is too long to be a file's name.
    is_file, is_folder = os.path.isfile(first), os.path.isdir(first)  # noqa: PTH112, PTH113
    if is_folder or first in entry_points(group="spacy_models").names:
        if is_file:
            raise ValueError(
                f"{first} is both an installed pipeline and a file. Write ./{first} for the file, "
                "or rename the file to use the pipeline."
            )
        if not rest or (is_folder and not Path(first, "config.cfg").is_file()):
            raise ValueError(f"Name a file to search, alone or after a saved model, not {first}.")
        return first, Path(rest[0]), rest[1:]
    if not is_file:
        if not collection or (rest and rest[0].endswith(".index")):
            raise ValueError(f"There is no file or model {first!r}. Name one before the queries.")
        if not re.search(r"\.[A-Za-z]\w*$", first):
            raise ValueError(
                f"{first!r} could be a query, a missing model or a new index. Start with a name "
                f"such as texts.index to save one, or with {collection} and no --collection."
            )
    return None, Path(first), rest


def _describe(hit: dict[str, Any]) -> str:
    labels = ", ".join(str(hit[name]) for name in ("polarity", "theme") if hit.get(name))
    line = f"  {hit['score']:5.2f}  row {hit['row']}: {hit['text'][:200]}"
    return f"{line}  [{labels}]" if labels else line


def _read_queries(given: list[str]) -> Iterator[str]:
    for query in given:
        yield from _read_input_lines() if query == "-" else [query]


def _read_input_lines() -> Iterator[str]:
    """Yield each line as it comes. Its encoding is found as a file's is, from what comes first."""
    from ..files.sources import wrap_read_errors
    from ..files.text import find_encoding, read_lines

    with wrap_read_errors("standard input"):
        raw: Any = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        stream = BufferedReader(raw, buffer_size=2**20)  # To see more of a file than 8 kB.
        if start := stream.peek():
            encoding = find_encoding(lambda: BytesIO(start))
            for line in read_lines(lambda: stream, encoding):
                yield line.lstrip("\ufeff").rstrip("\r\n")  # Joined files each start with a BOM.
