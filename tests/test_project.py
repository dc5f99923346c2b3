"""The workflows of project.yml and the data that they fetch, without running their training."""

import io
import os
import re
import runpy
import tarfile
import zipfile
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest
import srsly
from helpers import ROOT
from weasel.cli.run import project_run
from weasel.util import substitute_project_variables

PROJECT = substitute_project_variables(srsly.read_yaml(ROOT / "project.yml"))
COMMANDS = {command["name"]: command for command in PROJECT["commands"]}
SCRIPT = re.compile(r"(?:benchmarks|recipes)/\w+\.py")


def lines(*workflows):
    names = (name for workflow in workflows for name in PROJECT["workflows"][workflow])
    return "\n".join(line for name in names for line in COMMANDS[name]["script"])


@pytest.fixture
def fetch(monkeypatch):
    """The script's namespace, with `served` in place of the network."""
    monkeypatch.delenv("SPACY_CNN_DATA", raising=False)
    namespace = runpy.run_path(ROOT / "recipes/fetch.py")["main"].__globals__
    served = namespace["served"] = {}
    namespace["download"] = lambda url: served[url.rpartition("/")[2]]
    return namespace


@pytest.mark.parametrize("workflow", PROJECT["workflows"])
def test_each_step_finds_what_it_depends_on(workflow, fetch):
    made = []
    for command in map(COMMANDS.get, PROJECT["workflows"][workflow]):
        for dep in map(Path, command.get("deps", ())):
            if dep.parts[0] in PROJECT["directories"]:
                assert any(
                    dep.is_relative_to(output) or output.is_relative_to(dep) for output in made
                ), dep
            else:
                assert (ROOT / dep).exists()
        made += map(Path, command.get("outputs", ()))
        for prefixes in re.findall(r"fetch.py assets (.*)", "\n".join(command["script"])):
            for prefix in prefixes.split():
                names = [name for name in fetch["SOURCES"] if name.startswith(prefix)]
                assert names, prefix
                made += (Path("assets", name) for name in names)


def test_spacy_accepts_the_project(tmp_path, capsys):
    (tmp_path / "project.yml").write_bytes((ROOT / "project.yml").read_bytes())
    project_run(tmp_path, "figures", dry=True)
    assert "benchmarks/speed.py assets" in capsys.readouterr().out


def test_a_workflow_runs_each_script_that_a_figure_cites():
    pages = [ROOT / "docs/figures.md", *ROOT.glob("spacy_cnn/bundles/*/MODEL_CARD.md")]
    cited = {name for page in pages for name in SCRIPT.findall(page.read_text("utf-8"))}
    workflows = ("figures", "teacher", "bundle", "languages", "vectors")
    assert cited <= set(SCRIPT.findall(lines(*workflows)))


def test_the_scripts_import(monkeypatch):
    scripts = SCRIPT.findall(lines(*PROJECT["workflows"]))
    for folder in ("benchmarks", "recipes"):
        monkeypatch.syspath_prepend(ROOT / folder)
    with patch.dict(os.environ):
        for script in scripts:
            assert Path(import_module(Path(script).stem).__file__) == ROOT / script


def test_every_source_is_pinned(fetch):
    for source in fetch["SOURCES"].values():
        assert re.fullmatch(r"\S+/\S+ [0-9a-f]{40}", "{repository} {commit}".format(**source))
        assert source["file"].endswith("/") == (source["file"] in fetch["BUILDERS"])


@pytest.mark.parametrize("route", ["mirror", "download"])
def test_fetching_refuses_a_file_with_the_wrong_checksum(fetch, tmp_path, monkeypatch, route):
    name = "absa/semeval2014/Laptop_Train_v2.xml"
    if route == "mirror":
        monkeypatch.setenv("SPACY_CNN_DATA", str(tmp_path))
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("<sentences/>")
    else:
        fetch["download"] = lambda _: b"<sentences/>"
    with pytest.raises(SystemExit, match="checksum"):
        fetch["main"](tmp_path / "assets", (name,))
    assert not (tmp_path / "assets").exists()


def build(fetch, folder, name, files):
    """Serve a source's repository with these files in it, and fetch that source."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file, text in files.items():
            archive.writestr(f"repository-commit/{file}", text)
    fetch["served"][f"{fetch['SOURCES'][name]['commit']}.zip"] = packed.getvalue()
    fetch["main"](folder, (name,))
    return folder / name


def test_imdb_is_cut_down_by_its_ids(fetch, tmp_path):
    kept = ["aclImdb/test/neg/10_2.txt", "aclImdb/train/pos/13_9.txt"]
    others = [
        "aclImdb/test/pos/11_8.txt",
        "aclImdb/train/neg/9_1.txt",
        "aclImdb/train/unsup/0_0.txt",
    ]
    files = dict.fromkeys(others + kept, "A review.")
    with tarfile.open(
        build(fetch, tmp_path, "documents/imdb/aclImdb_subset.tar.gz", files)
    ) as archive:
        assert archive.getnames() == kept


def test_propbank_gets_the_words_of_the_sentences_that_agree(fetch, tmp_path):
    sentences = [["Too/RB", "long/JJ"], ["Other/JJ", "tags/NNS"], ["Birds/NNS", "sing/VBP"]]
    fetch["served"]["en_ewt-ud-dev.conllu"] = "".join(
        f"# sent_id = reviews-01-{number:04}\n# text = …\n"
        + "".join("1\t{}\t_\t_\t{}\n".format(*token.split("/")) for token in tokens)
        + "\n"
        for number, tokens in enumerate(sentences, 1)
    ).encode()
    skeleton = """01.xml 0 0 [WORD] RB (X*) - -

01.xml 1 0 [WORD] DT (X* - -
01.xml 1 1 [WORD] NN *) - -

01.xml 2 0 [WORD] NNP (S*  -    -       (ARG0*)
01.xml 2 1 [WORD] VBP  *)  sing sing.01 (V*)
"""
    files = {"data/google/ewt/reviews/00/01.xml.gold_skel": skeleton}
    assert build(fetch, tmp_path, "tagging/propbank_ewt/dev.tsv", files).read_text() == (
        "# sent_id = reviews-01-0003\nBirds\tNNP\t-\t-\t(ARG0*)\nsing\tVBP\tsing\tsing.01\t(V*)\n\n"
    )
