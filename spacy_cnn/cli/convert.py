"""`spacy-cnn convert`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from .terminal import check_outputs, say

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Converted = tuple[Sequence[Any], Callable[[Sequence[Any]], Iterable["Doc"]]]
"""Records that each have a `text`, and a function from some of them to Docs."""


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
            help="For aspects: label-studio, prodigy, doccano, semeval, pyabsa, setfit, table, "
            "jsonl, dmaste, m_absa, hu_liu or tsa_md. Default: told from the content."
        ),
    ] = None,
    columns: Annotated[
        str | None,
        Option(help="For a token a line: what each column holds, as in word,tag,chunks,ents."),
    ] = None,
    label_column: Annotated[
        str | None, Option(help="For a table of texts and classes: the classes' column.")
    ] = None,
    text_column: Annotated[str | None, Option(help="That table's column of texts.")] = None,
    label_separator: Annotated[
        str | None, Option(help="What parts the classes, if a text can have several.")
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
    """Make .spacy training data: aspects and categories, tags and roles, or classes."""
    targets = (
        [output]
        if output.suffix == ".spacy"
        else [output / "train.spacy", output / "dev.spacy"][: 1 + (dev_share > 0)]
    )
    check_outputs(targets, files)
    if any("=" not in rename for rename in label or ()):
        raise ValueError("Write --label as OLD=NEW.")
    if sum(map(bool, (format or partial_, columns, label_column))) > 1 or (columns and label):
        raise ValueError("--columns and --label-column each go alone, without options for aspects.")
    if (text_column or label_separator) and not label_column:
        raise ValueError("--text-column and --label-separator go with --label-column.")

    import spacy
    from spacy.tokens import DocBin

    from ..corpora.conversion import split
    from ..corpora.values import read_label
    from ..files.output import atomic_write, sync

    nlp = spacy.blank(lang)
    renames = {
        read_label(old): new for old, _, new in (rename.partition("=") for rename in label or ())
    }
    if columns:
        records, to_docs = _read_tokens(nlp, files, columns)
    elif label_column:
        records, to_docs = _read_classes(
            nlp, files, text_column, label_column, label_separator, renames
        )
    else:
        records, to_docs = _read_aspects(nlp, files, format, renames, spans_key, partial_)
    if not records:
        raise ValueError("Found no accepted annotations to convert.")
    parts = split(records, dev_share) if len(targets) > 1 else [records]
    if not all(parts):
        raise ValueError("There is only one text, so none can be held out. Name one .spacy file.")
    reports = []
    with ExitStack() as drafts:  # A new training set beside an old development set would leak.
        for path, part in zip(targets, parts, strict=True):
            docs = list(to_docs(part))
            draft = drafts.enter_context(atomic_write(path))
            DocBin(docs=docs, store_user_data=True).to_disk(draft)
            sync(draft)
            reports.append(f"{path}: {len(docs):,} texts; {_count_labels(docs)}")
    say("\n".join(reports))


def _read_aspects(
    nlp: "Language",
    files: list[Path],
    format: str | None,
    renames: Mapping[str, str],
    spans_key: str,
    is_partial: bool,
) -> Converted:
    from ..corpora import to_doc
    from ..corpora.conversion import read_annotations, standardize

    problems: list[str] = []

    def report(path: Path, message: str) -> None:
        problems.append(message)
        say(f"{path}: {message}")

    records = []
    for path in files:
        for record in read_annotations(path, format, partial(report, path)):
            records += [record._replace(is_partial=record.is_partial or is_partial)] * bool(
                record.text.strip()
            )
            for problem in record.problems:
                report(path, problem)
    if problems:
        say(
            f"{len(problems):,} annotations could not be aligned. In their texts, unmarked words "
            "count as unknown."
        )
    records = standardize(records, renames)
    has_annotations = any(record.judgements or record.categories for record in records)
    return records * has_annotations, lambda part: (
        to_doc(nlp, record, spans_key) for record in part
    )


def _read_tokens(nlp: "Language", files: list[Path], columns: str) -> Converted:
    from ..corpora.columns import read_columns
    from ..files.sources import wrap_read_errors
    from ..files.text import read_text_file

    names, docs = [name.strip() for name in columns.split(",")], list["Doc"]()
    for path in files:
        with wrap_read_errors(str(path)):
            docs += read_columns(read_text_file(path), names, nlp.vocab)
    return docs, lambda part: part


def _read_classes(
    nlp: "Language",
    files: list[Path],
    text_column: str | None,
    label_column: str,
    separator: str | None,
    renames: Mapping[str, str],
) -> Converted:
    from ..corpora.classes import Classified, read_labels, standardize_labels, to_docs
    from ..corpora.values import locate_errors, read_text
    from ..files.sources import open_tables
    from ..files.table import is_blank
    from ..reviews.analysis import choose_sources
    from ..reviews.columns import Wanted

    wanted, records, has_lists = (
        Wanted(text_column, "none", "none", "none", label_column),
        [],
        False,
    )
    with ExitStack() as resources:
        tables = [
            table for path in files for table in open_tables(path, wanted.is_text_name, resources)
        ]
        # One at a time, or a table of texts without spaces would be left out as holding notes.
        for table, columns in (
            source for one in tables for source in choose_sources([one], wanted, say)
        ):
            for row in table.rows():
                if row.error:
                    raise ValueError(f"{table.name}, line {row.line}: {row.error}")
                text, value = row.fields.get(columns.text), row.fields.get(columns.group or "")
                has_lists |= isinstance(value, list) or value == "[]"
                with locate_errors(f"{table.name}, line {row.line}"):
                    text = "" if is_blank(text) else read_text(str(text))
                    records.append(Classified(text, read_labels(value, separator)))
    records = standardize_labels(records, renames)
    kept = [
        record
        for record in records
        if record.text.strip() and (record.labels or separator or has_lists)
    ]
    if len(kept) < len(records):
        say(f"Left out {len(records) - len(kept):,} rows with no text or no class.")
    labels = sorted({label for record in kept for label in record.labels})
    return kept * bool(labels), lambda part: to_docs(nlp, part, labels)


def _count_labels(docs: Iterable["Doc"]) -> str:
    counts: Counter[str] = Counter()
    for doc in docs:
        spans = [
            span
            for key, group in doc.spans.items()
            if not key.endswith("opinions")
            for span in group
        ]
        counts.update(span.label_ or "no polarity" for span in (*spans, *doc.ents))
        counts.update(label for label, value in doc.cats.items() if value)
        counts.update("tags" for tag in doc.to_array("TAG") if tag)
    shown = [f"{count:,} {name}" for name, count in counts.most_common(12)]
    return ", ".join(shown + ["…"] * (len(counts) > 12)) or "no labels"
