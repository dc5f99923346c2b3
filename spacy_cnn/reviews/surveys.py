"""Reading an answer in the light of a question that asks for faults, or for praise."""

import re
from collections.abc import Iterator

from ..annotations.aspects import NEGATIVE, NEUTRAL, Annotation, AspectMark, OpinionMark
from ..models.embedding.respelling import count_words
from .placeholders import is_placeholder

IMPLIED_CONFIDENCE = 0.8
"""That of a judgement whose polarity comes from the question, and not from the model."""

_LONGEST_ANSWER = 2000  # Characters. A longer one speaks for itself.
_LONGEST_NAME = 7  # Words.
_LONGEST_FOREIGN_NAME = 4
_IMPLIED_SENTENCES = 3
_PLAINLY = 0.6  # The confidence that a few words need to go against the question.

_SENTENCE = re.compile(r"[^\W_](?:[^.!?;\n]|[.!?](?=\d|[a-z]\.))*")
_LISTED = re.compile(r"[^\W_](?:(?!\s-\s|\sbut\s)(?:[^,•()]|(?<=\d),(?=\d)))*", re.IGNORECASE)
_JOINED = re.compile(r"[^\W_](?:(?!\s(?:and|&)\s).)*", re.IGNORECASE)
_ASIDE = re.compile(
    r"(?i)(as|at|in|on|for|to|with|from|when|if|like|so|which|because|especially|unlike)\s"
)
_LEAD_IN = re.compile(
    r"(?i)(?:(?:the|an?|your|their|its|my|our|and|but|also|just|only|maybe|perhaps|probably|mainly"
    r"|mostly|definitely|yes)\s+)*"
)
_CLAUSE = re.compile(
    r"(?i)\b(i|we|you|he|she|they|it|there|is|are|was|were|am|ha(s|d|ve)|d(o|oes|id)|will|can|got"
    r"|\w+n['’]?t)\b"
)
# The answer has nothing to offer, or only points elsewhere.
_DECLINES = re.compile(
    r"""(?ix)
    (?:(?:honestly|absolutely|basically|really|well|actually|so\ far|there|i|we|is|was|are|were
        |have|had|found)(?:['’]s|['’]ve)?\ )*
    (?:
        (?:no|nope|nothing|none|nil|nada|n/?a|not\ (?:really|much|a\ thing|anything|at\ all|sure))
        (?:\ (?:really|much|major|important|significant|specific|whatsoever|yet|so\ far|at\ all
            |right\ now|for\ (?:me|us|now)|else|\w+ally|thanks?(?:\ you)?))*
        (?:
            \s*(?=$|[,:(–—]|-\s)
            | \ to\ (?:add|say|improve|change|report|mention|complain|fault|dislike|date|speak)\b
            | \ (?:i|you|that|in\ (?:particular|my)|at\ (?:the\ moment|this|present)
                |comes|springs|found|noted|worth\ \w+ing|as|on\ this|needs?|could)\b[^,]*
            | (?=\ (?:everything|all|it\ (?:was|is))\b)
        )
        | none\ (?!of|was|were|is|are|had|avail|work|provided|except|but|apart|other)
            \w+(?:\ \w+){0,2}$
        | not\ applicable\b[^,]*
        | (?:please\ |just\ )?(?:
            (?:do\ not|don['’]?t|would\ not|wouldn['’]?t)\ change(?:\ (?:anything|a\ thing|it))?
            | (?:stay|keep\ (?:it|things|everything)|leave\ (?:it|things|everything))
                \ (?:the\ same|as\ (?:is|\w+\ (?:is|are))|the\ way\ \w+\ (?:is|are))
            | keep\ doing\ (?:what\ you|the\ same)[^,]*
            | (?:(?:it|all|everything)(?:['’]?s|\ is|\ was)?\ )?(?:just\ )?(?:fine|ok(?:ay)?)
                \ (?:as\ (?:is|it\ (?:is|was))|the\ way\ it\ is)
        )\s*(?=$|,)
        | could(?:\ not|n['’]?t)\ (?:be|have\ been|ask\ for)\ (?:better|more)$
        | (?:no|zero)\ (?:(?:real|major|other|further)\ )?
            (?:idea|complaint|issue|problem|concern|suggestion|improvement|change|con|negative|fault
            |dislike|downside|drawback|comment)s?\b(?!\ (?:to|in|was|rooms?|given|since)\b)
        | (?:\w+n['’]?t|cannot|(?:\w+\ )?not)\ (?:really\ )?
            (?:think|fault|(?:know|say|find|found|have|see|seen|notice|noticed|come\ across)
                (?:\ of)?(?:\ (?:any|anything|one|a\ thing|any\ (?:fault|con|issue|problem)s?))?
                (?=$|,|\ (?:wrong|bad|yet|so\ far|at\ (?:all|this)|as\ of|to\ (?:improve|fault))))
            (?!\ (?:the|it|they|that|staff|much)\b\ \w+\ \w)[^,]*
    )"""
)
_FILLER = re.compile(
    r"(?i)yes|yeah|ok(ay)?|(all |just )?(fine|good)|thanks?( you)?|etc|unsure|idk|dunno|maybe"
    r"|overall|(see|as|same as) (above|before|below|previous)( \w+)?|ditto|same|honestly"
    r"|however|though|keep (it )?up.*|carry on.*|\d+|\w"
)
_WISH = re.compile(r"(?i)(more|less|fewer|better|please|be|add|provide|offer|make|needs?)\b")
_COMPARATIVE = re.compile(
    r"(?i)\b(?:better|more|improved?|(?!super|clever|proper|tender|never|ever|over|\w*ther\b)"
    r"\w{3,}er)\b"
)
# Words that name a quality, and so may be taken for an opinion of it.
_QUALITY = re.compile(
    r"(?i)(\w+(ness|ity|ment|[ts]ion|[ae]nce|cy)|value|comfort|speed|ease|safety|noise|price|cost"
    r"|wait(ing)?|help|support|care|fit|taste|design)s?( (for|of) \w+)?"
)

