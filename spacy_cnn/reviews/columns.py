"""Which columns hold a review's texts, title, date, rating and so on, by names and values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..files.table import normalize_name
from . import column_names as names
from .column_values import Sample
from .questions import find_leaning, invites_opinions, is_prompt

Samples = Mapping[str, Sample]

SOURCE_FILE = "source_file"
"""The column that says which of several files a row is from."""

_MOST_LIKELY_GROUPS = 6
_MOST_COMPARED = 20  # Texts that another is checked against, for being a copy.


class Columns(NamedTuple):
    """The columns to use. Only `text` is sure to exist."""

    text: str
    title: str | None = None
    date: str | None = None
    rating: str | None = None
    groups: tuple[str, ...] = ()
    """Those that the user named."""
    id: str | None = None
    more_texts: tuple[str, ...] = ()
    """Such as the cons beside the pros, or a survey's other open questions."""
    is_rating_a_guess: bool = False
    """Only its values suggest it, so it counts only if the texts agree with it."""
    question: str | None = None
    """Holds the question that the row's texts answer."""
    likely_groups: tuple[str, ...] = ()
    """Such as a version or a branch, if the user named no group."""
    language: str | None = None
    """States the language of the row, or of its writer."""

    @property
    def analysed(self) -> list[str]:
        """The columns whose text is analysed, the title first."""
        return [name for name in (self.title, self.text, *self.more_texts) if name is not None]

    @property
    def used(self) -> list[str]:
        """Every column that has a role."""
        others = [self.date, self.rating, *self.groups, *self.likely_groups]
        others += [self.id, self.question, self.language]
        return [*self.analysed, *(name for name in others if name is not None)]

    def renamed(self, new_names: Mapping[str, str]) -> "Columns":
        """Return the same roles, with some of the columns under other names."""

        def rename(name: Any) -> Any:
            return tuple(map(rename, name)) if type(name) is tuple else new_names.get(name, name)

        return Columns(*map(rename, self))

    def describe(self) -> str:
        """Say which column has which role."""
        rating = "rating, if the texts agree," if self.is_rating_a_guess else "rating"
        roles: dict[str, Sequence[str | None]] = {"text": [self.text, *self.more_texts]}
        roles |= {"title": [self.title], "date": [self.date], rating: [self.rating]}
        roles |= {"group": self.groups, "id": [self.id], "question": [self.question]}
        roles["language"] = [self.language]
        return ", ".join(
            f"{role} in {' and '.join(map(repr, listed))}"
            for role, listed in roles.items()
            if role == "text" or any(listed)
        )


class Wanted(NamedTuple):
    """The columns that the user named. "none" means to do without any but texts."""

    text: str | Sequence[str] | None = None
    title: str | None = None
    date: str | None = None
    rating: str | None = None
    group: str | Sequence[str] | None = None
    id: str | None = None
    question: str | None = None
    language: str | None = None

    @property
    def texts(self) -> Sequence[str]:
        """The text columns that were named, if any."""
        return [self.text] if isinstance(self.text, str) else self.text or []

    @property
    def groups(self) -> list[str]:
        """The columns of groups that were named, if any."""
        given = [self.group] if isinstance(self.group, str) else self.group or []
        return [name for name in dict.fromkeys(given) if name.lower() != "none"]

    @property
    def named(self) -> list[str]:
        """Every name that was given."""
        others = [self.title, self.date, self.rating, *self.groups]
        others += [self.id, self.question, self.language]
        return [*self.texts, *(name for name in others if name is not None)]

    def is_text_name(self, cell: str) -> bool:
        """Tell whether a cell could be the header of a text column."""
        if len(cell) >= 500:
            return False
        if self.texts:
            return normalize_name(cell) in map(normalize_name, self.texts)
        is_usual = names.rank_text(cell) is not None or names.is_fallback_text(cell)
        # Prose may end as a path does, as in "Great. Feedback", but is never a name.
        return is_usual and len(cell.split()) <= 3 and ". " not in cell and ": " not in cell


def find(available: Collection[str], wanted: str) -> str:
    """Return the column that a user means, whatever its case or spacing."""
    if wanted in available:
        return wanted
    for name in available:
        if normalize_name(name) == normalize_name(wanted):
            return name
    raise ValueError(f"there is no column {wanted!r} among {_listed(available)}")


