"""`spacy-cnn convert`."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .terminal import check_outputs, say


def convert(
    files: Annotated[list[Path], Argument(help="Annotated files.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A folder for train.spacy and dev.spacy, or one .spacy file for everything.",
        ),
    ] = Path("corpus"),
    format: Annotated[
        str | None,
        Option(
            help="label-studio, prodigy, doccano, semeval, pyabsa, setfit, table, jsonl, dmaste, "
            "m_absa, hu_liu or tsa_md. Default: told from the content."
        ),
    ] = None,
    dev_share: Annotated[
        float, Option(min=0, max=0.9, help="The share of texts that goes to dev.spacy.")
    ] = 0.2,
    partial_: Annotated[
        bool, Option("--partial", help="Unmarked words are unknown, rather than not aspects.")
    ] = False,
    label: Annotated[
        list[str] | None,
        Option(help="Rename a label: OLD=NEW. With no NEW, its spans keep no polarity."),
    ] = None,
    lang: Annotated[str, Option(help="The texts' language.")] = "en",
    spans_key: Annotated[str, Option(help="The span group to write.")] = "aspects",
) -> None:
    """Make .spacy training data from annotation tools' exports and public formats."""
    targets = (
        [output]
        if output.suffix == ".spacy"
        else [output / "train.spacy", output / "dev.spacy"][: 1 + (dev_share > 0)]
    )
    check_outputs(targets, files)
    if any("=" not in rename for rename in label or ()):
        raise ValueError("Write --label as OLD=NEW.")

    import spacy
    from spacy.tokens import DocBin

    from ..corpora import to_doc
    from ..corpora.conversion import read_annotations, split, standardize
    from ..files.output import whole

    problems: list[str] = []

    def report(path: Path, message: str) -> None:
        problems.append(message)
        say(f"{path}: {message}")

    records = []
    for path in files:
        for record in read_annotations(path, format, partial(report, path)):
            records += [record] * bool(record.text.strip())
            for problem in record.problems:
                report(path, problem)
    records = standardize(
        records, {old: new for old, _, new in (rename.partition("=") for rename in label or ())}
    )
    if not any(record.judgements for record in records):
        raise ValueError("Found no accepted annotations to convert.")
    nlp = spacy.blank(lang)
    for path, part in zip(
        targets, split(records, dev_share) if len(targets) > 1 else [records], strict=True
    ):
        docs = [
            to_doc(nlp, record._replace(is_partial=record.is_partial or partial_), spans_key)
            for record in part
        ]
        with whole(path) as draft:
            DocBin(docs=docs, store_user_data=True).to_disk(draft)
        labels = Counter(
            span.label_ or "no polarity" for doc in docs for span in doc.spans[spans_key]
        )
        say(
            f"{path}: {len(docs):,} texts; "
            + (
                ", ".join(f"{count:,} {name}" for name, count in labels.most_common())
                or "no aspects"
            )
        )
    if problems:
        say(
            f"{len(problems):,} annotations could not be aligned. In their texts, unmarked words "
            "count as unknown."
        )
