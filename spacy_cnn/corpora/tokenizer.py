"""The tokenizer of our configs, which suits whichever language they are given."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, registry

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""The characters of scripts that put no spaces between words: Thai, kana and Han."""


@registry.tokenizers("spacy_cnn.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    """Use the default tokenizer of `nlp.lang`, which a config that names spaCy's does not.

    Where that splits at spaces, it also splits scripts that have none into characters.
    """

    def create(nlp: Language) -> Callable[[str], Doc]:
        block = type(nlp).default_config["nlp"]["tokenizer"]
        tokenizer = registry.resolve({"tokenizer": block})["tokenizer"](nlp)
        if isinstance(tokenizer, Tokenizer):
            infixes = [*(nlp.Defaults.infixes or ()), f"[{UNSPACED}]"]
            tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
        return tokenizer

    return create