Span = tuple[int, int]
Mark = AspectMark | OpinionMark


def read_answer(text: str, annotation: Annotation, leaning: str) -> Annotation:
    """Give the question's polarity to what an answer only names, or says without judging.

    What plainly says the opposite keeps its polarity, and "Nothing" is no judgement.
    """
    if len(text) > _LONGEST_ANSWER:
        return annotation
    answer = _Answer(text, annotation, leaning)
    sentences: list[Span] = []
    declines = False
    for start, end in _find(_SENTENCE, text, 0, len(text)):
        if is_placeholder(text[start:end]) or _DECLINES.match(text, start, end):
            answer.decline(start, end)
            declines = declines or not sentences
        elif not _FILLER.fullmatch(text, start, end):
            sentences.append((start, end))
    if declines:
        return answer.annotation()
    for start, end in sentences:
        if not _CLAUSE.search(text, start, end):
            for listed in _find(_LISTED, text, start, end):
                answer.read_list(*listed)
    if not answer.judges():
        for start, end in sentences[:_IMPLIED_SENTENCES]:
            answer.read_sentence(start, end)
    return answer.annotation()


def read_foreign_answer(text: str, annotation: Annotation, leaning: str) -> Annotation:
    """Do as `read_answer` does in another language than English, without looking at the words."""
    answer, words = _Answer(text, annotation, leaning), text.strip(" .!。！\n")
    is_plain = any(opinion.confidence >= _PLAINLY for opinion in answer.opinions.values())
    if count_words(words) <= _LONGEST_FOREIGN_NAME and not is_plain and _SENTENCE.match(words):
        if not answer.aspects:
            start = text.index(words)
            answer.aspects.append(AspectMark(start, start + len(words), leaning))
        answer.opinions.clear()
        answer.turn(answer.aspects, {}, False)
    elif not is_plain:
        answer.turn([aspect for aspect in answer.aspects if not aspect.links], {}, False)
    return answer.annotation()


def _find(pattern: re.Pattern, text: str, start: int, end: int) -> Iterator[Span]:
    for match in pattern.finditer(text, start, end):
        yield match.start(), match.start() + len(match[0].rstrip(" \t\r,-–—:\"'"))


