"""`spacy-cnn config`."""

from importlib.resources import files
from typing import Annotated

import typer
from typer import Argument


def config(name: Annotated[str, Argument(help="Such as aspect_finetune.")]) -> None:
    """Print one of the shipped training configs."""
    configs = {
        path.name.removesuffix(".cfg"): path
        for path in files("spacy_cnn.configs").iterdir()
        if path.name.endswith(".cfg")
    }
    if name.removesuffix(".cfg") not in configs:
        raise ValueError(
            f"There is no config {name!r}. Choose one of: {', '.join(sorted(configs))}."
        )
    typer.echo(configs[name.removesuffix(".cfg")].read_text("utf-8"), nl=False)
