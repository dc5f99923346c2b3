"""What annotation tools export: their offsets, their order, teams, and unannotated tasks."""

import csv
import json
import zipfile

import pytest
import spacy
from helpers import labelled

from spacy_cnn.corpora import to_doc
from spacy_cnn.corpora.conversion import read_annotations, standardize

NLP = spacy.blank("en")
BIKE = "The brakes squeal but the saddle is soft."
EMOJI_BIKE = f"🚲 {BIKE}"
PUMP = "A flimsy pump."
BRAKES, SADDLE = ("brakes", "negative"), ("saddle", "positive")


@pytest.fixture
def messages():
    return []


@pytest.fixture
def read(tmp_path, messages):
    """Write files, of text or of a list of records, and return the Docs that they hold."""

    def run(*contents, suffix=".jsonl", format=None, renames=None):
        paths = [tmp_path / f"{i}{suffix}" for i in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            write(path, content)
        records = read_annotations(paths, format, renames or {}, messages.append)
        return [to_doc(NLP, record) for record in standardize(records, renames or {})]

    return run


def write(path, content):
    if isinstance(content, str):
        path.write_text(content, "utf-8")
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, records in content.items():
                archive.writestr(name, "\n".join(map(json.dumps, records)))
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            names = sorted({name for row in content for name in row})
            writer = csv.DictWriter(file, names, delimiter="," if path.suffix == ".csv" else "\t")
            writer.writeheader()
            for row in content:
                lists = {name: json.dumps(v) for name, v in row.items() if isinstance(v, list)}
                writer.writerow(row | lists)
    elif path.suffix == ".json":
        path.write_text(json.dumps(content, indent=1))
    else:
        path.write_text("\n".join(map(json.dumps, content)))


def aspects(docs):
    return [labelled(doc) for doc in docs]


def is_partial(doc):
    return bool(doc.spans["aspects"].attrs.get("partial"))


def value(term, text=BIKE, **labels):
    start = text.index(term)
    return {"start": start, "end": start + len(term), "text": term, **labels}


def result(term, text=BIKE, control="label", to_name="text", **labels):
    return {
        "id": term,
        "from_name": control,
        "to_name": to_name,
        "value": value(term, text, **labels),
    }


def task(*results, data=None, **annotation):
    return {"data": data or {"text": BIKE}, "annotations": [{"result": results, **annotation}]}


def flat(number, text, annotation_id=1, time="2026-05-01T09:00:00Z", **controls):
    """A row of JSON-MIN or CSV."""
    metadata = {"annotator": 3, "annotation_id": annotation_id, "created_at": time, "lead_time": 2}
    if annotation_id is None:
        metadata = dict.fromkeys(metadata)
    return {"body": text, "id": number, **controls, **metadata}


@pytest.mark.parametrize("suffix", [".json", ".csv", ".tsv"])
def test_a_flat_export_gives_each_annotated_task_once(read, messages, suffix):
    rows = [
        flat(1, BIKE, 8, "2026-05-02T09:00:00Z", label=[value("brakes", labels=["NEG"])]),
        flat(1, BIKE, 9, "2026-05-01T09:00:00Z", label=[value("brakes", labels=["POS"])]),
        flat(2, PUMP, None),
        flat(3, "It came on Monday.", 10),
    ]
    docs = read(rows, suffix=suffix)
    assert aspects(docs) == [[BRAKES], []] and docs[1].text == "It came on Monday."
    assert messages == ["Left out 1 tasks that nobody annotated."]


@pytest.mark.parametrize(
    ("chosen", "other"),
    [
        ({"created_at": "2026-05-02T09:00:00Z"}, {"created_at": "2026-05-01T09:00:00.5Z"}),
        ({"created_at": "2026-05-01T09:00:00Z"}, {"created_at": "2026-05-01T10:00:00+02:00"}),
        ({"created_at": "2026-05-01", "updated_at": "2026-05-09"}, {"created_at": "2026-05-02"}),
        ({"created_at": 1600000900}, {"created_at": 1600000000}),
        ({"id": 12}, {"id": 3}),
        ({"id": 1, "ground_truth": True}, {"id": 2, "created_at": "2026-05-02"}),
        ({"id": 1}, {"id": 2, "was_cancelled": True}),
    ],
)
def test_the_ground_truth_or_latest_annotation_wins_in_any_order(read, chosen, other):
    annotations = [
        {"result": [result("brakes", labels=["negative"])], **chosen},
        {"result": [result("brakes", labels=["positive"])], **other},
    ]
    for ordered in (annotations, annotations[::-1]):
        assert aspects(read([{"data": {"text": BIKE}, "annotations": ordered}])) == [[BRAKES]]


def test_predictions_are_not_annotations(read):
    predicted = {"data": {"text": PUMP}, "annotations": [], "predictions": [{"result": []}]}
    assert aspects(read([predicted, task(result("brakes", labels=["neg"]))])) == [[BRAKES]]


@pytest.mark.parametrize(
    "results",
    [
        [result("brakes", labels=["Negative"]), result("brakes", control="part", labels=["Wheel"])],
        [result("brakes", labels=["Negative"]), result("brakes", control="c", choices=["Unsure"])],
        [result("brakes", labels=["Aspect"]), result("brakes", control="c", choices=["Negative"])],
        [result("brakes", labels=["Aspect"]), {"id": "brakes", "value": {"choices": ["neg"]}}],
        [result("brakes", labels=["Wheel", "Negative"])],
        [result("brakes", taxonomy=[["Negative", "Noise"]])],
        [result("brakes", labels=["neg"]), {"id": "x", "value": {"choices": ["Positive"]}}],
        [result("brakes", labels=["neg"]), {"type": "relation", "from_id": "a", "to_id": "b"}],
        [
            result("brakes", labels=["neg"]),
            {"id": "brakes", "value": {"start": 4, "end": 10, "text": ["ask the shop"]}},
        ],
    ],
)
def test_the_polarity_is_found_among_other_controls(read, results):
    assert aspects(read([task(*results), task(*results[::-1])])) == [[BRAKES]] * 2


def test_spans_without_a_polarity_are_aspects_only_if_others_like_them_have_one(read, messages):
    (doc,) = read(
        [
            task(
                result("brakes", labels=["Aspect"]),
                result("brakes", control="feeling", choices=["Bad"]),
                result("squeal", labels=["Sound"]),
                result("saddle", labels=["Aspect"]),
            )
        ],
        renames={"Bad": "negative"},
    )
    assert labelled(doc) == [BRAKES, ("saddle", "")] and is_partial(doc)
    assert "(Sound)" in messages[0]


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_a_flat_export_lists_choices_in_the_order_of_their_spans(read, messages, suffix):
    both = [value("saddle", labels=["Aspect"]), value("brakes", labels=["Aspect"])]
    rows = [
        flat(1, BIKE, label=both, feeling=["Positive", "Negative"]),
        flat(2, PUMP, label=[value("pump", PUMP, labels=["Aspect"])], feeling="Negative"),
        flat(3, BIKE, label=both, feeling="Negative"),
    ]
    assert aspects(read(rows, suffix=suffix)) == [
        [BRAKES, SADDLE],
        [("pump", "negative")],
        [("brakes", ""), ("saddle", "")],
    ]
    assert "Export JSON" in messages[0]


def test_two_columns_of_labels_on_one_span_give_one_aspect(read):
    row = flat(1, BIKE, a=[value("brakes", labels=["Wheel"])], b=[value("brakes", labels=["neg"])])
    assert aspects(read([row])) == [[BRAKES]]


@pytest.mark.parametrize("to_name", ["review", "text", "shown"])
def test_the_text_is_the_field_that_holds_the_spans(read, to_name):
    answer = "We are sorry to hear of that, and will send you a new set of pads today."
    tasks = [
        task(
            result("brakes", to_name=to_name, labels=["neg"]), data={"text": answer, "review": BIKE}
        ),
        task(data={"text": answer, "review": PUMP}),
    ]
    docs = read(tasks)
    assert [doc.text for doc in docs] == [BIKE, PUMP] and aspects(docs) == [[BRAKES], []]


def test_to_name_decides_between_fields_that_both_fit(read):
    data = {"text": f"{BIKE} Thanks for writing.", "quote": BIKE}
    assert (
        read([task(result("brakes", to_name="quote", labels=["neg"]), data=data)])[0].text == BIKE
    )


def test_a_task_with_two_texts_gives_both(read):
    results = [
        result("saddle", to_name="pros", labels=["pos"]),
        result("pump", PUMP, to_name="cons", labels=["neg"]),
    ]
    docs = read([task(*results, data={"pros": BIKE, "cons": PUMP})])
    assert aspects(docs) == [[SADDLE], [("pump", "negative")]]


def test_cloud_storage_has_a_file_for_each_annotation(read):
    files = [
        {
            "id": number,
            "created_at": f"2026-05-0{number}T09:00:00Z",
            "result": [result("brakes", labels=[label])],
            "task": {"id": 7, "data": {"text": BIKE}},
        }
        for number, label in [(2, "neg"), (1, "pos")]
    ]
    assert aspects(read(*files, suffix=".json")) == [[BRAKES]]


def test_label_studio_counts_code_points_but_once_counted_utf16(read):
    text = "🚲🚲🚲🚲 fun fun, bad bell"
    new = {"start": 9, "end": 12, "text": "fun", "labels": ["pos"]}
    old = {"start": 22, "end": 26, "text": "bell", "labels": ["neg"]}
    for values, starts in [([new], [9]), ([old], [18]), ([new, old], [5, 18])]:
        (doc,) = read([task(*({"value": span} for span in values), data={"text": text})])
        assert [span.start_char for span in doc.spans["aspects"]] == starts


def document(number, text, *terms):
    spans = [[text.index(term), text.index(term) + len(term), label] for term, label in terms]
    return {"id": number, "text": text, "label": spans, "Comments": []}


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("🚲🚲🚲🚲 My rim has a dent", 12),  # Counting code points would give "has".
        ("🚲 My rim has a dent", 5),  # Made by a script, in code points.
        ("Hm.\r\nSo.\r\nMy rim has a dent", 11),
        ("👨‍👩‍👧 My rim has a dent", 5),  # Grapheme clusters.
    ],
)
def test_doccano_counts_utf16_unless_only_another_way_fits(read, text, start):
    (doc,) = read([{"text": text, "label": [[start, start + 3, "neg"]]}])
    assert labelled(doc) == [("rim", "negative")]


