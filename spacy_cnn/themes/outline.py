"""The outline: topics and themes as names and examples, which users save, edit and pass back."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..annotations.aspects import NEGATIVE, POSITIVE
from ..files.output import atomic_write
from ..files.sources import wrap_read_errors
from ..files.structured import DEEPEST
from ..files.text import read_text_file

OVERALL = "overall"
"""The topic of verdicts that name nothing, or only the reviewed thing itself."""

_SECTIONS = {
    "complaints": (NEGATIVE, False),
    "requests": (NEGATIVE, True),
    "praise": (POSITIVE, False),
}
_LARGEST_FILE = 2_000_000  # Bytes.
_MOST_ALIASES = 20  # Each can repeat all that came before it.
_ALIAS = re.compile(r"(?<![^\s\[{,:?])\*[^\s*]")
_HELP = """\
# Edit this file, and pass it to --topics.
# - To rename a topic or a theme, change its name.
# - To merge two themes, put their examples under one name. To extend one, add examples.
# - To leave topics or themes out, list their names under `ignore`.
"""


class Theme(NamedTuple):
    """Something that several reviews say."""

    name: str
    topic: str | None
    polarity: str
    is_request: bool
    is_new: bool = False
    """Whether the outline that was given has themes, but not this one."""
    examples: tuple[str, ...] = ()


class Outline(NamedTuple):
    """Topics with their example words, and themes."""

    topics: dict[str, list[str]]
    themes: Sequence[Theme] = ()
    ignored: Sequence[str] = ()
    """The names of the topics and themes whose judgements get neither."""


def check_topics(topics: object) -> dict[str, list[str]]:
    """Check a mapping from names to example words, given as lists or separated by commas."""
    if not isinstance(topics, Mapping) or not topics:
        raise ValueError(
            "Give topics as names with example words, such as `staff: waiter, manager`, not "
            f"{str(topics)[:80]!r}."
        )
    return {
        _to_text(name): _read_phrases(words, f"Give the topic {name!r} a list of example words.")
        for name, words in topics.items()
    }


def check_outline(given: object) -> Outline:
    """Check topics with example words, or all that a saved topics file holds."""
    if not isinstance(given, Mapping) or not isinstance(given.get("topics"), Mapping):
        return Outline(check_topics(given))
    _check_keys(given, ["topics", *_SECTIONS, "ignore"], "the top level")
    words, themes = {}, []
    for name, body in given["topics"].items():
        words[name] = body.get("words") if isinstance(body, Mapping) else body
        if isinstance(body, Mapping):
            _check_keys(body, ["words", *_SECTIONS], f"the topic {name!r}")
            themes += _read_themes(body, _to_text(name))
    themes += _read_themes(given, None)
    topics = check_topics(words) if words else {}
    merged: dict[tuple[str, str], Theme] = {}
    for theme in themes:  # A name that is given twice is one theme.
        first = merged.setdefault((theme.name, theme.polarity), theme._replace(examples=()))
        merged[theme.name, theme.polarity] = first._replace(
            examples=first.examples + theme.examples
        )
    names = {name.casefold(): name for name in (*topics, *(theme.name for theme in themes))}
    listed = given.get("ignore")
    listed = [listed] if isinstance(listed, str) and listed.casefold() in names else listed
    ignored = _read_phrases(listed, "Give `ignore` a list of names.")
    if unknown := [name for name in ignored if name.casefold() not in names]:
        raise ValueError(f"`ignore` lists {unknown[0]!r}, but no topic or theme has that name.")
    return Outline(topics, list(merged.values()), [names[name.casefold()] for name in ignored])


def read_outline(path: Path) -> Outline:
    """Read a topics file: YAML or JSON."""
    with wrap_read_errors(f"the topics in {path}"):
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(f"it is over {_LARGEST_FILE:,} bytes")
        text = "".join(read_text_file(path)).replace("\xa0", " ")
        text = re.sub(
            r"(?m)^([^\s:：#-][^:：\n]*)：", r"\1: ", text
        )  # As a Chinese keyboard types it.
        if "&" in text and len(_ALIAS.findall(text)) > _MOST_ALIASES:
            raise ValueError(f"it has over {_MOST_ALIASES} YAML aliases")
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
        if max(accumulate(steps), default=0) > DEEPEST:
            raise ValueError(f"it is nested over {DEEPEST} deep")
        return check_outline(srsly.yaml_loads(text))


def write_outline(outline: Outline, path: Path) -> None:
    """Write a topics file, in the outline's order."""

    def sections(topic: str | None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for section, kind in _SECTIONS.items():
            for theme in outline.themes:
                if theme.topic == topic and (theme.polarity, theme.is_request) == kind:
                    found.setdefault(section, {})[theme.name] = list(theme.examples)
        return found

    topics = {
        name: {"words": list(words), **sections(name)} for name, words in outline.topics.items()
    }
    body = {"ignore": list(outline.ignored), "topics": topics, **sections(None)}
    with atomic_write(path) as draft:
        draft.write_text(_HELP + srsly.yaml_dumps(body), "utf-8")


def _check_keys(body: Mapping, allowed: list[str], place: str) -> None:
    if unknown := [key for key in body if key not in allowed]:
        raise ValueError(
            f"{unknown[0]!r} cannot stand in {place}, only {', '.join(allowed)}. Check its "
            "spelling and indentation."
        )


def _read_themes(body: Mapping, topic: str | None) -> list[Theme]:
    themes = []
    for section, (polarity, is_request) in _SECTIONS.items():
        listed = body.get(section) or {}
        if not isinstance(listed, Mapping):
            raise ValueError(f"Give `{section}` themes' names, each with a list of examples.")
        for name, value in listed.items():
            examples = _read_phrases(value, f"Give the theme {name!r} a list of examples.")
            name = _to_text(name)
            themes.append(Theme(name, topic, polarity, is_request, False, (*examples,) or (name,)))
    return themes


def _read_phrases(value: object, message: str) -> list[str]:
    """Read a list, or a string of phrases that commas separate."""
    phrases = (
        re.split(r"[,;，、；]", value) if isinstance(value, str) else [] if value is None else value
    )
    if not isinstance(phrases, list | tuple) or not all(
        isinstance(phrase, str | int | float) for phrase in phrases
    ):
        raise ValueError(message)
    return [text for phrase in phrases if (text := _to_text(phrase).strip())]


def _to_text(value: object) -> str:
    """Also join the two escapes in which JSON writes an emoji, and which YAML leaves apart."""
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
