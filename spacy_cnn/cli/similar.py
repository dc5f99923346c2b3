"""`spacy-cnn similar`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .terminal import open_texts, show


def similar(
    words: Annotated[list[str], Argument(help="The words whose neighbours to list.")],
    among: Annotated[
        Path, Option(help="The text whose words are the candidates: any file that analyze reads.")
    ],
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            help="A pipeline, or a .bin file of spacy pretrain. Default: the bundled vectors.",
        ),
    ] = None,
    count: Annotated[int, Option("--count", "-n", min=1, help="Neighbours a word.")] = 10,
    text_column: Annotated[str | None, Option(help="The texts' column, in a table.")] = None,
) -> None:
    """List each word's nearest neighbours among the words of a text, with their cosines."""
    from ..inspection import WordSpace

    with open_texts(among, text_column) as texts:
        found = WordSpace.load(model).neighbours(words, texts, count)
    for word, neighbours in zip(words, found, strict=True):
        show(f"{word}: " + ", ".join(f"{other} {cosine:.2f}" for other, cosine in neighbours))
