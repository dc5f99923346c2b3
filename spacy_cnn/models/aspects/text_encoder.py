"""The encoder of raw text: its words in, one vector per word out."""

from collections.abc import Callable, Sequence

from spacy.util import registry
from thinc.api import Model
from thinc.types import Ragged

from ...concurrency import limit_threads_after_fork
from ...layers import TDNN, SentenceContext
from ...layers.bridge import Array, as_lengths
from ...layers.parameters import check_integers
from ...text.token_batches import TextWords
from ...text.words import fold_word
from ..embedding.respelling import get_respeller
from ..embedding.word_cache import read_word_list
from ..embedding.word_lookup import Embed, embed_strings


@registry.architectures("spacy_cnn.TextEncoder.v1")
def build_text_encoder(
    embed: Embed, dilations: Sequence[int], context_after: int = 3, window_size: int = 1
) -> Model[TextWords, Ragged]:
    """Encode the words of a raw text, for `Aspect`: a TDNN with a view of the whole sentence.

    Words are found by one rule and folded, so that letter case, apostrophes, spacing, HTML and
    mojibake change nothing. `embed` is a `WordLookup.v1` with no features or static vectors. A
    `SentenceContext` follows the first `context_after` convolutions.
    """
    check_integers("TextEncoder", 1, context_after=context_after)
    if embed.attrs.get("features") != [] or len(embed.layers) > 1:
        raise ValueError(
            "TextEncoder reads no Docs, so its `embed` must be a WordLookup.v1 without `features` "
            "or static vectors. For those, use the model of aspect.cfg."
        )
    limit_threads_after_fork()
    width = embed.get_dim("nO")
    lower, upper = dilations[:context_after], dilations[context_after:]
    layers: list[Model] = [embed, TDNN(width, lower, window_size), SentenceContext(width)]
    if upper:
        layers.append(TDNN(width, upper, window_size))
    return Model(
        "text_encoder",
        forward,
        init=init,
        layers=layers,
        dims={"nO": width},
        refs={"embed": embed},
        attrs={"batch_type": TextWords},
    )


def prepare_words(embed: Embed, words: list[str]) -> tuple[list[str], Callable[[str], str]]:
    """Return a string for each word, and the function that folds one for the lookup.

    A lookup that has the attribute `letters` reads its words through a `Respeller`.
    """
    if "letters" not in embed.attrs:
        return words, fold_word
    respeller = get_respeller(
        *(read_word_list(embed.attrs, key) for key in ("vocabulary", "letters"))
    )
    return respeller.join_characters(words), respeller.fold


def forward(model: Model, batch: TextWords, is_train: bool) -> tuple[Ragged, Callable]:
    """Embed, convolve, add each sentence's summary, and convolve again."""
    embed, lower, context, *upper = model.layers
    lengths = as_lengths(batch.lengths, model)
    sentence_lengths = as_lengths(batch.sentence_lengths, model)
    Xr, backprop_embed = embed_strings(embed, *prepare_words(embed, batch.words), lengths, is_train)
    Xr, backprop_lower = lower(Xr, is_train)
    Xr, backprop_context = context(Ragged(Xr.dataXd, sentence_lengths), is_train)
    Yr, backprop_upper = Ragged(Xr.dataXd, lengths), None
    if upper:
        Yr, backprop_upper = upper[0](Yr, is_train)

    def backprop(dY: Array) -> list:
        if backprop_upper:
            dY = backprop_upper(Ragged(dY, lengths)).dataXd
        dY = backprop_context(Ragged(dY, sentence_lengths)).dataXd
        return backprop_embed(backprop_lower(Ragged(dY, lengths)))

    return Yr, backprop


def init(model: Model, X: object = None, Y: object = None) -> None:
    """Initialise every layer. None needs a sample."""
    for layer in model.layers:
        layer.initialize()
