"""Run the docs' examples a page at a time, `sh` blocks before `python`, and follow their links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import spacy
from helpers import EXAMPLES, ROOT, python

PAGES = [
    path
    for pattern in ("*.md", "docs/*.md", "examples/*.md", "spacy_cnn/bundles/*/*.md")
    for path in sorted(ROOT.glob(pattern))
]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page, *languages):
    return [
        code for language, code in BLOCK.findall(page.read_text("utf-8")) if language in languages
    ]


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    """Return the file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=name)
def test_examples_run_and_print_what_they_say(page, tmp_path, require):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    shell, script = ("\n".join(blocks(page, language)) for language in ("sh", "python"))
    if "curl" in shell:
        require(shutil.which("curl"), "curl")
    if "pyspark" in script:
        require(shutil.which("java") and list(Path(sys.prefix).rglob("pyspark")), "Spark")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": path, "SPARK_LOCAL_IP": "127.0.0.1"}}
    subprocess.run(["sh", "-ec", shell], check=True, **options)
    printed = python("-c", script, **options).splitlines()
    assert printed == re.findall(r"^# (.*)", script, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_other_blocks_are_valid_or_only_install(page):
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "ini":
            config = spacy.util.load_config_from_str(f"[components]\n[components.tok2vec]\n{code}")
            spacy.registry.resolve(config["components"])
        elif language == "xml":
            ElementTree.fromstring(code)
        elif language == "bash":
            assert all(line.startswith("pip install ") for line in code.splitlines()), "Use `sh`."


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), path


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {path for path, _ in links(ROOT / "README.md")}
