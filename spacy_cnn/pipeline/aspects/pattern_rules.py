"""Poria et al.'s (2016) rules for aspect terms, restated for spaCy's English dependency labels.

The paper looks opinion words up in SenticNet. Here they are the tokens that the model tagged.
"""

from collections.abc import Callable, Collection, Iterator

from spacy.tokens import Doc, Token

Term = tuple[int, int]
Finding = Callable[[Token, Collection[int]], Iterator[Token]]
"""From a clause's head and the indices of the opinion words, to the nouns to mark."""


def _children(head: Token, *relations: str) -> list[Token]:
    return [child for child in head.children if child.dep_ in relations]


def _nouns(head: Token, *relations: str) -> Iterator[Token]:
    return (child for child in _children(head, *relations) if child.pos_ in ("NOUN", "PROPN"))


def _is_plain_verb(head: Token) -> bool:
    return (
        head.pos_ == "VERB"
        and bool(_children(head, "nsubj"))
        and not _children(head, "aux", "auxpass")
    )


def _judged_subject(head: Token, opinions: Collection[int]) -> Iterator[Token]:
    """Rule 1: the subject of a word with an opinion word for a modifier."""
    if any(child.i in opinions for child in _children(head, "amod", "advmod", "acomp")):
        yield from _nouns(head, "nsubj", "nsubjpass")


def _modified_subject(head: Token, opinions: Collection[int]) -> Iterator[Token]:
    """Rule 2a: the subject of a verb that has a modifier and no auxiliary."""
    if _is_plain_verb(head) and _children(head, "acomp", "advmod", "advcl"):
        yield from _nouns(head, "nsubj")


def _direct_object(head: Token, opinions: Collection[int]) -> Iterator[Token]:
    """Rule 2b: the object of a verb with no auxiliary, unless it is an opinion word."""
    if _is_plain_verb(head):
        yield from (noun for noun in _nouns(head, "dobj") if noun.i not in opinions)


def _copula(head: Token, opinions: Collection[int]) -> Iterator[Token]:
    """Rule 3: the subject of a copula, which in spaCy's parses is the head."""
    if head.pos_ == "AUX" and _children(head, "acomp", "attr"):
        yield from _nouns(head, "nsubj")


def _compound(doc: Doc, start: int, end: int) -> Term:
    """Rule 4: extend a term across its noun compound."""
    while end < len(doc) and doc[end - 1].dep_ == "compound" and doc[end - 1].head.i >= end:
        end += 1
    while start and doc[start - 1].dep_ == "compound" and start <= doc[start - 1].head.i < end:
        start -= 1
    return start, end


def _stop_words(doc: Doc, start: int, end: int) -> Term:
    """Rule 5: trim stop words from the edges, sparing "glass of wine" and words like "front"."""
    kept = [
        token.i
        for token in doc[start:end]
        if not token.is_stop or token.pos_ in ("NOUN", "PROPN", "ADJ", "VERB", "ADP")
    ]
    return (kept[0], kept[-1] + 1) if kept else (start, start)


FINDING: dict[str, Finding] = {
    "judged_subject": _judged_subject,
    "modified_subject": _modified_subject,
    "direct_object": _direct_object,
    "copula": _copula,
}
MENDING = {"compound": _compound, "stop_words": _stop_words}


def apply_rules(
    doc: Doc, terms: list[Term], opinions: Collection[int], rules: Collection[str]
) -> list[Term]:
    """Add the nouns that the finding rules mark to `terms`, mend them all, and join overlaps."""
    taken = {i for start, end in terms for i in range(start, end)}
    finding = [rule for name, rule in FINDING.items() if name in rules]
    nouns = {noun.i for rule in finding for head in doc for noun in rule(head, opinions)}
    terms = [*terms, *((i, i + 1) for i in nouns - taken)]
    for name, mend in MENDING.items():
        if name in rules:
            terms = [mend(doc, start, end) for start, end in terms]
    joined: list[Term] = []
    for start, end in sorted(terms):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined
