"""What a column's name says of its role. Lists are in order of preference."""

import re
from collections.abc import Sequence

from ..files.table import normalize_name
from .foreign_names import to_english

_TEXT = (
    "reviewtext", "reviewbody", "reviewcontent", "reviewstext", "fulltext", "text", "review",
    "body", "content", "comment", "comments", "commenttext", "feedback", "feedbacktext",
    "reviews", "verbatim", "tweet", "sentence",
)  # fmt: skip
_FALLBACK_TEXT = ("message", "description")
_OWNED_TEXT = re.compile(
    r"(product|guest|user|client|customer|store|app)(review|feedback|comment|remark)s?"
)
_ONE_SIDED = re.compile(
    r"(reviews?)?(pros|cons|(dis)?like[sd]|positives?|negatives?)(review|text|comments?)?"
)
TITLE = (
    "reviewtitle", "reviewheadline", "reviewstitle", "reviewsummary", "headline", "summary",
    "title", "subject",
)  # fmt: skip
DATE = (
    "reviewdate", "date", "reviewsubmitdateandtime", "createdat", "created", "unixreviewtime",
    "reviewtime", "reviewsdate", "timestamp", "datetime", "at", "time", "recordeddate", "submitted",
    "submittedat", "datecreated", "publishedat", "posted", "reviewcreatedutc", "createdutc",
)  # fmt: skip
RATING = (
    "starrating", "rating", "stars", "reviewrating", "reviewsrating", "overallrating", "overall",
    "score", "reviewscore", "star", "reviewstars",
)  # fmt: skip
_ID = re.compile(
    r"(reviews?|comment|response|feedback|complaint|ticket|tweet|post|message|submission"
    r"|recommendation)(id|uuid)|id|uuid|guid|idstr"
)
_SELLERS = re.compile(
    r"reply|replies|^product(name|title|desc)|(response|answer)(from|by)"
    r"|(hotel|store|shop|property|brand|staff|manager|our)(response|answer)"
    r"|(seller|owner|developer|management|company|business|vendor|merchant|host|agent|admin)s?"
    r"(public)?(response|answer|comment|note)|internal(comment|note)"
    r"|^(antwort|respuesta|r[eé]ponse)(de|du|vo)(?!.*(client|kund|usuario|encuesta))|回[复覆]"
)

# The rest are searched for among a name's words.
_FEEDBACK = re.compile(
    r"\b((review|comment|remark|suggestion|complaint|reason|thought)s?|feedback"
    r"|verbatim|narrative|advice|improve\w*|why|pros|cons|(dis)?like[sd]?|q \d+"
    r"|best|worst|concerns?|opinions?|experience)\b"
)
_ASKS = re.compile(r"(what|why|how|anything|tell us|please|describe) ")
_ANSWER = re.compile(r"\b(answer|response)s?\b")
_ABOUT = re.compile(r"\b(why|how|on|about|for)\b")
_PERSONAL = re.compile(r"\b(name|address|e ?mail|phone|job title|occupation)( \d+)?$")
_NOT_WRITTEN = re.compile(
    r"\b(id|url|link|tags?|location|author|question|category|type|status|browser|agent|company"
    r"|reviewer|user|brand|city|country)( \d+)?$"
)
_DERIVED = re.compile(r"\b(translat\w+|clean\w*|processed|original|raw|html|summary|title)\b")
_DATE_WORDS = (
    re.compile(r"\b(creat|publish|submi|post|receiv|record|review|writ|complet)"),
    re.compile(r"^(start |end )?(date|time|timestamp|day)$"),
    re.compile(r"\b(updat|modifi|edit)"),
    re.compile(r"date|time|\b(day|at|on|when|ts)\b"),
)
_OTHER_DATE = re.compile(
    r"\b(birth|dob\b|join|sign ?up|regist|scrap|crawl|export|repl[yi]|version|release|expir|id\b"
    r"|(user|account|author|member) (creat|since))"
)
_RATING_WORDS = (
    re.compile(r"\b(overall|nps|csat)\b|\breview(er|s)? (rating|score|stars?)\b"),
    re.compile(r"\b(ratings?|stars?|score|rate|mark|grade|satisf\w+)\b|\bout of\b"),
    re.compile(r"\b(recommend(ed|ation)?|thumbs?|voted up|liked)\b"),
    re.compile(r"^(overall )?review$"),  # As "Bewertung" may be either.
)
_OTHER_NUMBER = re.compile(
    r"\b(count|number|num|no|total|average|avg|mean|confidence|sentiment|helpful\w*|useful|weighted"
    r"|votes|likes|id|index|row|age|year|month|day|week|version|price|quantity|max|best|worst)\b"
)
_VERSION = re.compile(r"\b(version|release|build|firmware)( (name|number|no|code|id))?$")
_GROUP_WORDS = (
    _VERSION,
    *(
        re.compile(rf"^(\w+ )?({words})( (name|title|type|code|id))?$")
        for words in (
            "product|item|model|sku|asin|app|brand|course",
            "branch|store|shop|site|outlet|hotel|property|restaurant|venue|clinic|ward|airline",
            "department|division|category|class|service|plan|tier|segment",
            "platform|device|os|channel|source|region|market|country",
        )
    ),
)
_OF_THE_WRITER = re.compile(r"\b(author|user|reviewer|customer|client|patient|guest|home|birth)\b")
_LANGUAGE = re.compile(r"^((review|user|text|reviewer|original) )?(lang(uage)?|locale)( code)?$")
_RECOMMENDING = re.compile(r"\b(nps|promoter|recommend\w*)\b")


