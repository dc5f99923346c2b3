"""Write the reference pages of docs/ from the registry, the docstrings and the commands.

Usage: python scripts/reference.py

What a factory's signature cannot tell is in components.yml, beside this file.
"""

import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any

import catalogue
import spacy
import srsly
from spacy.language import Language
from typer.main import get_command

from spacy_cnn.cli import app

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "<!-- Written by `make reference`. Edit the source or scripts/components.yml instead. -->"
PREFIX = "spacy_cnn."
CONFIGS = {path.stem: path.read_text("utf-8") for path in sorted(ROOT.glob("configs/*.cfg"))}


def table(header: str, rows: Iterable[Sequence[str]]) -> str:
    """Lay out a Markdown table, or nothing if it has no rows."""
    lines = [" | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in rows]
    rule = "|---" * (header.count("|") + 1) + "|"
    return "\n".join([f"| {header} |", rule, *(f"| {line} |" for line in lines)]) if lines else ""


def as_config(value: Any) -> str:
    """Show a value as a config spells it, and a block as a link to its function."""
    if isinstance(value, dict):
        name = next(name for key, name in value.items() if key.startswith("@"))
        short = name.removeprefix(PREFIX)
        return f"[`{short}`](registry.md#{short.replace('.', '').lower()})"
    return f"`{json.dumps(value)}`"


def as_setting(parameter: inspect.Parameter) -> str:
    """Show a registered function's parameter, with its default if it has one."""
    if parameter.default is parameter.empty:
        return f"`{parameter.name}`"
    return f"`{parameter.name} = {json.dumps(parameter.default)}`"


def used_by(name: str) -> str:
    """List the shipped configs that name a factory or a function."""
    users = [f"`{config}`" for config, text in CONFIGS.items() if f'"{name}"' in text]
    return f"Configs: {', '.join(users)}." if users else ""


def components() -> Iterator[str]:
    """Describe each factory, its configs and its scores."""
    notes = srsly.read_yaml(ROOT / "scripts/components.yml")
    makers = {
        name: maker
        for name, maker in spacy.blank("xx").factories.items()
        if maker.__module__.startswith(PREFIX)
    }
    if mismatched := makers.keys() ^ notes.keys():
        raise ValueError(
            f"components.yml must list exactly the factories, but see {sorted(mismatched)}."
        )
    yield "# Components"
    yield (
        "Add one with `nlp.add_pipe(NAME, config={SETTING: VALUE})`, or set\n"
        "`--components.NAME.SETTING` in `spacy train`. `model` and `scorer` are blocks that name\n"
        "a [registered function](registry.md), and `nlp.config` shows them in full. Records live\n"
        "in `doc.user_data`, so a `DocBin` keeps them only with `store_user_data=True`."
    )
    for name, note in notes.items():
        meta, descriptions = Language.get_factory_meta(name), note.get("settings", {})
        defaults, writes = meta.default_config or {}, note.get("writes", {})
        mismatched = (defaults.keys() ^ descriptions.keys()) - {"model", "scorer"}
        mismatched |= {attr for attr in meta.assigns if not any(attr in key for key in writes)}
        if mismatched:
            raise ValueError(f"components.yml and {name} disagree on {sorted(mismatched)}.")
        summary = inspect.getdoc(spacy.blank("en").add_pipe(name)) or ""
        yield f"## {name}"
        yield summary.partition("\n\n")[0] + f"\nSee the [guide]({note['guide']}). {used_by(name)}"
        order = dict.fromkeys([*descriptions, *defaults])
        rows = ((f"`{key}`", as_config(defaults[key]), descriptions.get(key, "")) for key in order)
        yield table("Setting | Default | Meaning", rows)
        yield table("Writes | Holds", writes.items())
        yield note.get("more", "")
    yield "## Scores"
    yield "`spacy-cnn evaluate` prints them all. Aspects match on exact character offsets."
    rows = (
        (f"`{name}`", *score)
        for name, note in notes.items()
        for score in note.get("scores", {}).items()
    )
    yield table("Component | Score | Measures", rows)
    yield "## Configs"
    yield "`spacy-cnn config NAME` prints one, for `spacy train`."
    headers = (
        (f"[`{name}`](../configs/{name}.cfg)", takewhile(is_comment, text.splitlines()))
        for name, text in CONFIGS.items()
    )
    rows = ((link, " ".join(line[1:] for line in lines)) for link, lines in headers)
    yield table("Config | Purpose", rows)


def is_comment(line: str) -> bool:
    """Tell whether a config's line is a comment."""
    return line.startswith("#")


def registered() -> dict[str, dict[str, Callable]]:
    """Return our registered functions, by registry and name."""
    for path in ROOT.glob("spacy_cnn/**/*.py"):
        if "@registry." in path.read_text("utf-8"):
            import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    found: dict[str, dict[str, Callable]] = {"architectures": {}, "layers": {}, "readers": {}}
    for (*_, kind, name), function in sorted(catalogue.REGISTRY.items(), key=lambda item: item[0]):
        if name.startswith(PREFIX):
            found.setdefault(kind, {})[name] = function
    return found


def registry() -> Iterator[str]:
    """Describe each registered function."""
    yield "# Registered functions"
    yield (
        'A config names one as `@architectures = "spacy_cnn.Encoder.v1"`, and needs no `--code`.\n'
        "Settings with no default are required. `nI` and `nO` are a layer's input and output\n"
        "widths, `nH` its hidden units and `nV` its symbols. Where they are `null`, they come\n"
        "from the data."
    )
    for kind, functions in registered().items():
        yield f"## @{kind}"
        for name, function in functions.items():
            settings = ", ".join(map(as_setting, inspect.signature(function).parameters.values()))
            source = "../" + function.__module__.replace(".", "/")
            yield f"### {name.removeprefix(PREFIX)}"
            yield inspect.getdoc(function) or ""
            yield f"Settings: {settings or 'none'}. [Source]({source}.py). {used_by(name)}"


def commands() -> Iterator[str]:
    """Describe each command."""
    yield "# Commands"
    yield "`python -m spacy_cnn` is the same as `spacy-cnn`. A refusal exits with status 2."
    for name, command in get_command(app).commands.items():
        rows, usage = [], [f"spacy-cnn {name}"]
        for parameter in command.params:
            if not parameter.opts[0].startswith("-"):
                names = [parameter.name.upper() + "..." * (parameter.nargs == -1)]
                usage.append(names[0] if parameter.required else f"[{names[0]}]")
            else:
                names = parameter.opts
            if parameter.required:
                default = "Required"
            elif parameter.default is None or parameter.default is False:
                default = ""
            else:
                default = f"`{parameter.default}`"
            rows.append((", ".join(f"`{name}`" for name in names), default, parameter.help or ""))
        yield f"## {name}"
        yield f"`{' '.join(usage)}`"
        yield inspect.cleandoc(command.help)
        yield table("Argument or option | Default | Meaning", rows)


def make_pages() -> dict[Path, str]:
    """Return each page's text."""
    pages = {}
    for write_parts in (components, registry, commands):
        parts = [part.strip() for part in (NOTICE, *write_parts()) if part]
        pages[ROOT / f"docs/{write_parts.__name__}.md"] = "\n\n".join(parts) + "\n"
    return pages


if __name__ == "__main__":
    for path, text in make_pages().items():
        path.write_text(text, "utf-8")
