"""The things that the report ranks and tests: themes, topics and categories."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from ..annotations.aspects import NEGATIVE, POSITIVE
from ..themes import OVERALL
from .queries import Query
from .summary import Summary

T = TypeVar("T")

_LEAST_REQUESTS = 3


class Subject(NamedTuple):
    """Praise or complaint of one theme, topic or category."""

    name: str
    query: Query
    topic: str | None = None
    """The one that most of a theme's judgements have."""
    is_request: bool = False
    is_new: bool = False
    """A theme that the user's saved topics lack."""

    @property
    def is_complaint(self) -> bool:
        """Whether it is negative, as requests are."""
        return self.query.polarity == NEGATIVE

    @property
    def family(self) -> tuple[str, str | None]:
        """What it shares with its topic, and that topic's other themes."""
        return self.topic or self.name, self.query.polarity

    def holds(self, other: "Subject") -> bool:
        """Tell whether another subject is a part of this one."""
        if other == self or other.query.polarity != self.query.polarity:
            return False
        return self == ANY_COMPLAINT or (
            other.topic is not None and other.topic == self.query.topic
        )


ANY_COMPLAINT = Subject("complaints of any kind", Query(polarity=NEGATIVE))
UNTHEMED = Query(theme="", polarity=NEGATIVE, specific=True)


def take_turns(items: list[T], family: Callable[[T], Hashable]) -> list[T]:
    """Put each family's first item before any family's second, so that none fills a short list."""
    turns: Counter[Hashable] = Counter()

    def take_turn(item: T) -> int:
        turns[family(item)] += 1
        return turns[family(item)]

    return sorted(items, key=take_turn)


def list_subjects(summary: Summary, level: str, polarity: str) -> list[Subject]:
    """Return each "theme", "topic" or "category" that has such judgements, commonest first."""
    topics: dict[str, Counter[str | None]] = {}
    asking: Counter[str] = Counter()
    for label, positions in summary.labels.items():
        name = getattr(label, level)
        if name and label.polarity == polarity and (level, name) != ("topic", OVERALL):
            topics.setdefault(name, Counter())[label.topic] += len(positions)
            asking[name] += len(positions) if label.request else -len(positions)
    known = {row["theme"]: row for row in summary.themes if row["polarity"] == polarity}
    subjects = []
    for name, counts in topics.items():
        subject = Subject(name, Query(polarity=polarity).where(**{level: name}))
        if level == "theme":
            flags = known.get(name, {"request": asking[name] > 0, "is_new": False})
            topic = counts.most_common(1)[0][0]
            subject = Subject(name, subject.query, topic, flags["request"], flags["is_new"])
        subjects.append(subject)
    return sorted(subjects, key=lambda subject: (-summary.count(subject.query), subject.name))


def list_headlines(summary: Summary, polarity: str) -> list[Subject]:
    """Return the themes or, if there are none, the topics, or else the categories."""
    lists = (list_subjects(summary, level, polarity) for level in ("theme", "topic", "category"))
    return next(filter(None, lists), [])


def list_requests(summary: Summary) -> list[Subject]:
    """Return the themes that ask for something, and the topics whose requests these mostly miss.

    People who ask for different things, or in the words of a complaint, make no theme of it.
    """
    requests = [subject for subject in list_headlines(summary, NEGATIVE) if subject.is_request]
    themed: Counter[str | None] = Counter()
    for subject in requests:
        themed[subject.topic] += summary.count(subject.query)
    for topic in list_subjects(summary, "topic", NEGATIVE):
        query = topic.query.where(request=True)
        if summary.count(query) >= max(_LEAST_REQUESTS, 2 * themed[topic.name]):
            requests.append(Subject(f"requests about {topic.name}", query, is_request=True))
    return sorted(requests, key=lambda subject: -summary.count(subject.query))


def list_all(summary: Summary) -> list[Subject]:
    """Return the subjects of every level, complaints first."""
    return [ANY_COMPLAINT] + [
        subject
        for polarity in (NEGATIVE, POSITIVE)
        for level in ("theme", "topic", "category")
        for subject in list_subjects(summary, level, polarity)
    ]
