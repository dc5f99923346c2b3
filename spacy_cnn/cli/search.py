"""`spacy-cnn search` and `spacy-cnn ask`."""

import sys
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..files.output import check_outputs
from .terminal import open_texts, say, show

Model = Annotated[str, Argument(help="A saved or installed pipeline with a cnn_ranker.")]
AsJson = Annotated[bool, Option("--json", help="Write a line of JSON for each.")]


def search(
    model: Model,
    index: Annotated[Path, Argument(help="The index file to search, or to write.")],
    queries: Annotated[
        list[str] | None,
        Argument(help="What to search for. - reads a query from each line of input."),
    ] = None,
    collection: Annotated[
        Path | None, Option(help="Index these texts first: any file that analyze reads.")
    ] = None,
    count: Annotated[int, Option("--count", "-n", min=1, help="Texts to list a query.")] = 10,
    keywords: Annotated[
        float | None, Option(min=0, max=1, help="BM25's weight in the blend. Default: 0.6.")
    ] = None,
    text_column: Annotated[str | None, Option(help="The collection's column of texts.")] = None,
    as_json: AsJson = False,
) -> None:
    """Index a collection once, and find the texts that answer a query."""
    if not queries and not collection:
        raise ValueError("Give a query, or a --collection to index.")
    if collection:
        check_outputs([index], [collection])

    import spacy

    from ..files.writers import to_json
    from ..retrieval import Index, find_ranker
    from ..retrieval.index import KEYWORD_WEIGHT, is_index

    if collection and index.is_file() and not is_index(index):
        raise ValueError(
            f"{index} is not an index, so it will not be replaced. Choose another name."
        )
    ranker = find_ranker(spacy.load(model))
    if collection:
        with open_texts(collection, text_column) as texts:
            searcher = Index.build(ranker, texts)
        searcher.save(index)
        say(f"{index}: {len(searcher.texts):,} texts")
    else:
        searcher = Index.load(ranker, index)
    for query in _read_queries(queries or []):
        hits = searcher.search(query, count, KEYWORD_WEIGHT if keywords is None else keywords)
        if as_json:
            rows = [{"row": hit.number + 1, "score": hit.score, "text": hit.text} for hit in hits]
            typer.echo(to_json({"query": query, "hits": rows}))
            continue
        show(query)
        for hit in hits:
            show(f"  {hit.score:5.2f}  row {hit.number + 1}: {hit.text[:200]}")


def ask(
    model: Model,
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
