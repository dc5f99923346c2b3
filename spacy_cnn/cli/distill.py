"""`spacy-cnn distill`."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..files.output import check_outputs
from .evaluate import format_scores
from .languages import blank_pipeline
from .terminal import open_texts, say


def distill(
    train: Annotated[Path, Argument(help="Labelled docs (.spacy).", exists=True)],
    dev: Annotated[
        Path, Argument(help="Held-out labelled docs, to calibrate and score on.", exists=True)
    ],
    raw: Annotated[
        list[Path],
        Argument(help="Unlabelled reviews, in any format that `analyze` reads.", exists=True),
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
        str, Option(help="A Hugging Face encoder's name or folder.")
    ] = "FacebookAI/roberta-base",
    related: Annotated[
        Path | None,
        Option(
            help="Docs labelled under other conventions, which the teacher reads first.",
            exists=True,
        ),
    ] = None,
    lang: Annotated[
        str | None, Option(help="The texts' language. Default: the config's, or en.")
    ] = None,
    config: Annotated[
        Path | None,
        Option(
            help="A config with the student's cnn_aspect. Default: the bundled architecture.",
            exists=True,
        ),
    ] = None,
    text_column: Annotated[
        str | None, Option(help="The raw files' text column, if its name is unusual.")
    ] = None,
    teacher_epochs: Annotated[int, Option(min=1, help="Passes over the labelled docs.")] = 3,
    epochs: Annotated[
        int, Option(min=1, help="The student's passes over the teacher's labels.")
    ] = 10,
    variations: Annotated[
        int, Option(min=0, help="Rewordings of each labelled doc to add to the raw text.")
    ] = 3,
    budget: Annotated[
        int, Option(min=1, help="The most words that the teacher labels: the most instructive.")
    ] = 2_000_000,
    bfloat16: Annotated[
        bool, Option(help="Run the teacher in bfloat16: faster, on hardware that has it.")
    ] = False,
    gpu_id: Annotated[int, Option("--gpu-id", "-g", help="A GPU to use, or -1 for the CPU.")] = -1,
) -> None:
    """Tune a transformer, have it label raw text, and train the CNN on that. Rerun to resume."""
    if find_spec("transformers") is None:
        raise ValueError(
            "Distillation needs transformers: install spacy-cnn with its `distill` extra."
        )
    model, scores_file = output / "model", output / "scores.json"
    check_outputs([scores_file], [train, dev, *raw, related, config])
    if model.is_file() or (any(model.glob("*")) and not (model / "meta.json").exists()):
        raise ValueError(f"{model} is not a pipeline, so it will not be replaced. Change -o.")

    import spacy
    import srsly
    from spacy.training import Corpus

    from ..files.output import atomic_write, sync
    from ..training.distill import Distillation

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    if config:
        nlp = spacy.util.load_model_from_config(
            spacy.util.load_config(config, {"nlp.lang": blank_pipeline(lang).lang} if lang else {}),
            auto_fill=True,
        )
    else:
        nlp = blank_pipeline(lang or "en")
        nlp.add_pipe("cnn_aspect")
    if nlp.pipe_names != ["cnn_aspect"]:
        raise ValueError(f"The config's pipeline must be ['cnn_aspect'], not {nlp.pipe_names}.")
    texts: list[str] = []
    for path in raw:
        with open_texts(path, text_column) as found:
            texts += found
    held_out = list(Corpus(dev)(nlp))
    related_examples = list(Corpus(related)(nlp)) if related else []
    run = Distillation(nlp, list(Corpus(train)(nlp)), output / "cache", related_examples)
    if not any(example.reference.spans.get(run.student.spans_key) for example in held_out):
        raise ValueError(f"{dev} has no spans in doc.spans[{run.student.spans_key!r}].")
    tuned = run.tune_teacher(teacher, teacher_epochs, bfloat16=bfloat16)
    run.teach(tuned, run.prepare_passages(tuned, texts, variations, budget), epochs)
    run.student.calibrate(held_out)
    scores = {"teacher": tuned.score(held_out), "student": nlp.evaluate(held_out)}
    with atomic_write(scores_file) as scores_draft:  # So that they change only if the model does.
        srsly.write_json(scores_draft, scores)
        sync(scores_draft)
        with atomic_write(model) as draft:
            if model.is_dir():  # The user may keep other files there.
                shutil.copytree(model, draft, symlinks=True)
            nlp.to_disk(draft)
    typer.echo(
        format_scores(
            {
                who: {name: value for name, value in found.items() if name.endswith("_f")}
                for who, found in scores.items()
            }
        )
    )
    say(f"Pipeline: {model}")