def choose_columns(samples: Samples, wanted: Wanted, *, has_header: bool) -> Columns:
    """Give each role the column that the user named for it, or else the likeliest."""
    available = [*samples, *(path.partition(".")[0] for path in samples if "." in path)]
    given = {
        role: None if name.lower() == "none" else find(available, name)
        for role, name in wanted._asdict().items()
        if name and role not in ("text", "group")
    }
    groups = tuple(find(available, name) for name in wanted.groups)
    free = {name: samples[name] for name in samples if name not in (*given.values(), *groups)}
    question = given["question"] if "question" in given else _choose_question(free, wanted)
    free = {name: sample for name, sample in free.items() if name != question}
    if wanted.texts:
        texts = list(dict.fromkeys(find(samples, name) for name in wanted.texts))
    else:
        texts = _choose_texts(free or samples, has_header)
    free = {name: sample for name, sample in free.items() if name not in texts}
    if has_header:
        title = given.get("title", _choose_title(free, texts[0]))
    else:
        title = given.get("title", _choose_unnamed_title(list(samples), texts[0], free))
    date = given["date"] if "date" in given else _choose_date(free)
    free = {name: sample for name, sample in free.items() if name not in (title, date)}
    rating = given["rating"] if "rating" in given else _choose_rating(free)
    guess = None if rating or "rating" in given else _guess_rating(free)
    ids = (name for name in free if names.is_id(name) and free[name].identifies(samples[texts[0]]))
    unused = {name: sample for name, sample in free.items() if name not in (rating, guess)}
    return Columns(
        text=texts[0],
        title=None if title in texts else title,
        date=date,
        rating=rating or guess,
        groups=groups,
        id=given.get("id", max(ids, key=len, default=None)),
        more_texts=tuple(texts[1:]),
        is_rating_a_guess=guess is not None,
        question=question,
        likely_groups=_choose_groups(unused) if wanted.group is None else (),
        language=given.get("language", next(filter(names.is_language, unused), None)),
    )


def _choose_question(samples: Samples, wanted: Wanted) -> str | None:
    """Find the column of a survey that has a row for each answer: a few prompts, over and over."""
    if sum(bool(sample.mean_words) for sample in samples.values()) < 2:
        return None
    for name, sample in samples.items():
        if not sample.mean_words or wanted.is_text_name(name):
            continue
        values = list(map(str, sample.values.values()))
        is_recurring = 2 * len(set(values)) <= len(values)
        asking = sum(map(is_prompt, values)) / len(values)
        if names.is_question_label(name):
            if is_recurring or any(map(find_leaning, values)):
                return name
        elif is_recurring and asking > 0.9:
            return name
    return None


def _choose_texts(samples: Samples, has_header: bool) -> list[str]:
    """Choose the columns with usual names and the answers to open questions, or else all prose."""
    if len(samples) == 1 and not any(sample.has_records for sample in samples.values()):
        return list(samples)
    usual = _in_order(
        {name: names.rank_text(name) for name in filter(names.is_usual_text, samples)}
    )
    written = [
        name
        for name, sample in samples.items()
        if sample.mean_words and not (names.is_sellers(name) or names.is_metadata(name))
    ]
    prose = [
        name
        for name in written
        if samples[name].is_free_text
        or (
            (names.is_open_question(name) or invites_opinions(name))
            and samples[name].mean_words > 1
        )
    ]
    scales = [name for name in prose if samples[name].is_a_scale_of_words]
    prose = [name for name in prose if name not in scales or names.is_open_question(name)] or prose
    worded = [name for name in usual if samples[name].mean_words]
    # A column named "review" may hold only "positive" or "negative".
    sure = [name for name in worded if samples[name].mean_words > 1]
    answers = [name for name in prose if names.suggests_feedback(name)]
    if any("." not in name for name in sure):  # Then `link.text` or `response.body` is no review.
        sure = [name for name in sure if "." not in name or names.suggests_feedback(name)]
    fallback = [name for name in samples if names.is_fallback_text(name)]
    if not sure:
        if answers:  # A follow-up question does not displace the message that it follows.
            answers += [name for name in fallback if name in prose and samples[name].is_varied]
        answers = [name for name in prose if name in answers or names.suggests_answer(name)]
    unnamed = [name for name in prose if names.rank(name, names.TITLE) is None]
    if not has_header:
        longest = max((samples[name].mean_words for name in prose), default=0)
        unnamed = [name for name in prose if 2 * samples[name].mean_words > longest]
    choices = (
        [*sure, *answers],
        [name for name in fallback if name in prose],
        [name for name in unnamed if samples[name].mean_words >= 4],
        worded,
        [name for name in fallback if samples[name].mean_words],
        unnamed or prose,
        [name for name in usual if not samples[name].has_records][:1],
        written if len(written) == 1 and samples[written[0]].mean_words > 1 else [],
    )
    if not (chosen := next(filter(None, choices), None)):
        raise ValueError(_explain_no_text(samples))
    # These may be blank, or hold one word, in all the rows of the sample.
    late = [
        name
        for name in usual
        if (names.is_one_sided(name) and name in worded)
        or not (samples[name].values or samples[name].has_records)
    ]
    return _without_copies(dict.fromkeys([*chosen, *late]), samples)


