"""What a survey's question, or a column's name, asks for."""

import re
from functools import lru_cache

from ..annotations.aspects import NEGATIVE, POSITIVE
from .column_names import split_words

_LIKED = r"(like|enjoy|love|value|appreciate)d?"
_NOT = r"(not|(did|do|does|was|were|is|are|would|has|have)n\ ?t)"
_ASKS_FOR_FAULTS = re.compile(
    rf"""\b(
    cons | dislike[sd]? | negatives? | downsides? | drawbacks? | disadvantages? | weakness(es)?
    | worst | lowlights? | wrong | bad | poorly | badly | hate[sd]? | missing | lacking
    | complaints? | concerns? | pain\ points? | (dis|un)satisfied | unhappy
    | (frustrat|annoy|disappoint|bother)\w* | suggest(ions?)? | advice
    | (?<!has\ )(?<!have\ )improv(e|ed|ing|ements?) | differently
    | (could|can|should|would|might|to|needs?|must)\b.*\b(better|changed?|fix(ed)?|added|easier)
    | (any|what|which|main|biggest|describe\ the)\ (problem|issue|difficult|challenge)\w*
    | ({_LIKED}\ (the\ )?)?least(\ (favou?rite|{_LIKED}|useful|helpful|satisf\w+))?
    | {_NOT}(\ (you|we|so|as|go|do|work))*
        \ ({_LIKED}|good|well|work|happy|satisfied|recommend|meet)
    | (why|reasons?)\b.*\b(cancel+\w*|uninstall\w*|leaving|low\ (score|rating))
    )\b""",
    re.VERBOSE,
)
_ASKS_FOR_PRAISE = re.compile(
    rf"""\b(
    pros | positives? | advantages? | strengths? | highlights? | compliments? | praise | favou?rite
    | ^(reviews?\ )?(likes?|liked|good|best)(\ (review|text|comments?|points?))?$
    | (what|which|anything|something|things?)\b.*\byou\ ((most|really|particularly)\ )?{_LIKED}
    | {_LIKED}\ (the\ )?(most|best) | most\ ({_LIKED}|useful|helpful|valuable|enjoyable)
    | (what|anything|something|things?)\b.*
        \b((was|is|s|were)\ ((particularly|really)\ )?(good|great)|satisfied|happy\ with|impressed)
    | (went|goes|do|did|done|doing|does|work(s|ed|ing)?)\ ((particularly|really)\ )?(well|right)
    | best\ (part|thing|bit|aspect|feature|about)s? | good\ (thing|point)s?
    )\b""",
    re.VERBOSE,
)
# These ask for a verdict, or for anything at all, whatever other words they have.
_OPEN = re.compile(
    r"""\b(how\ (was|were|is|are|did|well|good|bad|much|satisfied|happy|would\ you\ rate)
    | resolv\w+ | resolution | handl(ed|ing) | think\ (of|about) | feel\ about
    | (comments?|feedback|thoughts?|questions?)\ (and\ |or\ )*(suggestion|concern|complaint)s?
    | (suggestion|concern|complaint)s?\ (and\ |or\ )+(other\ )?(comment|feedback|thought)s?
    | better\ than | at\ least | (good|well)\ (or|and)\ (bad|not)\w*)\b""",
    re.VERBOSE,
)
# In the other bundled languages, Italian and Portuguese.
_FOREIGN_FAULTS = re.compile(
    r"mejorar|\b(no|menos) \w+ (ha )?gust|gust\w+ menos|verbesser|besser machen"
    r"|(nicht|weniger) (so )?(gut )?gefallen|gefiel.*\b(nicht|weniger)|am[eé]lior[ea]|d[eé]plu\b"
    r"|(moins|pas) (aimé|apprécié|plu)\b|改[进進善]|不[满滿]意|不喜[欢歡]"
    r"|melhorar|\b(n[aã]o|menos) gost|gost\w+ menos|verbeter|\bbeter\b.*\b(kan|kunnen|doen)\b"
    r"|\b(kan|kon) \w* ?beter\b|\b(niet|minder) (goed )?beval|\bbeviel\b.*\b(niet|minder|minst)"
    r"|migliorare|\bnon \w+ [eè] piaciut|piaciut\w (di )?meno"
)
_FOREIGN_PRAISE = re.compile(
    r"\bqu[eé]\b.*\bgust|\bwas\b.*\b(gefallen|gefiel)|\bqu\b.*\b(aim[eé]|appr[eé]ci[eé]|plu)\b"
    r"|最(喜[欢歡]|[满滿]意)|\bque\b.*\bgost|\bwat\b.*\b(beviel|bevalt|bevallen|ging (er )?goed)"
    r"|\bcosa\b.*\bpiaciut"
)
_INVITES = re.compile(
    r"(q ?\d+ |\d+ )?(what|why|how (could|can|might)|anything|is there|tell us|please|name one)\b"
)
_WISH = re.compile(r"\b((would|d)\ you|you\ (would|d))\ (like|love)\b")


def find_leaning(question: str | None) -> str | None:
    """Return the polarity that a question asks for, or None if it asks for both or neither."""
    return _find_leaning(question[:500]) if isinstance(question, str) else None


def invites_opinions(name: str) -> bool:
    """Tell a question for faults or for praise that cannot be answered on a scale."""
    words = split_words(name)
    is_foreign = _FOREIGN_FAULTS.search(words) or _FOREIGN_PRAISE.search(words)
    return bool((is_foreign or _INVITES.match(words)) and find_leaning(name))


def is_prompt(text: str) -> bool:
    """Tell a value that could be nothing but a survey's question."""
    return len(text) < 300 and text.rstrip().endswith("?") and len(text.split()) > 1


@lru_cache(maxsize=1000)
def _find_leaning(question: str) -> str | None:
    words = split_words(question)
    if _OPEN.search(words):
        return None
    if _FOREIGN_FAULTS.search(words):
        return NEGATIVE
    if _FOREIGN_PRAISE.search(words):
        return POSITIVE
    rest, faults = _ASKS_FOR_FAULTS.subn(" ", _WISH.sub("want", words))
    asks_for_praise = bool(_ASKS_FOR_PRAISE.search(rest))
    if bool(faults) == asks_for_praise:
        return None
    return NEGATIVE if faults else POSITIVE
