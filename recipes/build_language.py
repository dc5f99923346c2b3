"""Build a language's bundle from the English one, and the model-made data in labels/LANGUAGE.

Usage: python recipes/build_language.py DATA CACHE LANGUAGE...

The English network is kept, and given a table in which each word starts as its English meaning. It
then learns the language's own grammar and idiom from the labelled texts, and, where there are any,
from the stars of real reviews.
"""

import random
import shutil
import sys
from itertools import islice
from pathlib import Path

import numpy
import spacy
import torch
from compose import compose
from export_bundle import export
from learn_ratings import learn_ratings
from lexicon import Lexicon, Translations, build_lexicon, read_glossary, translate
from prepare_bundle import HELD_OUT, LABELS, bare, read_model_labelled, sentence_keys
from rated_reviews import Rated, read_rated
from raw_reviews import DOMAINS, MEASURED_NATIVE, OPEN_NATIVE, read_domain, read_native
from recombine import recombine
from refine_bundle import discourage_terms
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model, fix_random_seed
from word_for_word import translate_records

from spacy_cnn.bundles import FOLDER, Bundle, Glossary
from spacy_cnn.corpora import Labelled, to_doc
from spacy_cnn.models.embedding.respelling import find_known_part
from spacy_cnn.models.embedding.word_lookup import embed_strings
from spacy_cnn.pipeline.aspects.finder import AspectFinder
from spacy_cnn.text.language import CHINESE
from spacy_cnn.text.words import fold_word, split_words
from spacy_cnn.training.cache import describe, fingerprint
from spacy_cnn.training.hints import fit_projection, project
from spacy_cnn.training.student import train_student
from spacy_cnn.training.transfer import Passage, make_gold_passages
from spacy_cnn.training.vocabulary import Vocabulary

EPOCHS = 4
LEARN_RATE = 1.5e-3
TRANSLATED_TEXTS = 14_000
FEATURES = 192
GLOSSES_A_WORD = 4
RATED_LANGUAGES = ("de", "fr")
COMPOSED_TEXTS = 3000
REHEARSED_PASSAGES = 28_000
LONGEST_REVIEW = 1500  # Characters. A longer one costs more, and still has one rating.


def read_labels(data: Path, language: str) -> tuple[list[Labelled], list[Labelled]]:
    """Return the texts to train on, and the development half of the held-out trades."""
    rows = list(read_model_labelled({}, f"{language}/written"))
    held_out = [record for trade, record in rows if trade in HELD_OUT]
    if language in OPEN_NATIVE:
        reviews = {language: read_native(data, OPEN_NATIVE[language])}
        rows += read_model_labelled(reviews, f"{language}/passages")
    measured = read_native(data, MEASURED_NATIVE.get(language, ()))
    measured += [record.text for record in held_out]
    reserved = set().union(*map(sentence_keys, measured))
    free = (row for row in rows if reserved.isdisjoint(sentence_keys(row[1].text)))
    return [record for trade, record in free if trade not in HELD_OUT], held_out[::2]


def read_translated(data: Path, language: str) -> list[Labelled]:
    """Return English labelled texts word for word: real passages first, and then hard cases."""
    reviews = {domain: read_domain(data, domain) for domain in DOMAINS}
    records = []
    for name in ("passages", "contrasts"):
        rows = read_model_labelled(reviews, name)
        part = [record for trade, record in rows if trade not in HELD_OUT]
        records += random.Random(0).sample(part, len(part))
    return list(islice(translate_records(records, read_glossary(language)), TRANSLATED_TEXTS))


def to_examples(nlp: Language, records: list[Labelled]) -> list[Example]:
    """Pair each text with its labels."""
    return [Example(nlp.make_doc(record.text), to_doc(nlp, record)) for record in records]


def read_real(data: Path, language: str) -> tuple[list[Rated], list[Labelled]]:
    """Return rated texts and composed ones, less any that a measured text shares."""
    measured = read_native(data, MEASURED_NATIVE.get(language, ()))
    reserved, whole = set().union(*map(sentence_keys, measured)), {"", *map(bare, measured)}

    def is_free(record: Rated | Labelled) -> bool:
        return bare(record.text) not in whole and reserved.isdisjoint(sentence_keys(record.text))

    rated = (record for record in read_rated(data, language) if len(record.text) <= LONGEST_REVIEW)
    composed = compose(language, COMPOSED_TEXTS)
    return list(filter(is_free, rated)), list(filter(is_free, composed))


def get_lookup(student: AspectFinder) -> Model:
    """Return the layer that has the table."""
    student.require_weights()
    return student.model.get_ref("tok2vec").get_ref("embed")


def start_rows(translations: Translations) -> numpy.ndarray:
    """Return each word's expected vector in the English model."""
    lookup = get_lookup(spacy.blank("en").add_pipe("cnn_aspect"))
    found = split_words(translations.phrases)
    vectors = embed_strings(lookup, found.words, fold_word, found.lengths, False)[0].dataXd
    vectors = vectors * numpy.array([word != "." for word in found.words])[:, None]
    sums = numpy.add.reduceat(vectors, found.lengths.cumsum() - found.lengths)
    phrases = torch.from_numpy(sums / (found.lengths[:, None] - 1).clip(min=1) ** 0.75).float()
    return torch.nn.functional.embedding_bag(
        translations.rows, phrases, mode="sum", per_sample_weights=translations.weights
    ).numpy()


