"""Telling the task from what the user has: a config, labelled docs, class names or a teacher."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config, load_config_from_str
from thinc.api import Config

from ...pipeline.aspects.finder import AspectFinder
from ...pipeline.classification.textcat import Classifier
from ...pipeline.ranking.ranker import Ranker
from ...pipeline.tagging.tagger import Tagger
from ..distill import Distillation
from ..model_cards import Card
from .aspects import AspectDistillation, DomainDistillation
from .classes import ClassDistillation
from .rankings import RankingDistillation
from .tags import TagDistillation

RANKER = "answer_selection"
CLASSIFIER = "textcat"

_TASKS: dict[type, type[Distillation]] = {
    AspectFinder: AspectDistillation,
    Classifier: ClassDistillation,
    Tagger: TagDistillation,
    Ranker: RankingDistillation,
}
_CHANGES = {CLASSIFIER: {"components.cnn_textcat.model.tok2vec.context": True}}
"""A student has text enough for a larger model than the shipped config's."""


def config_for_docs(docs: Sequence[Doc]) -> str | None:
    """Name the config that learns what docs have, or return None for the bundled architecture."""
    kinds = {
        None: lambda doc: "aspects" in doc.spans,
        CLASSIFIER: lambda doc: doc.cats,
        "ner": lambda doc: doc.ents,
        "chunk": lambda doc: "chunks" in doc.spans,
        "pos": lambda doc: doc.has_annotation("TAG"),
    }
    for name, has in kinds.items():
        if any(map(has, docs)):
            return name
    raise ValueError(
        "The labelled docs have no aspects, classes, entities, chunks or tags. For a span group "
        "of another name, pass a --config with that `spans_key`."
    )


def config_for_teacher(card: Card) -> str | None:
    """Name the config that learns what a teacher's head gives, or return None if it has none."""
    if card.head == "token":
        return "ner" if card.marks_spans else "pos"
    if card.head == "text":
        return RANKER if len(card.labels) == 1 else CLASSIFIER
    return None


def read_config(name: str, *, is_default: bool) -> Config:
    """Read a config by its path or, if there is no such file, as a shipped one's name."""
    if not is_default and Path(name).exists():
        return load_config(name)
    shipped = files("spacy_cnn.configs") / f"{Path(name).name}.cfg"
    if Path(name).name != name or not shipped.is_file():
        raise ValueError(f"--config {name} is no file, nor a name that `spacy-cnn config` knows.")
    changes = _CHANGES.get(name, {}) if is_default else {}
    return load_config_from_str(shipped.read_text("utf-8"), changes)


def choose_task(nlp: Language, *, has_labels: bool) -> type[Distillation]:
    """Return the distillation that trains a pipeline's one component."""
    tasks = [_TASKS.get(type(pipe)) for _, pipe in nlp.pipeline]
    if len(tasks) != 1 or tasks[0] is None:
        raise ValueError(
            "The config's pipeline must be one cnn_aspect, cnn_textcat, cnn_tagger or cnn_ranker, "
            f"not {nlp.pipe_names}."
        )
    return DomainDistillation if tasks[0] is AspectDistillation and not has_labels else tasks[0]