def _without_copies(texts: Iterable[str], samples: Samples) -> list[str]:
    kept: list[str] = []
    for name in texts:
        earlier = () if names.is_one_sided(name) else kept[:_MOST_COMPARED]
        if not any(samples[name].repeats(samples[other]) for other in earlier):
            kept.append(name)
    return kept


def _explain_no_text(samples: Samples) -> str:
    if lists := [name for name, sample in samples.items() if sample.has_records]:
        return f"its reviews seem to be in inner lists; pass --records with one of {_listed(lists)}"
    worded = [name for name, sample in samples.items() if sample.mean_words]
    return (
        "cannot tell which column holds the reviews; pass --text-column with one of "
        f"{_listed(worded or samples)}"
    )


def _choose_title(samples: Samples, text: str) -> str | None:
    places = {name: names.rank(name, names.TITLE) for name in samples}
    for name in _in_order(places):
        sample, owner = samples[name], name.rpartition(".")[0]
        # The same few titles over and over are products' names.
        is_repeated = len(sample.values) >= max(20, 5 * len(set(sample.values.values())))
        is_products = names.is_sellers(name) or (is_repeated and name.lower() == "title")
        is_reviews = owner in ("", "title", text.rpartition(".")[0]) or "review" in owner.lower()
        if is_reviews and not is_products:
            return name
    return None


def _choose_unnamed_title(order: list[str], text: str, samples: Samples) -> str | None:
    """Take the column before the text, if it has a few words."""
    index = order.index(text)
    sample = samples.get(order[index - 1]) if index else None
    return order[index - 1] if sample and sample.mean_words >= 1.5 and not sample.is_dated else None


def _choose_date(samples: Samples) -> str | None:
    places = {name: names.rank_date(name) for name in samples if not names.is_other_date(name)}
    named = [name for name in _in_order(places) if samples[name].could_be_dated]
    # Numbers are dates only under a name that says so: `review_count` may have five digits.
    readable = [
        *(name for name in named if samples[name].is_dated or not names.is_other_number(name)),
        *(name for name in places if samples[name].is_dated),
    ]
    # With none readable, a usual name still counts, so that the report can say what is wrong.
    unreadable = _in_order({name: names.rank(name, names.DATE) for name in places})
    return next(iter([*readable, *unreadable]), None)


def _choose_rating(samples: Samples) -> str | None:
    candidates = [name for name in samples if not names.is_other_number(name)]
    places = {name: names.rank_rating(name) for name in candidates}
    named = [name for name in _in_order(places) if samples[name].could_be_ratings]
    if named:
        alike = [name for name in named if places[name] == places[named[0]]]
        if len(alike) == 1 or names.is_overall_rating(named[0]):  # Else each rates one aspect.
            return named[0]
    shown = [name for name in candidates if samples[name].shows_a_scale]
    unreadable = _in_order({name: names.rank(name, names.RATING) for name in candidates})
    return shown[0] if len(shown) == 1 else next(iter(unreadable), None)


def _guess_rating(samples: Samples) -> str | None:
    """Take the first column that is like a scale, as a survey asks the overall question first."""
    candidates = (name for name in samples if name and not names.is_other_number(name))
    return next((name for name in candidates if samples[name].is_like_a_scale), None)


def _choose_groups(samples: Samples) -> tuple[str, ...]:
    """Take the columns that are named like a version, a product or a branch, and hold labels."""
    chosen: list[str] = []
    for name in _in_order({name: names.rank_group(name) for name in samples if "." not in name}):
        sample = samples[name]
        if sample.could_be_groups and all(sample.values != samples[c].values for c in chosen):
            chosen.append(name)
    return tuple(chosen[:_MOST_LIKELY_GROUPS])


def _in_order(places: Mapping[str, int | None]) -> list[str]:
    ranked = {name: place for name, place in places.items() if place is not None}
    return sorted(ranked, key=ranked.__getitem__)


def _listed(available: Iterable[str]) -> str:
    return ", ".join(map(repr, list(dict.fromkeys(available))[:40]))