def make_vocabulary(lexicon: Lexicon, rows: numpy.ndarray) -> Vocabulary:
    """Describe each word by its MiniLM vector and its row."""
    vectors = lexicon.vectors.numpy()
    reduced = project(vectors, fit_projection(vectors, FEATURES))
    features = numpy.hstack([reduced, rows / rows.std()])
    return Vocabulary(lexicon.words, lexicon.counts, rows, features)


def carry_rows(lookup: Model, lexicon: Lexicon, translations: Translations) -> numpy.ndarray:
    """Return a new lexicon's rows: each word's trained one, its stem's, or a regression's guess."""
    known = lookup.attrs["vocabulary"].split("\0")
    trained = dict(zip(known, lookup.layers[0].get_param("E")[-len(known) :], strict=True))
    features = make_vocabulary(lexicon, start_rows(translations)).features
    kept = [i for i, word in enumerate(lexicon.words) if word in trained]
    wanted = numpy.array([trained[lexicon.words[i]] for i in kept])
    rows = features @ numpy.linalg.lstsq(features[kept], wanted)[0]
    for i, word in enumerate(lexicon.words):
        stem = word if word in trained else find_known_part(word, trained)
        if stem and word.startswith(stem):
            rows[i] = trained[stem]
    return rows


def train(
    nlp: Language,
    examples: list[Example],
    lexicon: Lexicon,
    translations: Translations,
    cache: Path,
) -> list[Passage]:
    """Give a pipeline's `cnn_aspect` the English network, train it, and return its passages."""
    student = nlp.get_pipe("cnn_aspect")
    student.from_bytes(spacy.blank("en").add_pipe("cnn_aspect").to_bytes(exclude=["vocab"]))
    lookup = get_lookup(student)
    lookup.layers[0].get_param("E")[:] = 0
    lookup.attrs["letters"] = lexicon.letters
    vocabulary = make_vocabulary(lexicon, start_rows(translations))
    name = fingerprint(describe(examples), lexicon.words, lexicon.glosses, EPOCHS, LEARN_RATE)
    passages = make_gold_passages(student, examples)
    train_student(
        student, vocabulary, passages, EPOCHS, cache / f"student-{name}.pt", "Training", LEARN_RATE
    )
    return passages


def train_on_real(
    nlp: Language, passages: list[Passage], texts: list[str], data: Path, cache: Path
) -> tuple[Lexicon, Translations]:
    """Add the common words of real reviews to the table, and learn from their stars."""
    student = nlp.get_pipe("cnn_aspect")
    rated, composed = read_real(data, nlp.lang)
    reviews = [record.text for record in rated]
    lexicon = build_lexicon(nlp.lang, texts + [record.text for record in composed], cache, reviews)
    translations = translate(lexicon, cache)
    rows = carry_rows(get_lookup(student), lexicon, translations)
    # A count above 0 keeps a word in the table while it is trained.
    vocabulary = make_vocabulary(lexicon._replace(counts=lexicon.counts + 1), rows)
    passages = random.Random(0).sample(passages, min(len(passages), REHEARSED_PASSAGES))
    passages += make_gold_passages(student, to_examples(nlp, composed))
    learn_ratings(student, vocabulary, passages, rated, cache)
    return lexicon, translations


def write_glossary(bundle: Bundle, lexicon: Lexicon, translations: Translations) -> None:
    """Save each word's likeliest English phrases, through which themes read the language."""
    weights = translations.weights[:, :GLOSSES_A_WORD].numpy()
    weights = (255 * weights / weights.sum(1, keepdims=True)).round().astype("uint8")
    chosen = numpy.array(translations.phrases)[translations.rows[:, :GLOSSES_A_WORD]]
    phrases, rows = numpy.unique(numpy.where(weights > 0, chosen, ""), return_inverse=True)
    bundle.save_glossary(
        Glossary(lexicon.words, lexicon.letters, phrases.tolist(), rows.astype("uint16"), weights)
    )


def build(data: Path, language: str, cache: Path) -> tuple[Language, Lexicon, Translations]:
    """Train and calibrate a language's pipeline."""
    fix_random_seed(0)
    records, dev = read_labels(data, language)
    translated = [] if language == CHINESE else read_translated(data, language)  # No gain there.
    texts = [record.text for record in (*records, *translated)]
    lexicon = build_lexicon(language, texts, cache)
    translations, nlp = translate(lexicon, cache), spacy.blank(language)
    student = nlp.add_pipe("cnn_aspect")
    variations = recombine(records, len(records) * (1 if translated else 2))
    records = [*records, *variations, *translated]
    passages = train(nlp, to_examples(nlp, records), lexicon, translations, cache)
    if language in RATED_LANGUAGES:
        lexicon, translations = train_on_real(nlp, passages, texts, data, cache)
    discourage_terms(student)
    student.cfg["languages"] = [language]
    student.calibrate(to_examples(nlp, dev))
    return nlp, lexicon, translations


def main(data: Path, language: str, cache: Path) -> None:
    """Write the bundle's folder, all but its card."""
    cache.mkdir(parents=True, exist_ok=True)
    nlp, lexicon, translations = build(data, language, cache)
    bundle = Bundle(FOLDER / language)
    bundle.folder.mkdir(exist_ok=True)
    export(nlp, bundle, f"{language}/written")
    write_glossary(bundle, lexicon, translations)
    shutil.copy(LABELS / language / "topics.yml", bundle.folder)


if __name__ == "__main__":
    for code in sys.argv[3:]:
        main(Path(sys.argv[1]), code, Path(sys.argv[2]))
