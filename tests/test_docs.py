"""Run the docs' `python` and `sh` blocks, a page at a time. Their `bash` blocks are not run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *ROOT.glob("spacy_cnn/*/*.md")]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run_and_print_what_they_say(page, tmp_path, require):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    blocks = BLOCK.findall(page.read_text("utf-8"))
    shell, script = (
        "\n".join(code for own, code in blocks if own == kind) for kind in ("sh", "python")
    )
    if "pyspark" in script:
        require(shutil.which("java") and list(Path(sys.prefix).rglob("pyspark")), "Spark")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": path, "SPARK_LOCAL_IP": "127.0.0.1"}}
    subprocess.run(["sh", "-ec", shell], check=True, **options)
    printed = python("-c", script, **options).splitlines()
    assert printed == re.findall(r"^# (.*)", script, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