def test_all_spans_of_a_text_are_counted_one_way(read):
    text = "🚲🚲🚲🚲 My rim has a scratch"
    (doc,) = read([document(1, text, ("scratch", "neg"), ("has", "neg"))])
    assert [term for term, _ in labelled(doc)] == ["has", "scratch"]


def test_doccano_writes_each_text_for_each_member(read):
    members = {
        "admin.jsonl": [document(1, BIKE), document(2, PUMP)],
        "kim.jsonl": [document(1, BIKE, BRAKES, SADDLE), document(2, PUMP)],
        "lee.jsonl": [document(1, BIKE), document(2, PUMP, ("pump", "neg"))],
    }
    for docs in (read(members, suffix=".zip"), read(*members.values())):
        assert aspects(docs) == [[BRAKES, SADDLE], [("pump", "negative")]]
        assert not any(map(is_partial, docs))


def test_members_who_disagree_vote(read):
    docs = read(
        [document(1, BIKE, BRAKES, SADDLE)],
        [document(1, BIKE, BRAKES, ("saddle", "neutral"))],
        [document(1, BIKE, ("brakes", "positive"), ("the saddle", "positive"))],
    )
    assert aspects(docs) == [[BRAKES, ("saddle", "")]]


def test_texts_that_nobody_reached_in_doccano_teach_nothing(read, messages):
    docs = read([document(1, "It came."), document(2, BIKE, BRAKES), document(3, PUMP)])
    assert list(map(is_partial, docs)) == [False, False, True] and len(messages) == 2


