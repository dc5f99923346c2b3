"""What a Hugging Face model's config says that it can do."""

from typing import NamedTuple

from transformers import AutoConfig

_SPAN_PREFIXES = ("B", "I", "L", "E", "U", "S")


class Card(NamedTuple):
    """A model's head, which is "text", "token" or None, and the labels of that."""

    head: str | None
    labels: list[str]
    is_multi_label: bool

    def find(self, prefix: str) -> int | None:
        """Return the number of the first label that starts so, in any case."""
        starts = (label.lower().startswith(prefix) for label in self.labels)
        return next((i for i, is_match in enumerate(starts) if is_match), None)

    @property
    def is_entailment(self) -> bool:
        """Whether it tells if one text follows from another."""
        return self.head == "text" and self.find("entail") is not None

    @property
    def marks_spans(self) -> bool:
        """Whether its tags are those of spans, as in IOB, and not such as parts of speech."""
        return "O" in self.labels


def read_card(name: str) -> Card:
    """Read the config of a model, by its name or folder."""
    config = AutoConfig.from_pretrained(name)
    classes = " ".join(config.architectures or ())
    heads = {"ForSequenceClassification": "text", "ForTokenClassification": "token"}
    head = next((head for suffix, head in heads.items() if suffix in classes), None)
    labels = [str(config.id2label[i]) for i in sorted(config.id2label)] if head else []
    return Card(head, labels, config.problem_type == "multi_label_classification")


def split_tag(tag: str) -> tuple[str, str]:
    """Return a tag's role and its label: "B-PER" gives B and PER, and a bare "PER" counts as I."""
    if tag == "O":
        return "O", ""
    has_prefix = len(tag) > 2 and tag[0] in _SPAN_PREFIXES and tag[1] in "-_"
    return (tag[0], tag[2:]) if has_prefix else ("I", tag)
