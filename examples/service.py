"""Aspects over HTTP.

docs/deploy.md shows how to run it.
"""

from typing import Annotated, Any

from fastapi import Body, FastAPI

from spacy_cnn.reviews import Analyzer

app = FastAPI()
analyzer = Analyzer()  # Loaded before the workers fork, so that they share the weights.


@app.post("/aspects")
def aspects(texts: Annotated[list[str], Body(max_length=1000)]) -> list[dict[str, Any]]:
    """Analyse a JSON list of reviews."""
    return analyzer(texts)
