"""`spacy-cnn convert`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from ..files.output import check_outputs
from .languages import blank_pipeline
from .terminal import say

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


class Corpus(NamedTuple):
    """Records that each have a `text`, and a function from some of them to Docs."""

    records: Sequence[Any]
    to_docs: Callable[[Sequence[Any]], Iterable["Doc"]]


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
        Option(
            help="For a token a line or CSV row: each column's name, as in word,tag,chunks,ents."
        ),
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
    is_folder = output.suffix != ".spacy"
    targets = [output / "train.spacy"] if is_folder else [output]
    if is_folder and dev_share > 0:
        targets.append(output / "dev.spacy")
    check_outputs(targets, files)
    if any("=" not in rename for rename in label or ()):
        raise ValueError("Write --label as OLD=NEW.")
    if sum(map(bool, (format or partial_, columns, label_column))) > 1 or (columns and label):
        raise ValueError("--columns and --label-column each go alone, without options for aspects.")
    if (text_column or label_separator) and not label_column:
        raise ValueError("--text-column and --label-separator go with --label-column.")

    from spacy.tokens import DocBin

    from ..corpora.conversion import fingerprint, split
    from ..corpora.values import read_label
    from ..files.output import atomic_write, sync

    nlp = blank_pipeline(lang)
    renames = {}
    for rename in label or ():
        old, _, new = rename.partition("=")
        renames[read_label(old)] = new
    if columns:
        corpus = _read_tokens(nlp, files, columns)
    elif label_column:
        corpus = _read_classes(nlp, files, text_column, label_column, label_separator, renames)
    else:
        corpus = _read_aspects(nlp, files, format, renames, spans_key, partial_)
    if not corpus.records:
        raise ValueError("Found no annotations to convert.")
    parts = split(corpus.records, dev_share, fingerprint) if len(targets) > 1 else [corpus.records]
    if not all(parts):
        raise ValueError("There is only one text, so none can be held out. Name one .spacy file.")
    reports = []
    with ExitStack() as drafts:  # A new training set beside an old development set would leak.
        for path, part in zip(targets, parts, strict=True):
            docs = list(corpus.to_docs(part))
            draft = drafts.enter_context(atomic_write(path))
            DocBin(docs=docs, store_user_data=True).to_disk(draft)
            sync(draft)
            reports.append(f"{path}: {len(docs):,} texts; {_count_labels(docs)}")
        if [path.name for path in targets] == ["train.spacy"]:
            _check_old_dev_set(nlp, targets[0].with_name("dev.spacy"), docs, may_change=is_folder)
        elif output.name == "dev.spacy" and not is_folder:
            _check_old_training_set(nlp, output.with_name("train.spacy"), docs)
    say("\n".join(reports))


def _read_old_set(nlp: "Language", path: Path) -> list["Doc"]:
    """Return the Docs that an earlier run wrote, if any."""
    from spacy.tokens import DocBin

    from ..files.sources import wrap_read_errors

    if not path.is_file():
        return []
    try:
        with wrap_read_errors(str(path)):
            return list(DocBin().from_disk(path).get_docs(nlp.vocab))
    except ValueError as error:
        say(f"{error} It is left as it is.")
        return []


def _check_old_training_set(nlp: "Language", path: Path, dev: list["Doc"]) -> None:
    """Warn if texts of a new development set are in the training set beside it."""
    from ..corpora.conversion import fingerprint

    train_texts = {fingerprint(doc.text) for doc in _read_old_set(nlp, path)}
    if shared := sum(fingerprint(doc.text) in train_texts for doc in dev):
        say(f"{shared:,} of these texts are also in {path}, so scores on them will be too high.")


def _check_old_dev_set(nlp: "Language", path: Path, train: list["Doc"], may_change: bool) -> None:
    """Take the texts that are now in training out of an earlier development set, or else warn."""
    from spacy.tokens import DocBin

    from ..corpora.conversion import fingerprint
    from ..files.output import atomic_write

    dev = _read_old_set(nlp, path)
    if not dev:
        return
    train_texts = {fingerprint(doc.text) for doc in train}
    kept = [doc for doc in dev if fingerprint(doc.text) not in train_texts]
    shared = len(dev) - len(kept)
    if not shared:
        say(f"{path}: kept, as none of its texts is in training.")
    elif not may_change:
        say(f"{path}: {shared:,} of its texts are now in training, so its scores will be too high.")
    elif kept:
        with atomic_write(path) as draft:
            DocBin(docs=kept, store_user_data=True).to_disk(draft)
        say(f"{path}: removed {shared:,} texts that are now in training, and kept {len(kept):,}.")
    else:
        path.unlink()
        say(f"{path}: removed, as all of its texts are now in training.")


def _read_aspects(
    nlp: "Language",
    files: list[Path],
    format: str | None,
    renames: Mapping[str, str],
    spans_key: str,
    is_partial: bool,
) -> Corpus:
    from ..corpora import to_doc
    from ..corpora.conversion import read_annotations, standardize
    from ..corpora.values import POLARITIES

    records = read_annotations(files, format, renames, say)
    if problems := [problem for record in records for problem in record.problems]:
        say("\n".join(problems))
        say(
            f"{len(problems):,} annotations could not be aligned. In their texts, unmarked words "
            "count as unknown."
        )
    records = [
        record._replace(is_partial=record.is_partial or is_partial)
        for record in standardize(records, renames)
        if record.text.strip()
    ]
    if not any(record.judgements or record.categories for record in records):
        raise ValueError(
            f"Found no annotated aspects in {', '.join(map(str, files))}. For texts and their "
            "classes, pass --label-column."
        )
    labels = {judgement.polarity for record in records for judgement in record.judgements}
    if len(labels) == 1 and labels.isdisjoint(["", *POLARITIES, *renames.values()]):
        (name,) = labels
        say(f"Every span's polarity is {name!r}. If that is no polarity, pass --label {name}=")
    return Corpus(records, lambda part: (to_doc(nlp, record, spans_key) for record in part))


def _read_tokens(nlp: "Language", files: list[Path], columns: str) -> Corpus:
    from ..corpora.columns import read_columns
    from ..files.sources import wrap_read_errors
    from ..files.text import read_text_file

    names = [name.strip() for name in columns.split(",")]
    docs: list[Doc] = []
    for path in files:
        with wrap_read_errors(str(path)):
            docs += read_columns(read_text_file(path), names, nlp.vocab)
    return Corpus(docs, lambda part: part)


def _read_classes(
    nlp: "Language",
    files: list[Path],
    text_column: str | None,
    label_column: str,
    separator: str | None,
    renames: Mapping[str, str],
) -> Corpus:
    from ..corpora.classes import Classified, read_labels, standardize_labels, to_docs
    from ..corpora.values import locate_errors, read_text
    from ..files.table import is_blank

    records = []
    is_multilabel = bool(separator)  # A text may then have no class.
    for location, text, value in _class_cells(files, text_column, label_column):
        is_multilabel |= isinstance(value, list) or value == "[]"
        with locate_errors(location):
            text = "" if is_blank(text) else read_text(str(text))
            records.append(Classified(text, read_labels(value, separator)))
    records = standardize_labels(records, renames)
    kept = [
        record for record in records if record.text.strip() and (record.labels or is_multilabel)
    ]
    if len(kept) < len(records):
        say(f"Left out {len(records) - len(kept):,} rows with no text or no class.")
    labels = sorted({label for record in kept for label in record.labels})
    return Corpus(kept if labels else [], lambda part: to_docs(nlp, part, labels))


def _class_cells(
    files: list[Path], text_column: str | None, label_column: str
) -> Iterator[tuple[str, Any, Any]]:
    """Yield each row's location, its text and its cell of classes."""
    from ..files.sources import open_tables
    from ..reviews.columns import Wanted
    from ..reviews.sources import choose_sources

    wanted = Wanted(text_column, title="none", date="none", rating="none", group=label_column)
    with ExitStack() as resources:
        sources = []
        for path in files:
            for table in open_tables(path, wanted.is_text_name, resources):
                # One by one, or a table of texts without spaces would be left out as mere notes.
                sources += choose_sources([table], wanted, say)
        for table, columns in sources:
            if columns.more_texts:
                say(f"{table.name}: only {columns.text!r} is used. --text-column names another.")
            for row in table.rows():
                location = f"{table.name}, line {row.line}"
                if row.error:
                    raise ValueError(f"{location}: {row.error}")
                classes = row.fields.get(columns.groups[0]) if columns.groups else None
                yield location, row.fields.get(columns.text), classes


def _count_labels(docs: Iterable["Doc"]) -> str:
    counts: Counter[str] = Counter()
    for doc in docs:
        groups = [group for key, group in doc.spans.items() if not key.endswith("opinions")]
        counts.update(span.label_ or "no polarity" for span in chain(*groups, doc.ents))
        counts.update(label for label, value in doc.cats.items() if value)
        counts.update("tags" for tag in doc.to_array("TAG") if tag)
    shown = [f"{count:,} {name}" for name, count in counts.most_common(12)]
    if len(counts) > len(shown):
        shown.append("…")
    return ", ".join(shown) or "no labels"
