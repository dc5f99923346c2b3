"""Collobert's ranking language model, as an objective for `spacy pretrain`."""

from collections.abc import Callable

import numpy
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model, Ops
from thinc.types import Floats2d

from ..layers import WindowRanking
from ..layers.parameters import check_integers
from ..text.token_arrays import distinct_words


@registry.architectures("spacy_cnn.PretrainRanking.v1")
def make_ranking_objective(
    hidden_width: int = 100, window_size: int = 5, rivals: int = 8
) -> Callable[[Vocab, Model], Model]:
    """Teach an encoder's lookup table to score real windows above ones with a wrong middle word.

    Each window is compared with `rivals` copies, whose middle words are drawn evenly from the
    distinct words of its batch. The TDNN is left as it is: its vectors for the neighbours would
    give the middle word away.
    """
    check_integers("PretrainRanking", 1, rivals=rivals)

    def build(vocab: Vocab, tok2vec: Model) -> Model[list[Doc], Floats2d]:
        embed = next((layer for layer in tok2vec.walk() if layer.name == "word_lookup"), None)
        if embed is None:
            raise ValueError(
                "spacy_cnn.PretrainRanking.v1 trains a spacy_cnn.WordLookup, and the layer that "
                "[pretraining] names has none."
            )
        scorer = WindowRanking(embed.get_dim("nO"), hidden_width, window_size)
        return Model(
            "pretrain_ranking",
            _forward,
            init=lambda *_, **__: scorer.initialize(),
            layers=[tok2vec, scorer],
            refs={"tok2vec": tok2vec, "embed": embed, "scorer": scorer},
            attrs={"loss": _hinge_loss, "rivals": rivals},
        )

    return build


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    Xr, backprop_embed = model.get_ref("embed")(docs, is_train)
    _, word_ids = distinct_words(docs)
    _, first_rows = numpy.unique(word_ids, return_index=True)  # One token for each distinct word.
    shape = (len(word_ids), model.attrs["rivals"])
    rivals = first_rows[numpy.random.randint(max(len(first_rows), 1), size=shape)]
    margins, backprop_scorer = model.get_ref("scorer")((Xr, rivals), is_train)
    return margins, lambda d_margins: backprop_embed(backprop_scorer(d_margins)[0])


def _hinge_loss(ops: Ops, docs: list[Doc], margins: Floats2d) -> tuple[float, Floats2d]:
    shortfalls = ops.xp.maximum(1 - margins, 0)
    return float(shortfalls.mean(1).sum()), (shortfalls > 0).astype("float32") / -margins.shape[1]
