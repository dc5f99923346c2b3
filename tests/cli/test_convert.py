import json
import zipfile
import zlib
from pathlib import Path

import pytest
import spacy
from helpers import EXAMPLES, labelled, targets_of
from spacy.tokens import DocBin

TEXT = "😀 Good soup, bad wine list"
GOLD = [("soup", "positive"), ("wine list", "negative")]


def studio(start, end, text, label):
    return {"value": {"start": start, "end": end, "text": text, "labels": [label]}}


def lines(*records):
    return "\n".join(map(json.dumps, records))


STUDIO = [studio(8, 12, "soup", "POS"), studio(17, 27, " wine list", "Negative")]
SPANS = [{"start": 7, "end": 11, "label": "positive"}, {"start": 17, "end": 26, "label": "NEG"}]
FILES = {
    "studio.json": json.dumps(
        [
            {"data": {"text": TEXT}, "annotations": [{"result": STUDIO}]},
            {"data": {"text": "Skipped"}, "annotations": [{"result": [], "was_cancelled": True}]},
        ]
    ),
    "prodigy.jsonl": lines(
        {"text": TEXT, "spans": SPANS, "answer": "accept"},
        {"text": TEXT + "!", "spans": SPANS, "answer": "reject"},
    ),
    "doccano.jsonl": lines({"text": TEXT, "label": [[7, 11, "pos"], [17, 26, "neg"]]}),
    "doccano_objects.jsonl": lines(
        {
            "text": TEXT,
            "entities": [
                {"start_offset": s["start"], "end_offset": s["end"], "label": s["label"]}
                for s in SPANS
            ],
        }
    ),
    "semeval.xml": f"""<sentences><sentence><text>{TEXT}</text><aspectTerms>
        <aspectTerm term="soup" polarity="positive" from="7" to="11"/>
        <aspectTerm term="wine list" polarity="negative" from="17" to="26"/>
        </aspectTerms></sentence></sentences>""",
    "pyabsa.apc": "😀 Good $T$ , bad wine list\nsoup\nPositive\n"
    "😀 Good soup , bad $T$\nwine list\nNegative\n",
    "pyabsa.atepc": "Good O -100\nsoup B-ASP Positive\nwine B-ASP -100\nlist I-ASP -100\n\n"
    "Good O -100\nsoup B-ASP -100\nwine B-ASP Negative\nlist I-ASP Negative\n",
    "setfit.csv": "text,span,label,ordinal\n"
    f'"{TEXT}",soup,positive,0\n"{TEXT}",wine list,negative,0',
    "table.csv": f"Sentence;Aspect;Polarity\n{TEXT};Soup;1\n{TEXT};wine list ;-1\n",
}
PUBLIC = {
    "dmaste": "Good soup , bad wine list####[([1], [0], 'POS'), ([4, 5], [3], 'NEG')]####food",
    "m_absa": "Good soup , bad wine list####[['soup', 'x', 'positive'], ['wine list', 'x', 'NEG']]",
    "hu_liu": "[t]\nsoup[+2],wine list[-1],price[-1][u]##Good soup , bad wine list",
    "tsa_md": json.dumps(
        [
            {
                "text": TEXT,
                "targets": [
                    {"text": term, "location": {"begin": TEXT.index(term)}, "sentiment": polarity}
                    for term, polarity in GOLD
                ],
            }
        ]
    ),
}