def test_old_doccano_gives_only_the_ids_of_labels(read, messages):
    span = {"label": 1, "start_offset": 4, "end_offset": 10, "user": 2}
    rows = [{"id": 5, "text": BIKE, "annotations": [span]}]
    assert aspects(read(rows)) == [[("brakes", "")]] and "--label 1=" in messages[0]
    assert aspects(read(rows, renames={"1": "negative"})) == [[BRAKES]]


def answer(*terms, view="ner_manual", answer="accept", **fields):
    spans = [value(term, label=label) for term, label in terms]
    return {
        "text": BIKE,
        "spans": spans,
        "_input_hash": -5,
        "_view_id": view,
        "answer": answer,
        **fields,
    }


@pytest.mark.parametrize(
    ("answers", "expected", "partial"),
    [
        ([answer(BRAKES), answer(SADDLE), answer()], [BRAKES, SADDLE], False),
        ([answer(BRAKES), answer(SADDLE, answer="ignore")], [BRAKES], False),
        ([answer(BRAKES, view="ner"), answer(SADDLE, view="ner")], [BRAKES, SADDLE], True),
        ([answer(BRAKES, view="ner"), answer(SADDLE)], [BRAKES, SADDLE], False),
        ([answer(BRAKES, SADDLE), answer(SADDLE, view="ner", answer="reject")], [BRAKES], False),
        ([answer(BRAKES), answer(("The brakes", "negative"))], [("The brakes", "negative")], False),
        ([answer(("brakes", "ASPECT"), view="choice", accept=["negative"])], [BRAKES], True),
        ([answer(BRAKES), {"text": PUMP, "_input_hash": 1}], [BRAKES], False),
        ([answer(BRAKES), answer(view="classification", text=PUMP)], [BRAKES], False),
    ],
)
def test_prodigy_merges_the_answers_on_an_input(read, answers, expected, partial):
    for docs in (read(answers), read(*([line] for line in answers))):
        assert aspects(docs) == [expected] and is_partial(docs[0]) == partial


