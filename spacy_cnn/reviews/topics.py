"""Assigning topics to findings: the user's topics, or ones discovered in the reviews."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.vocab import Vocab

from ..annotations import NEUTRAL
from ..files.output import atomic_write
from ..files.sources import wrap_read_errors
from ..files.structured import DEEPEST
from ..files.text import read_text_file
from ..pipeline.aspects.topics import AspectTopics
from ..themes.matching import OVERALL, Topics, check_topics, phrase_key
from ..themes.topics import make_topics, verdicts

SAMPLE_ROWS = 2000
"""Reviews read before topics are settled and the first result is written."""

_MOST_TOPICS = 400
_LEAST_LATE_MENTIONS = 25  # For a term that the sample lacked to start a topic.
_PRODUCT_SHARE = 0.2  # A term that follows "this" so often names the product itself.
_LEAST_EVIDENCE = 6  # One in so many of a built-in topic's mentions must hold its examples.
_SAVED_WORDS = 60
_COUNTED_PHRASES = 20_000
_LARGEST_FILE = 2_000_000  # Bytes.
_MOST_ALIASES = 20  # Each can repeat all that came before it.
_ALIAS = re.compile(r"(?<![^\s\[{,:?])\*[^\s*]")


class TopicSorter:
    """Sets `topic` on a row's aspects and opinions.

    Named topics are a closed list. Otherwise the built-in topics are a start. Each term that
    matches no topic becomes a new one, commonest first, and similar rarer terms then join it.
    """

    def __init__(self, vocab: Vocab, named: Mapping[str, Sequence[str]] | None = None) -> None:
        """Use the named topics, or find topics."""
        self.is_named = named is not None
        self.topics = make_topics(vocab, named)
        self._product_names: set[str] = set()
        self._phrases: dict[str | None, Counter[str]] = defaultdict(Counter)

    @classmethod
    def for_pipeline(
        cls, nlp: Language, named: Mapping[str, Sequence[str]] | None = None
    ) -> "TopicSorter":
        """Use the named topics, or else any that the pipeline's `cnn_aspect_topics` names."""
        in_pipeline = (pipe.examples for _, pipe in nlp.pipeline if isinstance(pipe, AspectTopics))
        return cls(nlp.vocab, named or next(in_pipeline, None))

    def discover(self, sample: Iterable[dict[str, Any]]) -> None:
        """Find topics in a sample of analysed rows."""
        if self.is_named:
            return
        mentions: Counter[str] = Counter()
        after_this: Counter[str] = Counter()
        remarks: Counter[str] = Counter()
        for row in sample:
            remarks.update(phrase_key(opinion["text"]) for opinion in row["opinions"])
            for aspect in row["aspects"]:
                if aspect["polarity"] != NEUTRAL:
                    key, start = phrase_key(aspect["text"]), aspect["start"]
                    before = str(row[aspect["column"]])[max(start - 30, 0) : start].lower().split()
                    mentions[key] += 1
                    after_this[key] += not {"this", "these"}.isdisjoint(before[-2:])
        # People say "this camera" of what they review, and "the camera" of a phone's part.
        self._product_names = {
            key
            for key, count in after_this.items()
            if count >= max(3, _PRODUCT_SHARE * mentions[key])
        }
        self._drop_unsupported(mentions + remarks)
        built_in = set(self.topics.examples)
        for key, _ in mentions.most_common():
            self._start_topic(key)
        self._rename_found(built_in, mentions)

    def sort(self, row: dict[str, Any]) -> None:
        """Add the topics that a row lacks, and with named topics, the row's verdict on each."""
        for aspect in row["aspects"]:
            if "topic" not in aspect:
                aspect["topic"] = self._term_topic(aspect["text"])
            topic = aspect["topic"]
            if aspect["polarity"] != NEUTRAL:
                self._count(topic, aspect["text"])
            for opinion in aspect["opinions"]:  # "The dress is too tight" is about the fit.
                opinion.setdefault(
                    "topic",
                    topic
                    if topic not in (OVERALL, None)
                    else self.topics.match(opinion["text"]) or topic,
                )
        for opinion in row["opinions"]:
            opinion.setdefault(
                "topic", self.topics.match(opinion["text"]) or (None if self.is_named else OVERALL)
            )
        if self.is_named:
            row["topics"] = verdicts(
                self.topics.examples,
                ((finding["topic"], finding["polarity"]) for finding in judgements(row)),
            )

    def save(self, path: Path) -> None:
        """Write the topics that were used, with their commonest terms, to edit and reuse."""
        used = sorted(
            (name for name in self._phrases if name), key=lambda name: -self._phrases[name].total()
        )
        words = {
            name: [
                phrase_key(phrase) for phrase, _ in self._phrases[name].most_common(_SAVED_WORDS)
            ]
            for name in used
        }
        saved = {
            name: ", ".join(
                dict.fromkeys([*words.get(name, ()), *self.topics.examples.get(name, ())])
            )
            for name in dict.fromkeys([*used, *self.topics.examples])
        }
        with atomic_write(path) as draft:
            draft.write_text(
                "".join(srsly.yaml_dumps({name: text}) for name, text in saved.items()), "utf-8"
            )

    def _members(self, mentions: Counter[str]) -> dict[str | None, Counter[str]]:
        members: dict[str | None, Counter[str]] = defaultdict(Counter)
        for key, count in mentions.items():
            members[self._term_topic(key)][key] = count
        return members

    def _drop_unsupported(self, mentions: Counter[str]) -> None:
        """Drop topics matched only by similarity: in a hotel, "charges" is not "battery"."""
        members, kept = self._members(mentions), {}
        for name, examples in self.topics.examples.items():
            phrases = [f" {phrase_key(example)} " for example in (name, *examples)]
            holds_example = re.compile("|".join(map(re.escape, phrases))).search
            named = sum(count for key, count in members[name].items() if holds_example(f" {key} "))
            if name == OVERALL or members[name].total() < _LEAST_EVIDENCE * (named + 1):
                kept[name] = examples
        self.topics = Topics(kept, self.topics.vectors, self.topics.similarity)

    def _rename_found(self, built_in: set[str], mentions: Counter[str]) -> None:
        """Name each found topic after the commonest term that it contains."""
        members, renamed = self._members(mentions), {}
        for name, examples in self.topics.examples.items():
            best = max(members[name], key=members[name].__getitem__, default=name)
            is_settled = name in built_in or best in self.topics.examples
            renamed[name if is_settled else best] = examples if is_settled else [best, *examples]
        self.topics = Topics(renamed, self.topics.vectors, self.topics.similarity)

    def _term_topic(self, term: str) -> str | None:
        key = phrase_key(term)
        if key in self._product_names or key.rpartition(" ")[2] in self._product_names:
            return OVERALL
        return self.topics.match(key)

    def _start_topic(self, key: str) -> None:
        if (
            self._term_topic(key) is None
            and key not in self.topics.examples
            and len(self.topics.examples) < _MOST_TOPICS
        ):
            self.topics.add(key, [key])

    def _count(self, topic: str | None, term: str) -> None:
        counts = self._phrases[topic]
        if (
            count_bounded(counts, term.lower(), _COUNTED_PHRASES) == _LEAST_LATE_MENTIONS
            and topic is None
            and not self.is_named
        ):
            self._start_topic(phrase_key(term))


