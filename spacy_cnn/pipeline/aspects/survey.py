"""Checking the data and the settings before an aspect model is trained."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...annotations import opinions_key
from ...text.language import UNKNOWN, LanguageGuesser
from ...text.offsets import align_spans
from ...text.token_batches import TokenBatch
from .targets import as_offsets

_WORDS_READ = 50
_LEAST_SHARE = 0.02  # Of the training docs, for a model to count as having learnt their language.


def survey_labels(
    examples: Iterable[Example], spans_key: str, make_batch: Callable[[list[Doc]], TokenBatch]
) -> tuple[list[str], list[str]]:
    """Return the examples' polarity and opinion labels, and warn of spans that split a token."""
    labels: dict[str, set[str]] = {spans_key: set(), opinions_key(spans_key): set()}
    groups, misaligned, total = set[str](), [], 0
    for example in examples:
        groups.update(example.reference.spans)
        offsets = make_batch([example.predicted]).offsets
        for key, found in labels.items():
            spans = list(example.reference.spans.get(key, ()))
            total += len(spans)
            found.update(span.label_ for span in spans)
            _, is_exact = align_spans(offsets, as_offsets(spans))
            misaligned += [span.text for span in compress(spans, ~is_exact)]
    polarities, opinions = (sorted(found - {""}) for found in labels.values())
    if not polarities:
        raise ValueError(
            f"The training data has no labelled spans in doc.spans[{spans_key!r}] (its span "
            f"groups: {sorted(groups)}). Put the aspects there, labelled with their polarity, or "
            "set `spans_key`. A corpus with `gold_preproc` or `max_length` set loses its span "
            "groups."
        )
    if misaligned:
        warnings.warn(
            f"{len(misaligned)} of {total} gold spans miss token boundaries, such as "
            f"{misaligned[0]!r}. The tagger skips them in training, and scoring counts them as "
            "misses.",
            stacklevel=2,
        )
    return polarities, opinions


def survey_languages(examples: Iterable[Example], known: Sequence[str]) -> list[str]:
    """Return the examples' languages, commonest first, then `known`; none if one has no name."""
    guess = LanguageGuesser(dict.fromkeys(known, 1.0))
    counts = Counter(guess(example.reference[:_WORDS_READ].text) for example in examples)
    found = [code for code, count in counts.most_common() if count >= _LEAST_SHARE * counts.total()]
    return [] if UNKNOWN in found else list(dict.fromkeys([*found, *known]))


def check_score_weights(nlp: Language | None, spans_key: str) -> None:
    """Refuse a `spacy train` config that would score its only component zero throughout."""
    if nlp is None or len(nlp.component_names) != 1 or not nlp.config["paths"].get("dev"):
        return
    weights = nlp.config["training"]["score_weights"]
    prefixes = (f"spans_{spans_key}_", f"{spans_key}_", "spans_sc_")
    if not any(weight and name.startswith(prefixes) for name, weight in weights.items()):
        raise ValueError(
            f"No score of {spans_key!r} has any weight, so training cannot choose a checkpoint. "
            f"Add `spans_{spans_key}_f = 1.0` to [training.score_weights]."
        )