def split_words(name: str) -> str:
    """Spell a name as lower-case words: `dates.publishedDate2` is "dates published date 2"."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", to_english(name[:500]))
    return " ".join(words).lower()


def rank(name: str, usual: Sequence[str]) -> int | None:
    """Return a name's place among the usual ones. A path or a prefixed name may hold one."""
    parts = re.split(r"[.:]", name)
    while len(parts) > 1 and parts[-1] in ("label", "value", "rendered", ""):  # Wrappers.
        parts.pop()
    for places, key in enumerate(map(_to_key, (name, parts[-1]))):
        if key in usual:
            return usual.index(key) + places * len(usual)
    return None


def rank_text(name: str) -> int | None:
    """Rank the name of a column that surely holds reviews."""
    key = _to_key(name)
    is_usual = _OWNED_TEXT.fullmatch(key) or _ONE_SIDED.fullmatch(key)
    return len(_TEXT) if is_usual else rank(name, _TEXT)


def is_usual_text(name: str) -> bool:
    """Tell a name that surely holds what the customer wrote."""
    return rank_text(name) is not None and not is_sellers(name)


def is_fallback_text(name: str) -> bool:
    """Tell a name such as `description`, which holds the reviews if no other column does."""
    return rank(name, _FALLBACK_TEXT) is not None


def is_one_sided(name: str) -> bool:
    """Tell the name of a column for what was liked, or for what was not."""
    return bool(_ONE_SIDED.fullmatch(_to_key(name)))


def is_question(name: str) -> bool:
    """Tell a survey's question or prompt from a column's label."""
    return name.rstrip().endswith(":") or len(name.split()) >= 5 or _asks(name)


def is_question_label(name: str) -> bool:
    """Tell the name of a column whose values are a survey's questions."""
    label = r"\b(question|prompt)( (text|asked|title|label|name|wording))?$"
    return not is_question(name) and bool(re.search(label, split_words(name)))


def suggests_feedback(name: str) -> bool:
    """Tell a question, or a name with a word such as "suggestions", from a processed copy's."""
    words = split_words(name)
    return is_question(name) or bool(_FEEDBACK.search(words) and not _DERIVED.search(words))


def is_open_question(name: str) -> bool:
    """Tell a question such as "What did you dislike?", to which even two words are feedback."""
    words = split_words(name)
    is_open = is_question(name) and re.search(r"^(what|why)\b|comment|suggest|improve", words)
    return bool(is_open and _FEEDBACK.search(words))


def suggests_answer(name: str) -> bool:
    """Tell a name such as "Response", which beside a column of reviews is the seller's."""
    return bool(_ANSWER.search(split_words(name)))


def is_sellers(name: str) -> bool:
    """Tell a column that the business wrote, such as its reply."""
    return not _asks(name) and bool(_SELLERS.search(_to_key(name)))


def is_metadata(name: str) -> bool:
    """Tell a column that may have many words but is no feedback, such as an address."""
    words = split_words(name)
    if _ABOUT.search(words):  # Such as "Comments on location".
        return False
    return bool(_PERSONAL.search(words) or (_NOT_WRITTEN.search(words) and not is_question(name)))


def is_id(name: str) -> bool:
    """Tell the name of a review's id, as against a product's or a person's."""
    return bool(_ID.fullmatch(_to_key(name.removesuffix(".label"))))


def rank_date(name: str) -> int | None:
    """Rank a name that suggests a date: when a review was written comes before when it changed."""
    return _rank_by_words(name, DATE, _DATE_WORDS)


def is_other_date(name: str) -> bool:
    """Tell a column whose dates are not the reviews', such as birthdays."""
    return is_sellers(name) or bool(_OTHER_DATE.search(split_words(name)))


def rank_rating(name: str) -> int | None:
    """Rank a name that suggests a rating: an overall one comes before thumbs."""
    return _rank_by_words(name, RATING, _RATING_WORDS)


def is_overall_rating(name: str) -> bool:
    """Tell the rating of the thing as a whole from that of one aspect."""
    return rank(name, RATING) is not None or bool(_RATING_WORDS[0].search(split_words(name)))


def is_other_number(name: str) -> bool:
    """Tell a column whose numbers are not the writers' ratings, such as counts and averages."""
    return not is_question(name) and bool(_OTHER_NUMBER.search(split_words(name)))


def rank_group(name: str) -> int | None:
    """Rank a name that suggests groups worth comparing. What describes a person is not one."""
    words = split_words(name)
    if _OF_THE_WRITER.search(words):
        return None
    return next((i for i, tier in enumerate(_GROUP_WORDS) if tier.search(words)), None)


def is_language(name: str) -> bool:
    """Tell the name of a column that states the language of a review or its writer."""
    return bool(_LANGUAGE.search(split_words(name)))


def is_version(name: str) -> bool:
    """Tell the name of a column of releases."""
    return bool(_VERSION.search(split_words(name)))


def asks_to_recommend(name: str) -> bool:
    """Tell the question behind a Net Promoter Score, whose scale starts at 0."""
    return bool(_RECOMMENDING.search(split_words(name)))


def _to_key(name: str) -> str:
    return normalize_name(to_english(name))


def _asks(name: str) -> bool:
    return "?" in name or bool(_ASKS.match(split_words(name)))


def _rank_by_words(name: str, usual: Sequence[str], tiers: Sequence[re.Pattern]) -> int | None:
    if (place := rank(name, usual)) is not None:
        return place
    words = split_words(name)
    return next((2 * len(usual) + i for i, tier in enumerate(tiers) if tier.search(words)), None)
