"""What the benchmarks share: real reviews, gold examples, and printing a table."""

import random
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Corpus, Example

from spacy_cnn.corpora import Labelled, read_labelled, to_doc
from spacy_cnn.corpora.conversion import standardize
from spacy_cnn.files.sources import open_tables
from spacy_cnn.reviews.columns import Wanted
from spacy_cnn.reviews.sources import choose_sources, read_texts

REVIEWS = {"hotels": "reviews/opinrank/hotels/*", "clothing": "reviews/womens_clothing/*.zip"}
SEMEVAL_2014 = {
    "laptops": ("semeval2014/Laptop_Train_v2.xml", "semeval2014/Laptops_Test_Gold.xml"),
    "restaurants": (
        "semeval2014/Restaurants_Train_v2.xml",
        "semeval2014/Restaurants_Test_Gold.xml",
    ),
}


def load_bundled(tokenizer: dict[str, str] | None = None) -> Language:
    """Return a blank English pipeline with the bundled model."""
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}} if tokenizer else {})
    nlp.add_pipe("cnn_aspect")
    return nlp


def load_teacher(corpus: Path, cache: Path) -> tuple[Language, Callable]:
    """Return the bundle workflow's teacher: as a pipeline, and as a quicker function of texts."""
    from spacy_cnn.training.distill import Settings
    from spacy_cnn.training.tasks.aspects import AspectDistillation

    config = spacy.util.load_config(Path(__file__).parents[1] / "recipes/bundle.cfg")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    train, related = (list(Corpus(corpus / f"{name}.spacy")(nlp)) for name in ("train", "related"))
    settings = Settings("FacebookAI/roberta-base", teacher_epochs=1, bfloat16=True)
    run = AspectDistillation(nlp, settings, cache, train, related=related)
    run.prepare_teacher()
    teacher = run.teacher
    run.student.model, run.student.cfg = teacher.pipe.model, teacher.pipe.cfg
    return nlp, teacher.find


def read_reviews(data: Path, name: str) -> list[str]:
    """Return one of `REVIEWS` as whole, unrepeated texts, shuffled."""
    wanted = Wanted()
    with ExitStack() as resources:
        paths = sorted(data.glob(REVIEWS[name]))
        tables = [
            table for path in paths for table in open_tables(path, wanted.is_text_name, resources)
        ]
        texts = sorted(
            set(filter(None, read_texts(choose_sources(tables, wanted, lambda _: None))))
        )
    return random.Random(0).sample(texts, len(texts))


def read_gold(data: Path, file: str, format: str = "semeval") -> list[Labelled]:
    """Read an annotated set. As is usual, "conflict" terms count as terms but have no polarity."""
    return standardize(read_labelled(data / "absa" / file, format), {"conflict": ""})


def to_examples(nlp: Language, records: Iterable[Labelled]) -> list[Example]:
    """Pair each raw text with its gold doc."""
    return [Example(nlp.make_doc(record.text), to_doc(nlp, record)) for record in records]


def show(title: str, scores: Mapping[str, float | None]) -> None:
    """Print one row of percentages."""
    cells = (f"{name} {100 * value:.1f}" for name, value in scores.items() if value is not None)
    print(f"{title:<44}{'   '.join(cells)}", flush=True)


def headline(scores: Mapping[str, float | None]) -> dict[str, float | None]:
    """Pick out the scores that the docs quote."""
    names = {
        "opinion F1": "aspects_polar_f",
        "end-to-end F1": "spans_aspects_f",
        "term F1": "aspects_term_f",
        "polarity accuracy": "aspects_polarity_acc",
        "ECE": "aspects_ece",
    }
    return {name: scores.get(key) for name, key in names.items()}