def read(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def convert(cli, name, content, *options):
    Path(name).write_text(content, "utf-8")
    return cli("convert", name, "-o", "all.spacy", *options)


@pytest.mark.parametrize("name", [*FILES, *PUBLIC])
def test_every_format_gives_the_same_aspects(cli, name):
    done = convert(cli, name, {**FILES, **PUBLIC}[name], *(["--format", name] * (name in PUBLIC)))
    assert done.status == 0, done.err
    assert [labelled(doc) for doc in read("all.spacy")] == [GOLD]


def test_the_split_shares_no_text_and_keeps_opinions(cli):
    cli("convert", EXAMPLES / "annotated.jsonl")
    train, dev = read("corpus/train.spacy"), read("corpus/dev.spacy")
    assert (len(train), len(dev)) == (120, 30)
    assert {doc.text for doc in train}.isdisjoint(doc.text for doc in dev)
    assert any(span._.aspect.opinions for doc in dev for span in doc.spans["aspects"])


def test_what_cannot_be_aligned_is_reported_and_not_taught_as_nothing(cli):
    result = [STUDIO[0], studio(0, 4, "wine", "NEG")]
    task = {"data": {"text": TEXT}, "annotations": [{"result": result}]}
    done = convert(cli, "a.json", json.dumps([task]))
    assert "record 1: offsets 0 to 4 do not hold 'wine'" in done.err
    (doc,) = read("all.spacy")
    assert labelled(doc) == GOLD[:1] and doc.spans["aspects"].attrs["partial"]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [("doccano.jsonl", "[7, 11,", "[4, 9,"), ("semeval.xml", 'from="7"', 'from="0"')],
)
def test_one_bad_offset_costs_only_its_span(cli, name, right, wrong):
    assert "1 annotations could not" in convert(cli, name, FILES[name].replace(right, wrong)).err
    assert [labelled(doc) for doc in read("all.spacy")] == [GOLD[1:]]


def test_analysed_rows_convert_whatever_their_columns(cli):
    aspect = {"start": 7, "end": 11, "polarity": "Conflict", "column": "Body"}
    rows = lines(
        {"Body": TEXT, "aspects": [aspect]}, {"Body": "Gut", "aspects": [], "skipped": "x"}
    )
    convert(cli, "a.jsonl", rows, "--label", "conflict=mixed")
    assert [labelled(doc) for doc in read("all.spacy")] == [[("soup", "mixed")]]


def test_a_repeated_term_needs_its_ordinal(cli):
    rows = "Good tea then bad tea,tea,neg,{}\nFine soup,soup,pos,\n"
    done = convert(cli, "a.csv", "text,aspect,polarity,ordinal\n" + rows.format(""))
    assert "line 2: 'tea' occurs 2 times" in done.err
    convert(cli, "a.csv", "text,aspect,polarity,ordinal\n" + rows.format(1))
    doc, _ = read("all.spacy")
    assert doc.spans["aspects"][0].start == 4


def test_ambiguous_numbers_are_asked_about(cli):
    table = "text,aspect,polarity\nBad tea,tea,0\nFine soup,soup,1\n"
    assert "--label 0=negative" in convert(cli, "a.csv", table).err
    convert(cli, "a.csv", table, "--label", "0=negative", "--label", "1=positive")
    assert labelled(read("all.spacy")[0]) == [("tea", "negative")]


def test_partial_docs_teach_only_their_spans(cli, nlp):
    convert(cli, "a.csv", FILES["table.csv"], "--partial")
    pipe = nlp.get_pipe("cnn_aspect")
    pipe.require_weights()
    examples = list(spacy.training.Corpus("all.spacy")(nlp))
    known = targets_of(pipe, examples).truths.terms.sum(1).tolist()
    assert known == [0, 0, 1, 0, 0, 1, 1, 0]  # The last is the full stop that the text lacks.


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<sentences><sentence>"),
        ("a.csv", "text,stars\nFine,5"),
        ("a.jsonl", '{"spans": 1}'),
    ],
)
def test_a_file_in_no_format_is_named(cli, name, content):
    done = convert(cli, name, content)
    assert done.status == 2 and name in done.err


@pytest.mark.parametrize("label", [{"a": 10**400}, {"a": [1]}, [["a"]], "['a'", "['a', b]"])
def test_classes_that_cannot_be_read_name_their_line(cli, label):
    done = convert(cli, "a.jsonl", lines({"text": TEXT, "label": label}), "--label-column", "label")
    assert done.status == 2 and "a.jsonl, line 1" in done.err


@pytest.mark.parametrize("name", ["a.spacy", "a.csv"])
def test_evaluate_names_a_file_that_holds_no_docs(cli, name):
    Path(name).write_bytes(zlib.compress(b"\x01"))
    done = cli("evaluate", "bundled", name)
    assert done.status == 2 and name in done.err


