"""What forms, and the people who fill them in, put where there is no answer."""

import re
from functools import lru_cache

NO_ANSWER = "no answer"
"""The reason for skipping a row whose texts are all placeholders."""

_LONGEST = 70
_THING = (
    r"(comment|answer|response|feedback|text|review|remark|opinion|pro|con|negative|positive)s?"
)
_PLACEHOLDER = re.compile(
    rf"""
    n\ ?a | nil | null | nan | nope | undefined | blank | skipped | unanswered | deleted | removed
    | (no|none|nothing)(\ (at\ all|really|else|so\ far))? | (none|nothing)\ (more|further)
    | (words?\ )?(unreadable|illegible) | too\ (early|soon)\ to\ (say|tell|comment)
    | (none|nothing)(\ (more|else|further))?
        \ (to\ (add|say|report|mention|note)|given|comes\ to\ mind|(that\ )?i\ can\ think\ of)
    | (there\ (is|are)\ )?no\ ((further|other|written|additional)\ )?{_THING}
        (\ (was\ )?(given|provided|left|available|entered))?(\ for\ this\ \w+)?
    | not\ (applicable|answered|provided|specified|given|stated)
    | (did\ not|didn\ ?t|declined\ to|prefer\ not\ to)\ (answer|say|comment|specify)
    | ((the|this)\ \w+\ )?(did\ not|didn\ ?t)\ (leave|write|give)\ (an?|any)\ {_THING}
    | nada | ningun[oa] | (sin|ning[uú]n)\ (comentario|respuesta)s? | no\ aplica | ns\ nc
    | nichts | keine?[sr]? | k\ a | keine?\ (angaben?|kommentar|antwort) | entf[aä]llt
    | rien | aucune? | n[eé]ant | r\ ?a\ ?s | (pas\ de|sans|aucun)\ (commentaire|avis)s?
    | niets | niks | geen(\ (opmerkingen|commentaar|mening))? | n\ ?v\ ?t | nenhuma?
    | (sem|nenhum)\ (coment[aá]rio|resposta)s? | n[aã]o\ se\ aplica | nada\ a\ \w+r
    | (niente|nulla)(\ da\ \w+re)? | nessun[oa] | nessun\ commento
    | nada\ que\ \w+r | nichts\ zu\ \w+n | (rien|ras)\ [aà]\ \w+re? | (系统)?默认好评
    | (暂?[无無]|[没沒]有|(此|该)?用户(未|没有)(及时)?(填写|做出)?(评[价论])(内容)?)。?
    """,
    re.VERBOSE,
)


def is_placeholder(text: str) -> bool:
    """Tell whether a text only stands for no answer, as "N/A", "-" and "No Negative" do."""
    return len(text) <= _LONGEST and _is_placeholder(text)


@lru_cache(maxsize=1000)
def _is_placeholder(text: str) -> bool:
    if re.fullmatch(r"\s*[-–—._/]+\s*", text):
        return True
    words = re.sub(r"[\s\-_.,!/'’()\[\]<>]+", " ", text.lower()).strip()
    return bool(_PLACEHOLDER.fullmatch(words))
