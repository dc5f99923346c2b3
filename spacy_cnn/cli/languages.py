"""The --lang option."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language


def blank_pipeline(lang: str) -> "Language":
    """Return an empty pipeline, or say what is wrong with --lang."""
    import spacy

    try:
        language = spacy.util.get_lang_class(lang)
    except (ImportError, AttributeError, IndexError, TypeError, ValueError):
        raise ValueError(
            f"spaCy has no language {lang!r}. Give --lang a code such as en or de, or xx for any."
        ) from None
    try:
        return spacy.blank(language.lang or lang)
    except ImportError as error:  # Its tokenizer is a separate package.
        raise ValueError(f"--lang {lang}: {' '.join(str(error).split())}") from None
