"""Distillation: tune a transformer, have it label raw text, and train the CNN on its labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed

from ..pipeline import AspectFinder
from .fingerprint import fingerprint
from .student import start_table, train_student
from .teacher import Teacher
from .transfer import Passage, label_texts
from .variations import vary


def distill(
    nlp: Language,
    train: Sequence[Example],
    dev: Sequence[Example],
    texts: Sequence[str],
    cache: Path,
    *,
    teacher_name: str,
    related: Sequence[Example] = (),
    teacher_epochs: int = 3,
    epochs: int = 10,
    variations: int = 5,
    bfloat16: bool = False,
) -> dict[str, Any]:
    """Train the pipeline's `cnn_aspect` from nothing, and return its and its teacher's `dev` scores.

    The teacher first reads `related`, labelled under other conventions, for one epoch, and then
    `train`, whose convention prevails. It labels `texts`, and `variations` rewordings of each
    training doc. Every stage is kept in `cache` under a hash of its inputs, so a run that is
    killed, or repeated with more text, redoes only what it must.
    """
    student = nlp.get_pipe("cnn_aspect")
    assert isinstance(student, AspectFinder)
    if not any(example.reference.spans.get(student.spans_key) for example in dev):
        raise ValueError(f"The development data has no spans in doc.spans[{student.spans_key!r}].")
    fix_random_seed(0)
    nlp.initialize(lambda: [*train, *related])

    teacher = Teacher(nlp, teacher_name, student, bfloat16=bfloat16)
    if related:
        teacher.train(related, 1, cache, "Tuning the teacher on related data")
    teacher.train(train, teacher_epochs, cache, "Tuning the teacher")
    teacher.transformer.finish_training()

    texts = [text for text in texts if text.strip()]
    varied = [
        text
        for text in vary([eg.reference for eg in train], student.spans_key, variations * len(train))
        if text
    ]
    passages = [
        *(
            Passage([token.text for token in eg.predicted], student.get_targets([eg]))
            for eg in train
            if len(eg)
        ),
        *label_texts(nlp, teacher, varied, cache, "Labelling variations"),
        *label_texts(nlp, teacher, texts, cache, "Labelling raw text"),
    ]
    start_table(student, teacher, passages, cache)
    name = fingerprint(
        teacher.fingerprint, texts, varied, epochs, nlp.config.interpolate()["components"]
    )
    train_student(student, passages, epochs, cache / f"student-{name}.pt")
    student.calibrate(dev)
    return {"teacher": teacher.score(dev), "student": nlp.evaluate(dev)}
