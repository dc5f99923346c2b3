"""A search index or a table of facts is read rightly, or refused clearly."""

import csv
import json
import os
import zipfile
from contextlib import suppress
from pathlib import Path

import bm25s
import numpy
import pytest
import srsly
from faults import damage
from helpers import TEXTS
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_cnn.cli.search import _read_queries
from spacy_cnn.retrieval import Fact, Index, find_ranker, read_facts
from spacy_cnn.retrieval.keywords import Keywords

NAMES = st.text("abC é1\"'.-", min_size=1, max_size=9).map(str.strip).filter(bool)
RELATIONS = st.sampled_from(["capital", "born in", "/film/director", "source", "value"])
FACTS = st.lists(st.builds(Fact, NAMES, RELATIONS, NAMES), min_size=1, max_size=8)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("files") / "file.csv"


@pytest.fixture(scope="module")
def saved(loaded, path):
    index = Index.build(find_ranker(loaded("search")), TEXTS[:12])
    index.save(path)
    return index, path.read_bytes()


@settings(max_examples=200)
@given(st.data())
def test_a_damaged_index_is_refused_unless_it_answers_as_before(saved, path, data):
    index, content = saved
    path.write_bytes(data.draw(damage(content)))
    try:
        loaded = Index.load(index.ranker, path)
    except ValueError as error:
        assert str(error).endswith("is damaged, or is not an index. Index the collection again.")
    else:
        assert loaded.search(TEXTS[3], 12) == index.search(TEXTS[3], 12)


@pytest.mark.parametrize("part", ["texts", "vectors", "bm25"])
def test_parts_of_two_indexes_are_refused(saved, path, part):
    (index, content), other, mixed = saved, path.with_name("other"), path.with_name("mixed")
    path.write_bytes(content)
    Index.build(index.ranker, TEXTS[:5]).save(other)
    with zipfile.ZipFile(mixed, "w") as archive:
        for name in zipfile.ZipFile(path).namelist():
            archive.writestr(name, zipfile.ZipFile(other if part in name else path).read(name))
    with pytest.raises(ValueError, match="damaged"):
        Index.load(index.ranker, mixed)


def test_keywords_score_as_the_library_does_and_read_its_files(nlp, tmp_path):
    keywords, library = Keywords(nlp), bm25s.BM25()
    terms = [keywords.terms(nlp.make_doc(text)) or [""] for text in TEXTS]
    library.index(terms, show_progress=False)
    library.save(tmp_path / "bm25")
    keywords.load(
        lambda name: (numpy.load if name.endswith(".npy") else srsly.read_json)(tmp_path / name)
    )
    assert keywords.scores(nlp.make_doc(TEXTS[0])) == pytest.approx(library.get_scores(terms[0]))


@example([Fact("1", "capital", "1"), Fact("a", "source", "b")], ",", Fact._fields, False)
@given(FACTS, st.sampled_from(",;\t"), st.permutations(Fact._fields), st.booleans())
def test_facts_come_back_as_written(path, facts, delimiter, columns, has_header):
    facts = [fact._replace(object=f"{fact.object}{delimiter} too") for fact in facts]
    rows = [columns, *([getattr(fact, name) for name in columns] for fact in facts)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        writer.writerows(rows if has_header else facts)
    try:
        assert read_facts(path) == facts
    except ValueError:
        assert not has_header


@given(
    st.sampled_from(
        [
            b"subject,relation,object\nPeru,capital,Lima\nPeru,currency,sol\n",
            b'[{"subject": "Peru", "relation": "capital", "object": "Lima"}]',
            b'{"head": "Peru", "relation": "capital", "tail": "Lima"}\n' * 2,
        ]
    ).flatmap(damage)
)
def test_damaged_facts_are_refused_or_have_three_parts(path, content):
    path.write_bytes(content)
    with suppress(ValueError):
        assert all(part and part == part.strip() for fact in read_facts(path) for part in fact)


@pytest.mark.parametrize(
    "content",
    [
        "subject,relation,object,source\nChad,currency,franc,Almanac",
        "source,value,Object,Relation,Subject\nAlmanac,0.9,franc,currency,Chad",
        "entity,attribute,value,source\nChad,currency,franc,Almanac",
        "source,target,relation,value\nChad,franc,currency,0.9",
        "head,relation,tail,property,source\nChad,currency,franc,P38,",
        "object,relation,country\nfranc,currency,Chad",
    ],
)
def test_other_columns_of_a_table_of_facts_are_passed_over(path, content):
    path.write_text(content)
    assert read_facts(path) == [("Chad", "currency", "franc")]


def test_where_a_fact_came_from_is_not_its_subject(path):
    path.write_text("country,relation,object,source\nChad,currency,franc,Almanac")
    with pytest.raises(ValueError, match="name the columns"):
        read_facts(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("query", ["a", "The café didn’t open"])
def test_queries_are_read_however_saved(cli, trained, saved, monkeypatch, encoding, query):
    Path("a.index").write_bytes(saved[1])
    Path("queries").write_bytes(f"{query}\r\n{query}\r\n".encode(encoding))
    with Path("queries").open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        done = cli("search", trained("search"), "a.index", "-", "--json")
    first, second = map(json.loads, done.out.splitlines())
    assert first == second and first["query"] == query


def test_a_piped_query_is_read_before_the_next_comes(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        queries = _read_queries(["-"])
        for query in ("tea", "thé"):
            pipe.write(f"{query}\n".encode())
            assert next(queries) == query
