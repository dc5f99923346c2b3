"""The `cnn_aspect_patterns` component."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import registry

from .. import weights
from ..annotations import opinions_key
from .aspect import AspectFinder
from .gold import align
from .rules import FINDING, MENDING, apply_rules


class AspectPatterns(Pipe):
    """Adds to and mends `doc.spans[spans_key]` with Poria's rules over a dependency parse.

    Polarity and confidence come from the pipeline's `cnn_aspect`. With none in the pipeline the
    rules alone find the terms, and the bundled model judges them.
    """

    def __init__(self, nlp: Language, name: str, *, spans_key: str, rules: Sequence[str]) -> None:
        """Create the component with the named rules."""
        known = [*FINDING, *MENDING]
        if isinstance(rules, str) or not rules or not set(rules) <= set(known):
            raise ValueError(f"Set `rules` to a list of some of {known}, not {rules!r}.")
        self.nlp = nlp
        self.name = name
        self.rules = list(rules)
        self.spans_key = spans_key
        model = registry.resolve({"model": weights.MODEL_CONFIG})["model"]
        self._bundled = AspectFinder(nlp.vocab, model, name, spans_key=spans_key)

    def __call__(self, doc: Doc) -> Doc:
        """Apply the rules to a parsed doc."""
        if not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
            raise ValueError(
                f"'{self.name}' needs a dependency parse and parts of speech, and this doc has "
                "none. Add it after the parser of a pipeline such as en_core_web_sm."
            )
        finder = self._finder if self.spans_key in doc.spans else self._bundled
        found = [
            (span.start, span.end)
            for span in (align(doc, span) for span in doc.spans.get(self.spans_key, ()))
        ]
        rules = self.rules
        if finder is self._bundled:
            finder(doc)
            if not found and FINDING.keys().isdisjoint(rules):  # Nothing to mend, so find too.
                rules = [*FINDING, *MENDING]
        opinions = doc.spans.get(opinions_key(self.spans_key), [doc[:]])
        terms = apply_rules(
            doc, found, {token.i for span in opinions for token in align(doc, span)}, rules
        )
        if terms != found or finder is self._bundled:
            finder.set_annotations(
                [doc], finder.judge([doc], [terms], finder.threshold, doubt=True)
            )
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the bundled weights, if the rules depend on them."""
        if self._finder is self._bundled:
            self._bundled.to_disk(path, exclude=exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "AspectPatterns":
        """Load any weights that `to_disk` saved."""
        if Path(path).exists():
            self._bundled.from_disk(path, exclude=exclude)
        return self

    @property
    def _finder(self) -> AspectFinder:
        finders = (pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, AspectFinder))
        return next((pipe for pipe in finders if pipe.spans_key == self.spans_key), self._bundled)
