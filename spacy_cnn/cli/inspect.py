"""`spacy-cnn inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..files.output import check_outputs
from .terminal import open_texts, say, show


def inspect(
    model: Annotated[str, Argument(help="A saved or installed pipeline with a classifier.")],
    corpus: Annotated[
        Path | None,
        Argument(help="Texts in which to find each filter's top n-grams: .spacy, CSV, lines…"),
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", "-t", help="A text whose class to explain.")
    ] = None,
    html: Annotated[Path | None, Option(help="Also write it all as an HTML page.")] = None,
    count: Annotated[int, Option("--count", "-n", min=1, help="N-grams to list for each.")] = 5,
    label: Annotated[
        str | None, Option(help="The class to explain. Default: the predicted.")
    ] = None,
    component: Annotated[str | None, Option(help="Which classifier, if there are several.")] = None,
    text_column: Annotated[str | None, Option(help="The texts' column, in a table.")] = None,
) -> None:
    """Show what a classifier's filters respond to, and the n-grams that decided a text's class."""
    if corpus is None and not text:
        raise ValueError("Name a file of texts, or give a --text to explain.")
    check_outputs([html], [corpus])

    import spacy

    from ..inspection import Inspector, write_inspection

    inspector, filters = Inspector(spacy.load(model), component), []
    explanations = [inspector.explain(string, label) for string in text or ()]
    if corpus:
        with open_texts(corpus, text_column) as texts:
            filters = inspector.filters(texts, count)
    for learnt in filters:
        about = f"width {learnt.width}" + (f", for {learnt.label}" if learnt.label else "")
        top_ngrams = " | ".join(ngram for ngram, _ in learnt.ngrams)
        show(f"filter {learnt.number} ({about}): {top_ngrams}")
    for explanation in explanations:
        doc, name = explanation.doc, explanation.label
        show(f"{name} ({doc.cats[name]:.0%}): {doc.text[:200]}")
        for ngrams in explanation.sides(count).values():
            for ngram, share in ngrams:
                show(f"  {share:+.2f}  {ngram}")
    if html:
        write_inspection(html, filters, explanations, count)
        say(f"Page: {html}")
