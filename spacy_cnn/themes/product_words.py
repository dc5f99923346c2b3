"""Finding what a file's writers call the thing that they review."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..annotations.aspects import POSITIVE
from ..models.embedding.sentence_encoder import SentenceEncoder, fold_words
from .remarks import Remark
from .vectors import RemarkEncoder

_PRODUCT_SHARE = 0.2  # A term that follows "this" so often may name the reviewed thing itself.
_VERDICT_SHARE = 0.2  # It does if so many of its remarks name nothing else.
_PRAISE_RATIO = 0.2  # To the whole file's.
_FEW_TERMS = 200
_TERMS_READ = 6000
_THIS = frozenset({"this", "these"})
_GERMAN_CAPITALS = 0.7  # Where so many terms have a capital, one says nothing.


def find_product_words(remarks: Sequence[Remark], encoder: SentenceEncoder) -> list[str]:
    """Return the words for the reviewed thing itself, and its name, from shuffled remarks.

    People say "this camera" of what they review, and "the camera" of a phone's part. A name is one
    of the commonest terms, and is often written with a capital inside a clause. Both get bare
    verdicts ("love this camera"), which "this invoice" does not, and their share of praise, which
    "this bug" does not.
    """
    remarks_of = defaultdict(list)
    after_this, inside, capitals = (Counter[str]() for _ in range(3))
    for remark in [remark for remark in remarks if remark.term][:_TERMS_READ]:
        if words := [word for part in encoder.split(remark.term) for word in fold_words(part)]:
            before = encoder.split(remark.clause.partition(remark.term)[0].lower())[-2:]
            remarks_of[words[-1]].append(remark)
            after_this[words[-1]] += not _THIS.isdisjoint(map(encoder.translate, before))
            if before and len(words) == 1 and re.search(r"(?:^| )[a-z]{4}", remark.clause):
                inside[words[0]] += 1
                capitals[words[0]] += remark.term.istitle()
    if capitals.total() > _GERMAN_CAPITALS * inside.total():
        capitals.clear()
    mentions = Counter({word: len(found) for word, found in remarks_of.items()})
    commonest = [word for word, _ in mentions.most_common(5)]
    names = [
        word for word, _ in mentions.most_common(10) if capitals[word] >= max(5, 0.4 * inside[word])
    ]
    least = 2 if mentions.total() < _FEW_TERMS else 3
    things = [
        word
        for word, count in after_this.most_common()
        if count >= max(least, _PRODUCT_SHARE * mentions[word] / (3 if word in commonest else 1))
    ]
    encode, usual_praise = RemarkEncoder(encoder, things + names), _share_praise(remarks)
    things = [
        word
        for word in things
        if encode.read(remarks_of[word][:100]).is_vague.mean() >= _VERDICT_SHARE
        and _share_praise(remarks_of[word]) >= _PRAISE_RATIO * usual_praise
    ]
    plurals = [f"{word}s" for word in things if f"{word}s" in mentions]
    return list(dict.fromkeys([*things, *plurals, *names]))


def _share_praise(remarks: Sequence[Remark]) -> float:
    return sum(remark.polarity == POSITIVE for remark in remarks) / max(len(remarks), 1)
