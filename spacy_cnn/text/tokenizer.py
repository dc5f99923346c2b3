"""A faster form of the default tokenizer of a config's language."""

import re
from collections.abc import Callable
from importlib.util import module_from_spec
from itertools import pairwise
from typing import Any

from spacy.lang import punctuation
from spacy.lang.en import punctuation as english_punctuation
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, registry

from .long_runs import LONGEST_RUN, find_cuts

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""The characters of scripts that put no spaces between words: Thai, kana and Han."""

CACHE_SIZE = 60_000

_WORDS_AT_ONCE = 20  # Few, as a special case that slips through stops the caching of the rest.
_LONGEST_CACHED = 24  # Characters. A longer run seldom comes again.
_EDGE_PUNCTUATION = ".,;:!?()\"'"


class CacheFiller:
    """Fills a tokenizer's cache with a text's new words, before the text itself is tokenised.

    spaCy stops caching for the rest of a text once it has met a special case, such as "don't".
    """

    def __init__(self) -> None:
        """Start with no words seen."""
        self._seen: set[str] = set()

    def __call__(self, tokenizer: Tokenizer, text: str) -> None:
        """Pass the text's new words, except special cases, through the tokenizer."""
        if len(self._seen) >= tokenizer.max_cache_size:  # type: ignore[attr-defined]
            return
        words, rules = text.split(), tokenizer.rules
        if rules.keys().isdisjoint(words):
            return
        new = [word for word in set(words) - self._seen if len(word) <= _LONGEST_CACHED]
        self._seen.update(new)
        plain = [
            word for word in new if word not in rules and word.strip(_EDGE_PUNCTUATION) not in rules
        ]
        for start in range(0, len(plain), _WORDS_AT_ONCE):
            Tokenizer.__call__(tokenizer, " ".join(plain[start : start + _WORDS_AT_ONCE]))


class CachingTokenizer(Tokenizer):
    """spaCy's tokenizer, with the same output, and a cache that fills."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        """Take the arguments of spaCy's."""
        self._fill_cache = CacheFiller()
        super().__init__(*arguments, **settings)
        self.max_cache_size = CACHE_SIZE

    def __call__(self, text: str) -> Doc:
        """Tokenise a text."""
        self._fill_cache(self, text)
        return super().__call__(text)

    def find_prefix(self, string: str) -> int:
        """Look near the start first, or each "!" of a long run would search all the rest."""
        size = Tokenizer.find_prefix(self, string[:LONGEST_RUN])
        return size if size < LONGEST_RUN // 2 else Tokenizer.find_prefix(self, string)

    def find_suffix(self, string: str) -> int:
        """Look near the end first."""
        size = Tokenizer.find_suffix(self, string[-LONGEST_RUN:])
        return size if size < LONGEST_RUN // 2 else Tokenizer.find_suffix(self, string)


def make_doc(nlp: Language, text: str) -> Doc:
    """Tokenise a text, in pieces where spaCy would take quadratic time on a run without spaces."""
    cuts = find_cuts(text)
    if not cuts or not isinstance(nlp.tokenizer, Tokenizer):
        return nlp.tokenizer(text)
    pieces = (nlp.tokenizer(text[start:end]) for start, end in pairwise([0, *cuts, len(text)]))
    tokens = [token for piece in pieces for token in piece]
    return Doc(
        nlp.vocab, [token.text for token in tokens], [bool(token.whitespace_) for token in tokens]
    )


@registry.tokenizers("spacy_cnn.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    """Use the default tokenizer of `nlp.lang`, which a config that names spaCy's does not.

    Where that splits at spaces, it also splits scripts that have none into characters.
    """

    def create(nlp: Language) -> Callable[[str], Doc]:
        block = type(nlp).default_config["nlp"]["tokenizer"]
        default = registry.resolve({"tokenizer": block})["tokenizer"](nlp)
        if not isinstance(default, Tokenizer):
            return default
        infixes = compile_infix_regex([*(nlp.Defaults.infixes or ()), f"[{UNSPACED}]"])
        suffixes = default.suffix_search
        if _has_stock_english_rules(nlp):
            infixes = _outside_words(infixes)
            suffixes = _outside_words(suffixes.__self__).search  # type: ignore[union-attr]
        return CachingTokenizer(
            nlp.vocab,
            default.rules,
            default.prefix_search,
            suffixes,
            infixes.finditer,
            default.token_match,
            default.url_match,
        )

    return create


def _has_stock_english_rules(nlp: Language) -> bool:
    """Compare with the rules' source, since users change the lists of defaults in place."""
    infixes = _import_fresh_copy(english_punctuation).TOKENIZER_INFIXES
    suffixes = _import_fresh_copy(punctuation).TOKENIZER_SUFFIXES
    return (nlp.Defaults.infixes, nlp.Defaults.suffixes) == (infixes, suffixes)


def _import_fresh_copy(module: Any) -> Any:
    fresh = module_from_spec(module.__spec__)
    module.__spec__.loader.exec_module(fresh)
    return fresh


def _outside_words(pattern: re.Pattern) -> re.Pattern:
    """Skip the positions between two plain letters, where no rule for English can match."""
    return re.compile(f"(?!(?<=[A-Za-z])[A-Za-z])(?:{pattern.pattern})")