def judgements(row: Mapping[str, Any]) -> Iterable[dict[str, Any]]:
    """Yield what a row says about each topic: its aspects, and opinions that stand alone."""
    for aspect in row["aspects"]:
        on_other_topics = [
            {**opinion, "column": aspect["column"]}
            for opinion in aspect["opinions"]
            if opinion["topic"] != aspect["topic"]
        ]
        yield from (aspect, *on_other_topics)
    yield from row["opinions"]


def count_bounded(counts: Counter[str], key: str, limit: int) -> int:
    """Count one more of `key`, forgetting the rarer half of the keys when there are too many."""
    if len(counts) >= limit:
        for rare, _ in counts.most_common()[limit // 2 :]:
            del counts[rare]
    counts[key] += 1
    return counts[key]


def read_topics(path: Path) -> dict[str, list[str]]:
    """Read a topics file: YAML or JSON, with a line such as `staff: waiter, manager` for each."""
    with wrap_read_errors(f"the topics in {path}"):
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(f"it is over {_LARGEST_FILE:,} bytes")
        text = "".join(read_text_file(path)).replace("\xa0", " ")
        if "&" in text and len(_ALIAS.findall(text)) > _MOST_ALIASES:
            raise ValueError(f"it has over {_MOST_ALIASES} YAML aliases")
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
        if max(accumulate(steps), default=0) > DEEPEST:
            raise ValueError(f"it is nested over {DEEPEST} deep")
        topics = check_topics(srsly.yaml_loads(text))
    return {_pair_up(name): list(map(_pair_up, words)) for name, words in topics.items()}


def _pair_up(text: str) -> str:
    """Join the two escapes in which JSON writes an emoji, and which YAML leaves apart."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