@pytest.mark.parametrize("format", [None, "pyabsa"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Тихий O -100\nмотор B-ASP Positive\n", [("мотор", "positive")]),  # It has a byte 0x85.
        ("-DOCSTART-\n\nbad\tO\t-999\n\xa0\tO\t-999\nbrakes\tB-ASP\tNegative\n", [BRAKES]),
        ("the B-ASP NEG\nrear I-ASP NEG\nhub E-ASP NEG\n", [("the rear hub", "negative")]),
        ("车 B-ASP Positive\n座 I-ASP Positive\n软 O -100\n", [("车座", "positive")]),
        ("\n\n\n<3 the $T$ \x85 yes\nsaddle\nPositive\n", [SADDLE]),
        ("Hi .####[]\nThe brakes squeal .####[([1], [2], 'NEG')]\n", [BRAKES]),
        ("Soft saddle####[([1], [0], 'Positive')]\n", [SADDLE]),
        ("Bad [B-ASP]brakes[E-ASP] $LABEL$ Negative\n", [BRAKES]),
        ("[ASP]brakes[ASP] or [ASP]saddle[ASP] !sent! Negative, Positive\n", [BRAKES, SADDLE]),
    ],
)
def test_pyabsa_is_recognised_in_each_of_its_layouts(read, content, expected, format):
    assert labelled(read(content, suffix=".txt", format=format)[-1]) == expected


def test_pyabsa_quadruples_give_terms_and_categories(read):
    quadruple = {"aspect": "brakes", "opinion": "squeal", "polarity": "negative", "category": "X"}
    docs = read([{"text": BIKE, "labels": [quadruple]}, {"text": PUMP, "labels": []}])
    assert aspects(docs) == [[BRAKES], []]


def test_requests_are_annotated_in_every_row_if_in_any(read):
    text = "Please add a bell. Needs fixing. Bad brakes."

    def finding(term, *opinions, **request):
        linked = [value(opinion, text) for opinion in opinions]
        return value(term, text, polarity="negative", opinions=linked, **request)

    plain = {"text": text, "aspects": [finding("brakes", "Bad")], "opinions": []}
    asking = {
        "text": text,
        "aspects": [finding("bell", "Please add", request=True), finding("brakes", "Bad")],
        "opinions": [finding("Needs fixing", request=True)],
    }
    first, second = read([plain, asking])
    assert first.spans["opinions"].attrs["requests"] and second.spans["opinions"].attrs["requests"]
    assert [span._.opinion.request for span in second.spans["opinions"]] == [True, True, False]
    assert [span._.aspect.request for span in second.spans["aspects"]] == [True, False]
    assert "requests" not in read([plain])[0].spans["opinions"].attrs


def opinions(doc):
    return [[str(opinion) for opinion in span._.aspect.opinions] for span in doc.spans["aspects"]]


def related_export(tool, spans, relations):
    """Return a tool's record of `EMOJI_BIKE`, with labels by term, and (from, to, label) arrows."""
    text = EMOJI_BIKE
    if tool == "label-studio":
        results = [result(term, text, labels=[label]) for term, label in spans.items()]
        results += [
            {"type": "relation", "from_id": source, "to_id": target, "labels": [label]}
            for source, target, label in relations
        ]
        return {"data": {"text": text}, "annotations": [{"result": results}]}
    found = {term: value(term, text, label=label) for term, label in spans.items()}
    if tool == "prodigy":
        arrows = [
            {"head_span": found[source], "child_span": found[target], "label": label}
            for source, target, label in relations
        ]
        return {"text": text, "spans": list(found.values()), "relations": arrows}
    entities = [
        {"id": term, "label": span["label"]}
        | {"start_offset": span["start"] + 1, "end_offset": span["end"] + 1}
        for term, span in found.items()
    ]
    arrows = [dict(zip(("from_id", "to_id", "type"), arrow, strict=True)) for arrow in relations]
    return {"id": 1, "text": text, "entities": entities, "relations": arrows}


