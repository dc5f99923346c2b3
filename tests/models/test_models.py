import numpy
import pytest
import spacy
from helpers import targets_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from spacy.training import Example

from spacy_cnn.layers import CRF
from spacy_cnn.models.aspects.architecture import Scores
from spacy_cnn.models.aspects.loss import aspect_loss, join_targets, split_targets
from spacy_cnn.models.calibration import fit_calibration
from spacy_cnn.models.embedding.spelling import normalize, spelling_bags
from spacy_cnn.models.tagging.bilou import count_tags, decode, legal_moves


def make_crf(labels):
    crf = CRF(count_tags(labels)).initialize()
    crf.attrs["legal"] = legal_moves(labels)
    return crf


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.integers(0, 1)), max_size=6))
def test_tags_decode_to_their_spans(layout):
    tags, expected = [], []
    for gap, size, label in layout:
        expected.append([len(tags) + gap, len(tags) + gap + size, label])
        roles = [4] if size == 1 else [1, *[2] * (size - 2), 3]
        tags += [0] * gap + [4 * label + role for role in roles]
    found = decode(make_crf(2), numpy.eye(9, dtype="f")[tags] * 9, numpy.array([len(tags)]))
    assert numpy.column_stack(found).tolist() == expected


@given(st.lists(st.integers(0, 8), min_size=1, max_size=5), st.integers(0, 99))
def test_decoded_spans_neither_overlap_nor_leave_their_doc(lengths, seed):
    scores = numpy.random.default_rng(seed).normal(0, 4, (sum(lengths), 9)).astype("f")
    starts, ends = decode(make_crf(2), scores, numpy.array(lengths))[0].T
    docs = numpy.arange(len(lengths)).repeat(lengths)
    assert (starts < ends).all() and (ends[:-1] <= starts[1:]).all()
    assert (docs[starts] == docs[ends - 1]).all()


@pytest.mark.parametrize("sentence_level", [False, True])
def test_the_loss_has_the_gradient_that_it_reports(examples, sentence_level):
    nlp = spacy.blank("en")
    pipe, examples = nlp.add_pipe("cnn_aspect"), examples[:6]
    nlp.initialize(lambda: examples)
    targets = targets_of(pipe, examples)
    lengths = pipe.make_batch([example.predicted for example in examples]).lengths
    rng = numpy.random.default_rng(0)
    scores = Scores(*(rng.normal(size=truth.shape).astype("f") for truth in targets.truths))

    def loss(scores):
        return aspect_loss(pipe.model, scores, targets, lengths, sentence_level=sentence_level)

    for name, gradient in loss(scores)[1]._asdict().items():
        step = 0.01 * numpy.sign(gradient)
        up, down = (scores._replace(**{name: getattr(scores, name) + s}) for s in (step, -step))
        assert loss(up)[0] - loss(down)[0] == pytest.approx(2 * (gradient * step).sum(), rel=0.02)
        assert gradient.any() or not gradient.size


def test_targets_split_as_they_were_joined(nlp, examples):
    pipe = nlp.get_pipe("cnn_aspect")
    pipe.require_weights()
    parts = [targets_of(pipe, [example]) for example in examples[:20]]
    again = split_targets(
        join_targets(parts), numpy.array([len(part.truths.terms) for part in parts])
    )
    numpy.testing.assert_equal(again, parts)


def test_calibration_recovers_a_known_distortion():
    rng = numpy.random.default_rng(0)
    claimed = rng.uniform(0.02, 0.98, 20_000)
    hits = rng.random(20_000) < expit(0.6 * logit(claimed) - 0.5)
    assert fit_calibration(claimed, hits) == pytest.approx([0.6, -0.5], abs=0.05)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("CAFÉ", "cafe"), ("n’t", "n't"), ("goooood", "good"), ("&amp;", "&"), ("👍🏽", "👍")],
)
def test_spellings_fold_together(typed, plain):
    assert normalize(typed) == plain


def test_a_huge_word_costs_no_more_than_a_long_one():
    huge, long = spelling_bags(["ab" * 2500, "ab" * 20], "")
    assert len(huge) == len(long)


def test_the_encoder_trains_as_the_tok2vec_of_a_spacy_component():
    embed = {"@architectures": "spacy_cnn.WordLookup.v1", "width": 16, "rows": 200}
    tok2vec = {"@architectures": "spacy_cnn.Encoder.v1", "embed": embed, "dilations": [1]}
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy.Tagger.v2", "tok2vec": tok2vec}
    nlp.add_pipe("tagger", config={"model": model})
    example = Example.from_dict(nlp.make_doc("we can can it"), {"tags": ["P", "M", "V", "P"]})
    optimizer = nlp.initialize(lambda: [example])
    for _ in range(150):
        nlp.update([example], sgd=optimizer)
    assert [token.tag_ for token in nlp("we can can it")] == ["P", "M", "V", "P"]
