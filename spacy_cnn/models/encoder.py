"""The encoder: Docs in, one vector per token out."""

from collections.abc import Callable, Sequence

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, chain, ragged2list
from thinc.types import Floats2d, Ragged

from ..layers import TDNN
from ..layers.bridge import Array

Tok2Vec = Model[list[Doc], list[Floats2d]]


@registry.architectures("spacy_cnn.Encoder.v1")
def build_encoder(
    embed: Model[list[Doc], Ragged],
    dilations: Sequence[int],
    window_size: int = 1,
    joining: float = 0.0,
) -> Tok2Vec:
    """Run a TDNN over embedded tokens. It fits wherever spaCy takes a `tok2vec`.

    With no dilations there is no TDNN, for heads that read the embeddings themselves.
    """
    width = embed.get_dim("nO")
    stack = [TDNN(width, dilations, window_size, joining)] if dilations else []
    model: Model = chain(embed, *stack, ragged2list())  # type: ignore[call-overload, arg-type]
    model.set_dim("nO", width)
    model.set_ref("embed", embed)
    return model


def encode(
    tok2vec: Tok2Vec, docs: list[Doc], is_train: bool
) -> tuple[Ragged, Callable[[Array], list[Doc]]]:
    """Run any `tok2vec` or listener, and lay its vectors end to end, as our layers take them."""
    ops = tok2vec.ops
    vectors, backprop = tok2vec(docs, is_train)
    lengths = ops.asarray1i([len(doc) for doc in docs])
    X = vectors[0] if len(docs) == 1 else ops.xp.concatenate(vectors)
    return Ragged(X, lengths), lambda dX: backprop(ops.xp.split(dX, lengths.cumsum()[:-1].tolist()))