@pytest.mark.parametrize("tool", ["label-studio", "prodigy", "doccano"])
@pytest.mark.parametrize(
    ("aspect", "opinion", "arrow", "renames"),
    [
        ("Aspect", "Opinion", "NEG", {}),
        ("negative", "Cue", "", {"Cue": "opinion"}),
        ("Aspect", "OPINION_NEG", "about", {}),
        ("Aspect", "negative", "about", {"negative": "opinion-negative"}),
    ],
)
def test_relations_link_opinion_words(read, messages, tool, aspect, opinion, arrow, renames):
    spans = {"brakes": aspect, "squeal": opinion, "saddle": aspect}
    record = related_export(tool, spans, [("squeal", "brakes", arrow)])
    copies = [record] if tool == "label-studio" else [record, record]
    (doc,) = read(copies, renames=renames)
    assert labelled(doc) == [BRAKES, ("saddle", "negative" if aspect == "negative" else "")]
    assert labelled(doc, "opinions") == [("squeal", "negative")]
    assert opinions(doc)[0] == ["squeal"]
    assert not any("Left out" in message for message in messages)


@pytest.mark.parametrize("tool", ["label-studio", "prodigy", "doccano"])
def test_other_relations_are_counted(read, messages, tool):
    record = related_export(tool, dict([BRAKES, SADDLE]), [("brakes", "saddle", "beside")])
    assert aspects(read([record])) == [[BRAKES, SADDLE]]
    assert "Left out 1 relations" in messages[0]


def test_a_second_pass_gives_the_first_ones_spans_their_polarity(read):
    spans = [value(term, label="ASPECT") for term in ("brakes", "saddle")]
    first = {"text": BIKE, "spans": spans, "answer": "accept", "_view_id": "ner_manual"}
    second = first | {"spans": spans[:1], "accept": ["negative"], "_view_id": "choice"}
    assert aspects(read([first, second])) == [[BRAKES, ("saddle", "")]]


def test_a_review_replaces_the_answers_that_it_settles(read):
    wrong = [value(term, label="positive") for term in ("brakes", "squeal")]
    first = {"text": BIKE, "spans": wrong, "answer": "accept", "_view_id": "ner_manual"}
    review = first | {"_view_id": "review", "view_id": "ner_manual"}
    review["spans"] = [value("brakes", label="negative")]
    assert aspects(read([first, review, first])) == [[BRAKES]]


def test_a_category_on_the_same_span_does_not_hide_its_polarity(read):
    labels = [[4, 10, "Part"], [4, 10, "negative"], [26, 32, "Part"]]
    record = {"id": 1, "text": BIKE, "label": labels, "data": {"shop": "Leeds"}, "aspects": ["x"]}
    assert aspects(read([record])) == [[BRAKES, ("saddle", "")]]


@pytest.mark.parametrize(
    ("content", "text", "terms"),
    [
        (
            "Bad $T$, good bell!\npump\nNEG\nBad pump, good $T$!\nbell\nPOS\n",
            "Bad pump, good bell!",
            ("pump", "bell"),
        ),
        (
            "Bad [B-ASP]pump[E-ASP], good bell! $LABEL$ NEG\n"
            "Bad pump, good [B-ASP]bell[E-ASP]! $LABEL$ POS\n",
            "Bad pump, good bell!",
            ("pump", "bell"),
        ),
        (
            "$T$很差座位好\n刹车\nNEG\n刹车很差$T$好\n座位\nPOS\n",
            "刹车很差座位好",
            ("刹车", "座位"),
        ),
    ],
)
def test_pyabsas_copies_of_a_sentence_are_one_text(read, content, text, terms):
    (doc,) = read(content, suffix=".apc")
    assert doc.text == text
    assert labelled(doc) == list(zip(terms, ["negative", "positive"], strict=True))


def test_no_opinion_is_a_polarity_and_not_opinion_words(read):
    record = {"id": 1, "text": BIKE, "label": [[4, 10, "No opinion"]]}
    assert aspects(read([record])) == [[("brakes", "No opinion")]]


def test_quadruples_keep_their_opinion_words(read):
    def quadruple(aspect, opinion, polarity):
        return {"aspect": aspect, "opinion": opinion, "polarity": polarity, "category": "PART"}

    labels = [quadruple("brakes", "squeal", "NEG"), quadruple("NULL", "soft", "POS")]
    unclear = {"text": "A bad, bad pump.", "labels": [quadruple("pump", "bad", "NEG")]}
    bike, pump = read([{"text": BIKE, "labels": labels}, unclear])
    assert labelled(bike, "opinions") == [("squeal", "negative"), ("soft", "positive")]
    assert opinions(bike) == [["squeal"]]
    assert labelled(pump) == [("pump", "negative")] and "opinions" not in pump.spans
