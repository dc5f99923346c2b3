"""Aspects over HTTP.

gunicorn service:app --preload --workers 2 --worker-class uvicorn_worker.UvicornWorker
"""

import threading
from typing import Annotated, Any

from fastapi import Body, FastAPI

from spacy_cnn.reviews import Analyzer

app = FastAPI()
analyzer = Analyzer()  # Loaded before the workers fork, so that they share the weights.
lock = threading.Lock()  # To keep memory flat, an Analyzer serves one call at a time.


@app.post("/aspects")
def aspects(texts: Annotated[list[str], Body(max_length=1000)]) -> list[dict[str, Any]]:
    """Analyse a JSON list of reviews."""
    with lock:
        return analyzer([{"text": text} for text in texts])
