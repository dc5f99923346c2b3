"""Our attributes under `doc._` and `span._`.

spaCy keeps one table of extensions for the whole process. So none is registered on import: a
component registers those that it writes, and `register_extensions` all of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc, Span


@dataclass(frozen=True)
class Extension:
    """An attribute that a getter computes from the records in `doc.user_data`."""

    owner: type[Doc] | type[Span]
    name: str
    getter: Callable[[Any], Any]
    setter: Callable[[Any, Any], None] | None = None

    def register(self) -> None:
        """Add the attribute to spaCy's class, unless the program has its own of that name."""
        present = self.owner.get_extension(self.name)
        if present is None:
            self.owner.set_extension(self.name, getter=self.getter, setter=self.setter, force=True)
        elif present[2] != self.getter:  # spaCy lists the default, method, getter and setter.
            owner = self.owner.__name__
            raise ValueError(
                f"spacy-cnn needs the extension {owner}._.{self.name}, but this program already "
                f"has one of that name. Rename yours, or call {owner}.remove_extension first."
            )


@dataclass(frozen=True)
class _Getter:
    key: Any

    def __call__(self, doc: Doc) -> Any:
        return doc.user_data.get(self.key)


@dataclass(frozen=True)
class _Setter:
    key: Any

    def __call__(self, doc: Doc, value: Any) -> None:
        doc.user_data[self.key] = value


def value_extension(name: str) -> Extension:
    """Return a Doc attribute that holds any value, under the key that spaCy would give it.

    With a getter and not a default, it can be told from a program's own extension of that name.
    """
    key = ("._.", name, None, None)
    return Extension(Doc, name, _Getter(key), _Setter(key))


class Registration:
    """Registers a component's extensions now, and again in any process that unpickles it."""

    def __init__(self, register: Callable[..., None], *arguments: Any) -> None:
        """Call `register(*arguments)`."""
        register(*arguments)
        self._call = (register, *arguments)

    def __reduce__(self) -> tuple:
        """Pickle as the same call."""
        return Registration, self._call