class _Answer:
    """A text's marks, as they are revised. Opinions keep their indices until the end."""

    def __init__(self, text: str, annotation: Annotation, leaning: str) -> None:
        self.text, self.leaning = text, leaning
        self.aspects = list(annotation.aspects)
        self.opinions = dict(enumerate(annotation.opinions or ()))
        self._next_index = len(self.opinions)

    def annotation(self) -> Annotation:
        order = sorted(self.opinions, key=lambda index: self.opinions[index].start)
        aspects = [
            aspect._replace(links=[order.index(i) for i in aspect.links if i in self.opinions])
            for aspect in sorted(self.aspects, key=lambda aspect: aspect.start)
        ]
        return Annotation(aspects, [self.opinions[index] for index in order])

    def judges(self) -> bool:
        marks: list[Mark] = [*self.aspects, *self.opinions.values()]
        return any(mark.polarity != NEUTRAL for mark in marks)

    def decline(self, start: int, end: int) -> None:
        """Drop what was heard in words such as "Nothing" and "No issues"."""
        end = match.end() if (match := _DECLINES.match(self.text, start, end)) else end
        self._remove(start, end)

    def read_list(self, start: int, end: int) -> None:
        """Read "wifi and parking" as two things, unless an opinion may cover both."""
        _, opinions = self._within(start, end)
        if all(map(self._names_a_quality, opinions.values())):
            for item in _find(_JOINED, self.text, start, end):
                self._read_item(*item)
        else:
            self._read_item(start, end)

    def _read_item(self, start: int, end: int) -> None:
        """Read a few words without a verb, as "the parking" or "friendlier staff"."""
        start = lead_in.end() if (lead_in := _LEAD_IN.match(self.text, start, end)) else start
        words = self.text[start:end]
        if not 0 < len(words.split()) <= _LONGEST_NAME:
            return
        if _FILLER.fullmatch(words) or _DECLINES.match(words) or _ASIDE.match(words):
            return
        aspects, opinions = self._within(start, end)
        marks: list[Mark] = [*aspects, *opinions.values()]
        if marks and all(mark.polarity == self.leaning for mark in marks):
            return
        judging = [
            self.text[opinion.start : opinion.end]
            for opinion in opinions.values()
            if opinion.polarity != NEUTRAL and not self._names_a_quality(opinion)
        ]
        if self.leaning == NEGATIVE:
            compares = any(map(_COMPARATIVE.search, judging)) and " than " not in words
            is_turned = compares or bool(_WISH.match(words))
        else:
            is_turned = bool(re.match(r"(?i)(no|less|fewer|low(er)?)\b", words))
        is_request = is_turned and self.leaning == NEGATIVE
        if judging and (is_turned or max(mark.confidence for mark in marks) < _PLAINLY):
            self.turn(aspects, opinions, is_request)
        elif not judging and aspects and not opinions:
            self.turn(aspects, {}, is_request)
        elif not judging:
            self._remove(start, end)
            self.aspects.append(
                AspectMark(start, end, self.leaning, IMPLIED_CONFIDENCE, is_request=is_request)
            )

    def read_sentence(self, start: int, end: int) -> None:
        """Read a sentence of an answer in which no judgement was heard."""
        aspects, _ = self._within(start, end)
        is_request = self.leaning == NEGATIVE and bool(_WISH.match(self.text, start, end))
        if aspects:
            self.turn(aspects, {}, is_request)
        else:
            self._remove(start, end)
            mark = OpinionMark(start, end, self.leaning, IMPLIED_CONFIDENCE, is_request)
            self.opinions[self._next_index] = mark
            self._next_index += 1

    def _names_a_quality(self, opinion: OpinionMark) -> bool:
        return bool(_QUALITY.fullmatch(self.text, opinion.start, opinion.end))

    def _within(self, start: int, end: int) -> tuple[list[AspectMark], dict[int, OpinionMark]]:
        """Return the marks that overlap some characters."""
        aspects = [mark for mark in self.aspects if mark.start < end and start < mark.end]
        opinions = self.opinions.items()
        return aspects, {i: mark for i, mark in opinions if mark.start < end and start < mark.end}

    def _remove(self, start: int, end: int) -> None:
        aspects, opinions = self._within(start, end)
        self.aspects = [aspect for aspect in self.aspects if aspect not in aspects]
        self.opinions = {i: mark for i, mark in self.opinions.items() if i not in opinions}

    def turn(
        self, aspects: list[AspectMark], opinions: dict[int, OpinionMark], is_request: bool
    ) -> None:
        """Give marks the question's polarity."""
        changes: dict = {"polarity": self.leaning, "confidence": IMPLIED_CONFIDENCE}
        changes["is_request"] = is_request
        self.aspects = [
            aspect._replace(**changes) if aspect in aspects else aspect for aspect in self.aspects
        ]
        self.opinions |= {index: mark._replace(**changes) for index, mark in opinions.items()}
