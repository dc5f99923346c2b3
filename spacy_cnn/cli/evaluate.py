"""`spacy-cnn evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .terminal import check_outputs


def evaluate(
    model: Annotated[str, Argument(help="A saved or installed pipeline, or 'bundled'.")],
    data: Annotated[
        Path, Argument(help="Gold docs: a .spacy file, or a folder of them.", exists=True)
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write the scores as JSON.")
    ] = None,
) -> None:
    """Print every score of a pipeline, including those that `spacy evaluate` does not show."""
    check_outputs([output], [data])

    import spacy
    from spacy.training import Corpus

    from ..files.output import whole
    from ..files.writers import to_json
    from ..reviews import Analyzer

    nlp = Analyzer().nlp if model == "bundled" else spacy.load(model)
    scores = nlp.evaluate(list(Corpus(data)(nlp)))
    if not any(
        isinstance(value, float) and name != "speed" and not name.startswith("token_")
        for name, value in scores.items()
    ):
        raise ValueError(f"{data} has none of the annotations that {nlp.pipe_names} predict.")
    typer.echo(format_scores(scores))
    if output:
        with whole(output) as draft:
            draft.write_bytes(to_json(scores))


def format_scores(scores: dict[str, Any], prefix: str = "") -> str:
    """Lay out nested scores one a line, as percentages."""
    lines = [
        format_scores(value, f"{prefix}{name}.")
        if isinstance(value, dict)
        else f"{prefix + name:<48}{value * (1 if name == 'speed' else 100):>10.2f}"
        for name, value in scores.items()
        if value is not None and value != {}
    ]
    return "\n".join(lines)
