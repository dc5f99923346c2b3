"""The `cnn_aspect_patterns` component."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import registry

from ...annotations import AspectMark, opinions_key
from ...annotations.span_groups import relocate
from ...models.review_encoder import REVIEW_ENCODER
from ..defaults import ASPECT
from .finder import AspectFinder
from .pattern_rules import FINDING, MENDING, apply_rules

_HEAD = {"nH": 64, "window_size": 0}
_UNSTATED_MODEL = {
    "@architectures": "spacy_cnn.Aspect.v1",
    "tok2vec": REVIEW_ENCODER,
    "terms": {"@layers": "spacy_cnn.Window.v1", **_HEAD},
    "opinions": {"@layers": "spacy_cnn.Window.v1", **_HEAD},
    "polarity": {"@layers": "spacy_cnn.AspectCNN.v1", **_HEAD, "reach": 16},
}
"""The architecture of weights that were saved without one, as 0.3.0 saved them."""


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
        self._build_fallback(ASPECT)

    def __call__(self, doc: Doc) -> Doc:
        """Apply the rules to a parsed doc."""
        if not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
            raise ValueError(
                f"'{self.name}' needs a dependency parse and parts of speech, and this doc has "
                "none. Add it after the parser of a pipeline such as en_core_web_sm."
            )
        finder = self._finder if self.spans_key in doc.spans else self._fallback
        spans = map(relocate, doc.spans.get(self.spans_key, ()))
        found, rules = [(span.start, span.end) for span in spans], self.rules
        if finder is self._fallback:
            finder(doc)
            if not found and FINDING.keys().isdisjoint(rules):  # Nothing to mend, so find too.
                rules = [*FINDING, *MENDING]
        opinions = doc.spans.get(opinions_key(self.spans_key), [doc[:]])
        opinion_tokens = {token.i for span in opinions for token in relocate(span)}
        terms = apply_rules(doc, found, opinion_tokens, rules)
        if terms != found or finder is self._fallback:
            marks = [AspectMark(doc[i].idx, doc[i:j].end_char, "") for i, j in terms]
            annotations = finder.classify([doc], [marks], certain=False)
            finder.set_annotations([doc], finder.apply_threshold(annotations))
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the bundled model and its architecture, if the rules depend on them."""
        if self._finder is self._fallback:
            self._fallback.to_disk(path, exclude=exclude)
            srsly.write_json(Path(path) / "architecture.json", self._architecture)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load any model that `to_disk` saved."""
        if Path(path).exists():
            file = Path(path) / "architecture.json"
            self._build_fallback(srsly.read_json(file) if file.exists() else _UNSTATED_MODEL)
            self._fallback.from_disk(path, exclude=exclude)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialise the bundled model and its architecture, if the rules depend on them."""
        if self._finder is not self._fallback:
            return b""
        return srsly.msgpack_dumps([self._architecture, self._fallback.to_bytes(exclude=exclude)])

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load any model that `to_bytes` serialised."""
        if bytes_data:
            saved: Any = srsly.msgpack_loads(bytes_data)
            self._build_fallback(saved[0])
            self._fallback.from_bytes(saved[1], exclude=exclude)
        return self

    def _build_fallback(self, architecture: Any) -> None:
        """Build the model that judges terms where the pipeline has no `cnn_aspect`."""
        self._architecture = architecture
        model = registry.resolve({"model": architecture})["model"]
        self._fallback = AspectFinder(self.nlp.vocab, model, self.name, spans_key=self.spans_key)

    @property
    def _finder(self) -> AspectFinder:
        finders = (pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, AspectFinder))
        return next((pipe for pipe in finders if pipe.spans_key == self.spans_key), self._fallback)
