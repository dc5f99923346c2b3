"""The package as users get it, away from this checkout."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import psutil
import pytest
from helpers import EXAMPLES, MIXED, ROOT, TEXTS, python

from spacy_cnn.reviews import Analyzer

PIP = ["-m", "pip", "install", "--quiet", "--no-deps"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the files that are, or would be, committed."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copy(ROOT / ".gitignore", folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "--quiet", folder], check=True)
    git += ["--git-dir", folder / ".git", "--work-tree", ROOT]
    subprocess.run([*git, "add", "--all"], check=True, cwd=ROOT)
    subprocess.run([*git, "commit", "--quiet", "--message", "All"], check=True, cwd=ROOT)
    subprocess.run(["git", "checkout", "--quiet", "--force"], check=True, cwd=folder)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_analyses_reports_and_fine_tunes(repository, tmp_path, route):
    source = f"git+{repository.as_uri()}"
    if route == "wheel":
        python("-m", "build", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
        assert source.stat().st_size < 60e6
        with zipfile.ZipFile(source) as wheel:
            packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert packed == {
            f"spacy_cnn/{path.relative_to(repository).as_posix().removeprefix('spacy_cnn/')}"
            for folder in ("spacy_cnn", "configs")
            for path in (repository / folder).rglob("*")
            if path.is_file() and path.suffix != ".pyc"
        }
    python(*PIP, "--target", tmp_path / "site", source)
    assert (tmp_path / "site/spacy_cnn/py.typed").exists()
    if route == "git":  # It gives the same files, so the wheel's run stands for both.
        assert (tmp_path / "site/spacy_cnn/bundles/zh/weights.msgpack").exists()
        return
    script = f"""
import contextlib, spacy, spacy_cnn.configs
from spacy.cli.train import train
from spacy_cnn.cli import app
assert "site" in spacy_cnn.__file__ and "site" in spacy_cnn.configs.__file__
reviews = {str(EXAMPLES / "reviews.csv")!r}
app(["analyze", reviews, "--report", "report.html"], standalone_mode=False)
app(["convert", {str(EXAMPLES / "annotated.jsonl")!r}], standalone_mode=False)
with open("tune.cfg", "w") as file, contextlib.redirect_stdout(file):
    app(["config", "aspect_finetune"], standalone_mode=False)
paths = {{"paths.train": "corpus/train.spacy", "paths.dev": "corpus/dev.spacy"}}
train("tune.cfg", "tuned", overrides={{**paths, "training.max_steps": 3}})
doc = spacy.load("tuned/model-best")({MIXED!r})
print([span.label_ for span in doc.spans["aspects"]])
"""
    output = python("-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": "site"})
    assert output.endswith("['positive', 'negative']\n")
    assert "wifi" in (tmp_path / "report.html").read_text("utf-8")


def test_the_service_answers_concurrent_requests_alike_in_flat_memory():
    listener = socket.create_server(("127.0.0.1", 0))
    options = "service:app --preload --workers 2 --worker-class uvicorn_worker.UvicornWorker"
    command = [sys.executable, "-m", "gunicorn", *options.split(), f"-bfd://{listener.fileno()}"]
    server = psutil.Popen(command, cwd=EXAMPLES, pass_fds=[listener.fileno()])
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/aspects"

    def ask(_):
        request = Request(address, json.dumps(TEXTS).encode(), {"Content-Type": "application/json"})
        with urlopen(request, timeout=120) as response:
            return json.load(response)

    try:
        expected, sizes = Analyzer()([{"text": text} for text in TEXTS]), []
        with ThreadPoolExecutor(8) as pool:
            for _ in range(2):
                assert all(answer == expected for answer in pool.map(ask, range(100)))
                sizes.append(max(worker.memory_info().rss for worker in server.children()))
        assert sizes[1] < 1.15 * sizes[0]
    finally:
        server.terminate()
        server.wait()
        listener.close()
