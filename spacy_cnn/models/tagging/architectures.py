"""The tagging architectures: tags for tokens, and roles for each predicate's tokens."""

from collections.abc import Callable, Sequence

import numpy
from spacy.attrs import LOWER
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, chain
from thinc.types import Ragged

from ...layers import CRF, TDNN, Frames
from ...layers.bridge import Array, run_kernel
from ...layers.parameters import resize
from ...layers.primitives import join, pool, take
from ...text.token_arrays import distinct, find_doc_ids, gather
from ..encoder import Tok2Vec, encode
from .bilou import count_tags, legal_moves


@registry.architectures("spacy_cnn.Tagger.v1")
def build_tagger(tok2vec: Tok2Vec, head: Model, echo: bool = False) -> Model[list[Doc], Ragged]:
    """Score every token's tags with `head`, such as a `Window`, for decoding under a CRF.

    With `echo`, the head also sees the mean vector of the same word throughout its doc, so that a
    name in a headline gains from its mention in a sentence.
    """
    refs = {"tok2vec": tok2vec, "head": head, "crf": CRF()}
    layers = list(refs.values())
    return Model("tagger", _tag, init=_init, layers=layers, refs=dict(refs), attrs={"echo": echo})


@registry.architectures("spacy_cnn.Roles.v1")
def build_role_labeller(
    tok2vec: Tok2Vec, predicates: Model, roles: Model, width: int, dilations: Sequence[int]
) -> Model[list[Doc], tuple[Ragged, Ragged]]:
    """Encode docs once, and score the tokens' predicate tags: the output is both.

    The reference "labeller" then takes that encoding and some frames. It marks each frame's tokens
    with their distance from its predicate, runs a TDNN of this `width`, and scores role tags with
    `roles`, such as a `SentenceNetwork`.
    """
    frames = Frames(width)
    labeller: Model = chain(frames, *([TDNN(width, dilations)] if dilations else []), roles)  # type: ignore[arg-type, call-overload]
    roles.set_dim("nI", width)
    refs = {"tok2vec": tok2vec, "predicates": predicates, "predicates_crf": CRF(), "crf": CRF()}
    refs["labeller"] = labeller
    layers = list(refs.values())
    refs |= {"frames": frames, "head": roles}
    return Model("roles", _find_predicates, init=_init_roles, layers=layers, refs=dict(refs))


def size_head(head: Model, crf: Model, labels: int | None, *, uses_bilou: bool) -> None:
    """Resize a head and its CRF for a number of labels, dropping their weights.

    With None, the size is left for loading to set.
    """
    tags = count_tags(labels) if uses_bilou and labels is not None else labels
    resize(head, "nO", tags)
    resize(crf, "nO", tags)
    crf.attrs["legal"] = legal_moves(labels) if uses_bilou and labels is not None else None


def _tag(model: Model, docs: list[Doc], is_train: bool) -> tuple[Ragged, Callable]:
    Xr, backprop_tok2vec = encode(model.get_ref("tok2vec"), docs, is_train)
    if not model.attrs["echo"]:
        scores, backprop_head = model.get_ref("head")(Xr, is_train)
        return scores, lambda d_scores: backprop_tok2vec(backprop_head(d_scores).dataXd)
    # Group the tokens by word and doc. Word hashes are too sparse for these sums to collide.
    _, groups = distinct(gather(docs, LOWER) + (find_doc_ids(docs) << 32).astype("uint64"))

    def kernel(X: Array) -> list[Array]:
        means = pool(X, groups.argsort(kind="stable"), numpy.bincount(groups), "mean")
        return [join([X, take(means, groups)], 1)]

    (Y,), backprop_echo = run_kernel(model, kernel, [Xr.dataXd], is_train, in_primitives=True)
    scores, backprop_head = model.get_ref("head")(Ragged(Y, Xr.lengths), is_train)
    return scores, lambda dYr: backprop_tok2vec(backprop_echo(backprop_head(dYr).dataXd)[0])


def _init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    tok2vec, head, crf = model.layers
    head.set_dim("nI", tok2vec.initialize(X=X).get_dim("nO") * (1 + model.attrs["echo"]))
    head.initialize()
    crf.initialize()


def _find_predicates(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[tuple[Ragged, Ragged], Callable]:
    Xr, backprop_tok2vec = encode(model.get_ref("tok2vec"), docs, is_train)
    scores, backprop_head = model.get_ref("predicates")(Xr, is_train)
    return (Xr, scores), lambda dY: backprop_tok2vec(dY[0].dataXd + backprop_head(dY[1]).dataXd)


def _init_roles(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    tok2vec = model.get_ref("tok2vec").initialize(X=X)
    for name in ("predicates", "frames"):
        model.get_ref(name).set_dim("nI", tok2vec.get_dim("nO"))
    for layer in (*model.layers[1:-1], *model.get_ref("labeller").layers):
        layer.initialize()
