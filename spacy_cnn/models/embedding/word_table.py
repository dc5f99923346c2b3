"""The four ways in which Kim (2014) embeds words."""

from collections.abc import Callable

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Ragged

from ...layers import Lookup
from ...layers.bridge import as_floats
from ...layers.parameters import check_choice, check_integers, resize, set_params
from ...layers.repeats import EmbeddedWords
from ...text.token_arrays import distinct_words
from .spelling import pack_bags, whole_word_bags
from .vectors import choose_vectors, find_vectors
from .word_lookup import Embed

_COPIES = {"rand": 0, "static": 1, "non-static": 1, "multichannel": 2}
_LENGTH = 3.0  # About that of the word2vec vectors that the paper used.


@registry.architectures("spacy_cnn.WordTable.v1")
def build_word_table(form: str = "non-static", width: int = 300, rows: int = 30_000) -> Embed:
    """Embed whole words, from the pipeline's vectors or else the bundled English ones.

    "rand" learns a random table, and "static" freezes the vectors. "non-static" tunes them, by a
    table of changes that starts at zero. "multichannel" keeps a frozen and a tuned copy. Kim adds
    up a filter's outputs on the two, which equals its output on their sum, so this gives the sum.
    Where there are no vectors, the tuned forms are "rand". The table is hashed: a word sums two of
    its `rows`, and one for its capitalisation.
    """
    check_choice("WordTable", _COPIES, form=form)
    check_integers("WordTable", 1, width=width, rows=rows)
    return Model(
        "word_table",
        forward,
        init=init,
        layers=[] if form == "static" else [Lookup(width)],
        dims={"nO": width},
        attrs={
            "form": form,
            "rows": rows,
            "vectors": "none" if form == "rand" else "auto",
            "frozen": {},
        },
    )


def forward(model: Embed, docs: list[Doc], is_train: bool) -> tuple[Ragged, Callable]:
    """Add the table's rows to the frozen vectors."""
    words, word_ids = distinct_words(docs)
    Y, backprop = model.ops.alloc2f(len(word_ids), model.get_dim("nO")), None
    for table in model.layers:
        bags = pack_bags(whole_word_bags(words), word_ids[:, None], model.attrs["rows"])
        Y, backprop = table(bags, is_train)
    if words and model.attrs["frozen"]["width"]:
        V = find_vectors(model, docs[0].vocab, words) * (_LENGTH * _COPIES[model.attrs["form"]])
        Y = Y + as_floats(V[word_ids], model)
    lengths = model.ops.asarray1i([len(doc) for doc in docs])
    Yr = Ragged(Y, lengths) if is_train else EmbeddedWords(Y, lengths, word_ids)
    return Yr, lambda dYr: backprop(dYr.dataXd) if backprop else []


def init(model: Embed, X: list[Doc] | None = None, Y: Ragged | None = None) -> None:
    """Find the vectors, and start the table."""
    width = choose_vectors(model, X[0].vocab if X else None)
    if width not in (0, model.get_dim("nO")):
        raise ValueError(f"WordTable: set `width` to {width}, the width of the vectors.")
    if not width and not model.layers:
        raise ValueError("WordTable: the 'static' form needs vectors. Pass --paths.vectors.")
    for table in model.layers:
        resize(table, "nV", model.attrs["rows"])
        table.initialize()
        set_params(table, E=table.get_param("E") * (0.0 if width else _LENGTH))
