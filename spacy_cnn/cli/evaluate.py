"""`spacy-cnn evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..files.output import check_outputs
from .languages import blank_pipeline


def evaluate(
    model: Annotated[str, Argument(help="A saved or installed pipeline, or 'bundled'.")],
    data: Annotated[
        Path, Argument(help="A .spacy file, a folder of them, or JSON Lines of pairs.", exists=True)
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write the scores as JSON.")
    ] = None,
    lang: Annotated[str, Option(help="The language of the 'bundled' model.")] = "en",
) -> None:
    """Print every score of a pipeline, where `spacy evaluate` shows only the main ones."""
    check_outputs([output], [data])

    import spacy
    from spacy.training import Corpus

    from ..corpora import make_pair_corpus, make_parallel_corpus
    from ..files.output import atomic_write
    from ..files.sources import wrap_read_errors
    from ..files.writers import to_json
    from ..pipeline.ranking.ranker import Ranker
    from ..pipeline.translation.translator import Translator

    if model == "bundled":
        nlp = blank_pipeline(lang)
        nlp.add_pipe("cnn_aspect")
    else:
        nlp = spacy.load(model)
    readers = {Ranker: make_pair_corpus, Translator: make_parallel_corpus}
    pair_readers = [readers[type(pipe)] for _, pipe in nlp.pipeline if type(pipe) in readers]
    if data.is_dir() or data.suffix == ".spacy":
        with wrap_read_errors(str(data)):
            examples = list(Corpus(data)(nlp))
    elif pair_readers:
        examples = list(pair_readers[0](str(data))(nlp))
    else:
        raise ValueError(f"{data} is not a .spacy file. Make one with `spacy-cnn convert`.")
    scores = nlp.evaluate(examples)
    if not any("sc" in example.reference.spans for example in examples):
        # These scores then only repeat the aspects', for `spacy evaluate` to show.
        scores = {name: value for name, value in scores.items() if "spans_sc_" not in name}
    if not any(
        isinstance(value, float) and name != "speed" and not name.startswith("token_")
        for name, value in scores.items()
    ):
        raise ValueError(f"{data} has none of the annotations that {nlp.pipe_names} predict.")
    typer.echo(format_scores(scores))
    if output:
        with atomic_write(output) as draft:
            draft.write_bytes(to_json(scores))


def format_scores(scores: dict[str, Any], prefix: str = "") -> str:
    """Lay out nested scores one a line, as percentages."""
    lines = []
    for name, value in scores.items():
        if value in (None, {}) or isinstance(value, str):
            continue
        if isinstance(value, dict):
            lines.append(format_scores(value, f"{prefix}{name}."))
        else:
            shown = value if name == "speed" else 100 * value
            lines.append(f"{prefix + name:<48}{shown:>10.2f}")
    return "\n".join(lines)