def table_of(*numbers):
    return "text,aspect,polarity\n" + "".join(f"Tea {i} was bad,tea,neg\n" for i in numbers)


def test_an_old_development_set_keeps_no_text_that_is_now_in_training(cli):
    Path("a.csv").write_text(table_of(1, 2, 3))
    cli("convert", "a.csv", "-o", "corpus/dev.spacy")
    for numbers, left in [([4], 3), ([1, 4], 2)]:
        Path("a.csv").write_text(table_of(*numbers))
        assert cli("convert", "a.csv", "--dev-share", "0").status == 0
        assert [labelled(doc) for doc in read("corpus/dev.spacy")] == [[("Tea", "negative")]] * left
    Path("a.csv").write_text(table_of(1, 2, 3))
    assert "2 of its texts are now in" in cli("convert", "a.csv", "-o", "corpus/train.spacy").err
    cli("convert", "a.csv", "--dev-share", "0")
    assert [path.name for path in Path("corpus").iterdir()] == ["train.spacy"]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.csv", "id,text,sentiment\n1,Fine soup,good\n", "--label-column sentiment"),
        ("a.csv", "review,Main topic\nFine soup,food\n", "--label-column 'Main topic'"),
        ("a.jsonl", lines({"text": "Fine soup", "label": ["food"]}), "--label-column label"),
        ("a.jsonl", lines({"text": "Fine", "label": "food", "_input_hash": 1}), "--label-column"),
        ("a.txt", "Ada B-NP B-PER\nran O O\n", "--columns"),
    ],
)
def test_a_file_without_aspects_is_given_the_option_that_reads_it(cli, name, content, advice):
    done = convert(cli, name, content)
    assert done.status == 2 and advice in done.err.splitlines()[-1]


@pytest.mark.parametrize("lang", ["english", "punctuation", "", "../en"])
def test_an_unknown_language_is_refused_in_one_line(cli, lang):
    done = convert(cli, "a.csv", FILES["table.csv"], "--lang", lang)
    assert done.status == 2 and done.err.count("\n") == 1 and "such as en" in done.err


def test_tasks_for_label_studio_count_code_points(cli):
    text = "🚲🚲 Friendly staff but terrible food."
    Path("a.jsonl").write_text(lines({"text": text}))
    cli("analyze", "a.jsonl", "-o", "tasks.json", "--format", "label-studio")
    (task,) = json.loads(Path("tasks.json").read_bytes())
    spans = [result["value"] for result in task["predictions"][0]["result"]]
    assert [(span["start"], span["end"]) for span in spans] == [(12, 17), (31, 35)]


def test_a_file_in_an_archive_that_is_left_out_is_named(cli):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a.jsonl", FILES["doccano.jsonl"])
        archive.writestr("guide.pdf", "%PDF-1.4")
    assert "guide.pdf: left out" in cli("convert", "a.zip", "-o", "all.spacy").err
    assert [labelled(doc) for doc in read("all.spacy")] == [GOLD]


def test_of_two_columns_of_texts_the_one_that_is_used_is_named(cli):
    table = "pros,cons,label\nThe soup was very good,The wine list was too short,food\n"
    assert "only 'pros' is used" in convert(cli, "a.csv", table, "--label-column", "label").err


def test_copies_that_differ_in_case_or_spacing_stay_on_one_side(cli):
    forms = ["Tea {} is\ncold", "TEA {} IS\r\nCOLD", "Tea {}  is cold "]
    records = [
        {"id": i, "text": form.format(i), "label": [[0, 3, "neg"]]}
        for i in range(10)
        for form in forms
    ]
    Path("a.jsonl").write_text(lines(*records))
    cli("convert", "a.jsonl")
    train, dev = read("corpus/train.spacy"), read("corpus/dev.spacy")
    assert (len(train), len(dev)) == (24, 6)
    assert {doc[1].text for doc in train}.isdisjoint(doc[1].text for doc in dev)
    assert (
        "24 of these texts are also in" in cli("convert", "a.jsonl", "-o", "corpus/dev.spacy").err
    )
