"""`spacy-cnn distill`."""

import shutil
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..files.output import check_outputs
from .evaluate import format_scores
from .languages import blank_pipeline
from .terminal import open_texts, say, show

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.training import Example

_ENCODER = "FacebookAI/roberta-base"
_ENTAILMENT_MODEL = "facebook/bart-large-mnli"
_HYPOTHESIS = "This text is about {}."
_SURVEYED_DOCS = 1000  # To tell the task.
_PAIR = ("query", "candidate")
_SHOWN_SCORES = ("_f", "tag_acc", "pos_acc", "map", "mrr")


def distill(
    raw: Annotated[
        list[Path],
        Argument(
            help="Unlabelled text, in any format that `analyze` reads. Two .spacy files before it "
            "stand for --train and --dev.",
            exists=True,
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="A folder for the pipeline (model/) and the work in progress (cache/).",
        ),
    ],
    teacher: Annotated[
        str | None,
        Option(
            help=f"A Hugging Face model's name or folder. Default: {_ENCODER}, or with --classes "
            f"{_ENTAILMENT_MODEL}."
        ),
    ] = None,
    classes: Annotated[
        str | None,
        Option(
            help="Names with commas between: the classes for an entailment model to tell apart, "
            "or new names for a classifier's own, in their order."
        ),
    ] = None,
    hypothesis: Annotated[
        str, Option(help="What an entailment model is asked, with {} for a class.")
    ] = _HYPOTHESIS,
    multi_label: Annotated[
        bool, Option("--multi-label", help="A text may have several classes, or none.")
    ] = False,
    train: Annotated[
        Path | None,
        Option(help="Labelled docs (.spacy) or pairs, for both models to learn from.", exists=True),
    ] = None,
    dev: Annotated[
        Path | None,
        Option(help="Held-out labelled docs or pairs, to calibrate and score on.", exists=True),
    ] = None,
    related: Annotated[
        Path | None,
        Option(
            help="Aspects labelled under other conventions, which the teacher reads first.",
            exists=True,
        ),
    ] = None,
    lang: Annotated[
        str | None, Option(help="The texts' language. Default: the config's, or en.")
    ] = None,
    config: Annotated[
        str | None,
        Option(help="The student's config: a file, or a shipped one's name. Default: by the task."),
    ] = None,
    text_column: Annotated[
        str | None, Option(help="The raw files' text column, if its name is unusual.")
    ] = None,
    teacher_epochs: Annotated[
        int | None,
        Option(
            min=1,
            help="The teacher's passes over the labelled docs. Default: 3, or up to 10 over few "
            "classes, tags or pairs, 1 over the bundled aspects, and 0 if it has the labels.",
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        Option(
            min=1,
            help="The student's passes over all labels. Default: 5, or for aspects 10 with --train "
            "and 3 without.",
        ),
    ] = None,
    variations: Annotated[
        int, Option(min=0, help="Rewordings of each text to add to the raw text.")
    ] = 3,
    budget: Annotated[
        int, Option(min=1, help="The most words that the teacher labels: the most instructive.")
    ] = 2_000_000,
    bfloat16: Annotated[
        bool, Option(help="Run the teacher in bfloat16: faster, on hardware that has it.")
    ] = False,
    gpu_id: Annotated[int, Option("--gpu-id", "-g", help="A GPU to use, or -1 for the CPU.")] = -1,
) -> None:
    """Have a transformer label raw text, and train a CNN on that. Rerun to resume.

    The CNN finds aspects, classifies, tags or ranks, as the labelled docs or else the teacher do.
    """
    if find_spec("transformers") is None:
        raise ValueError(
            "Distillation needs transformers: install spacy-cnn with its `distill` extra."
        )
    if not (train or dev) and len(raw) > 2 and all(map(_holds_docs, raw[:2])):
        train, dev, *raw = raw
    names = [name.strip() for name in (classes or "").split(",") if name.strip()]
    if "{}" not in hypothesis:
        raise ValueError(f"--hypothesis needs {{}} in the place of the class: {_HYPOTHESIS!r}.")
    model, scores_file = output / "model", output / "scores.json"
    config_file = Path(config) if config and Path(config).exists() else None
    check_outputs([scores_file], [train, dev, *raw, related, config_file])
    if model.is_file() or (any(model.glob("*")) and not (model / "meta.json").exists()):
        raise ValueError(f"{model} is not a pipeline, so it will not be replaced. Change -o.")

    import spacy

    from ..training.distill import Settings
    from ..training.tasks.aspects import AspectDistillation
    from ..training.tasks.choice import choose_task
    from ..training.tasks.classes import ClassDistillation
    from ..training.tasks.rankings import RankingDistillation

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = _build_student(config, lang, train, teacher, has_classes=classes is not None)
    task = choose_task(nlp, has_labels=train is not None)
    if task is not ClassDistillation and (classes or multi_label or hypothesis != _HYPOTHESIS):
        raise ValueError(
            "--classes, --hypothesis and --multi-label are for classifiers, but the student is a "
            f"{nlp.pipe_names[0]}."
        )
    if related and not issubclass(task, AspectDistillation):
        raise ValueError(f"--related is for aspects, but the student is a {nlp.pipe_names[0]}.")
    settings = Settings(
        teacher or (_ENCODER if classes is None else _ENTAILMENT_MODEL),
        teacher_epochs=teacher_epochs,
        epochs=epochs,
        variations=variations,
        budget=budget,
        bfloat16=bfloat16,
        classes=names,
        hypothesis=hypothesis,
        multi_label=multi_label,
    )
    is_ranker = task is RankingDistillation
    read = _read_for_ranker if is_ranker else _read_texts
    items = [item for path in raw for item in read(path, text_column)]
    given = {"train": train, "dev": dev, "related": related}
    labelled = {name: _read_labelled(nlp, path, is_ranker) for name, path in given.items() if path}
    scores = task(nlp, settings, output / "cache", say=say, **labelled).run(items)
    _save(nlp, scores, model, scores_file)
    _show_scores(scores)
    say(f"Pipeline: {model}")


def _holds_docs(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".spacy"


def _build_student(
    config: str | None,
    lang: str | None,
    train: Path | None,
    teacher: str | None,
    *,
    has_classes: bool,
) -> "Language":
    """Build the config's pipeline, or else the one that the other options call for."""
    from spacy.util import load_model_from_config

    from ..training.model_cards import read_card
    from ..training.tasks import choice

    name = None
    if config:
        name = config
    elif has_classes:
        name = choice.CLASSIFIER
    elif train and _holds_docs(train):
        name = choice.config_for_docs(_read_docs(train))
    elif train:
        name = choice.RANKER
    elif teacher:
        name = choice.config_for_teacher(read_card(teacher))
    if name is None:
        nlp = blank_pipeline(lang or "en")
        nlp.add_pipe("cnn_aspect")
        return nlp
    settings = choice.read_config(name, is_default=not config)
    if lang:
        settings["nlp"]["lang"] = blank_pipeline(lang).lang
    return load_model_from_config(settings, auto_fill=True)


def _read_docs(path: Path) -> list["Doc"]:
    from spacy.training import Corpus
    from spacy.training.corpus import walk_corpus
    from spacy.vocab import Vocab

    from ..files.sources import wrap_read_errors

    with wrap_read_errors(str(path)):
        docs = Corpus(path).read_docbin(Vocab(), walk_corpus(path, ".spacy"))
        return list(islice(docs, _SURVEYED_DOCS))


def _read_labelled(nlp: "Language", path: Path, is_ranker: bool) -> list["Example"]:
    from spacy.training import Corpus

    from ..corpora import make_pair_corpus
    from ..files.sources import wrap_read_errors

    if is_ranker:
        try:
            return list(make_pair_corpus(str(path))(nlp))
        except ValueError as error:
            raise ValueError(
                f"{error} Labelled data is a ranker's pairs, or else a .spacy file from "
                "`spacy-cnn convert`."
            ) from None
    if not _holds_docs(path):
        raise ValueError(f"{path} is not a .spacy file. Make one with `spacy-cnn convert`.")
    with wrap_read_errors(str(path)):
        examples = list(Corpus(path)(nlp))
    if not examples:
        raise ValueError(f"{path} has no docs.")
    return examples


def _read_texts(path: Path, text_column: str | None) -> list[str]:
    with open_texts(path, text_column) as texts:
        return [text for text in texts if text.strip()]


def _read_for_ranker(path: Path, text_column: str | None) -> list[tuple[str, ...]]:
    """Read rows with a query and perhaps a candidate, or else texts, whose query is ""."""
    from ..corpora.values import read_text
    from ..files.sources import read_rows

    rows = [] if _holds_docs(path) else read_rows(path, lambda key: key.strip().lower() in _PAIR)
    found: list[tuple[str, ...]] = []
    for line, fields, error in rows:
        pair = {key.strip().lower(): value for key, value in fields.items()}
        if not found and not error and pair.keys().isdisjoint(_PAIR):
            break
        if error:
            raise ValueError(f"{path}, line {line}: {error}")
        query, text = (read_text(str(pair.get(side) or "")).strip() for side in _PAIR)
        found.append((query, text) if text else (query,))
    return found or [("", text) for text in _read_texts(path, text_column)]


def _save(nlp: "Language", scores: dict[str, Any], model: Path, scores_file: Path) -> None:
    import srsly

    from ..files.output import atomic_write, sync

    with atomic_write(scores_file) as scores_draft:  # So that they change only if the model does.
        srsly.write_json(scores_draft, scores)
        sync(scores_draft)
        with atomic_write(model) as draft:
            if model.is_dir():  # The user may keep other files there.
                shutil.copytree(model, draft, symlinks=True)
            nlp.to_disk(draft)


def _show_scores(scores: dict[str, Any]) -> None:
    for who in ("teacher", "bundled", "student"):
        for name, value in scores.get(who, {}).items():
            is_shown = name.endswith(_SHOWN_SCORES) and not name.startswith(("token_", "spans_sc"))
            if is_shown and value is not None:
                show(format_scores({name: value}, f"{who}."))
    agreement, speed = scores["agreement"], scores["speed"]
    if agreement["score"] is None:
        show(f"Agreement is unknown: neither found anything in {agreement['texts']:,} texts.")
    else:
        earlier = agreement.get("bundled")
        show(
            f"Agreement with the teacher: {agreement['score']:.1%} ({agreement['measure']}, on "
            f"{agreement['texts']:,} held-out texts)."
            + ("" if earlier is None else f" The bundled model's is {earlier:.1%}.")
        )
    show(
        f"Speed: {speed['student']:,.0f} words a second, against the teacher's "
        f"{speed['teacher']:,.0f}: {speed['student'] / speed['teacher']:,.1f}x."
    )
