"""Checks that every registered layer must pass."""

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from thinc.api import Model, Ragged, fix_random_seed, registry, set_dropout_rate

from spacy_cnn.layers import Bags
from spacy_cnn.layers.bridge import SHORT_SEQUENCE, run_kernel

WIDTH = 6
SETTINGS = {
    "AspectCNN": {"nO": 3, "nI": WIDTH, "nH": 4, "reach": 2, "sentences": True},
    "CategoryCNN": {"nO": 3, "nI": WIDTH, "nV": 2, "nH": 4},
    "ConvS2S": {"nO": 5, "nV": 7, "width": 8, "encoder_depth": 2, "decoder_depth": 2, "heads": 2},
    "Filters": {"widths": [1, 2, 5], "nF": 2, "nI": WIDTH},
    "Fold": {"rows": 2, "maps": 3},
    "Frames": {"nO": 4, "nI": WIDTH, "reach": 2},
    "Join": {"nI": WIDTH, "nF": 2, "nH": 4},
    "KMax": {},
    "Marks": {"nO": WIDTH, "nI": 2},
    "Output": {"nO": 3, "nI": WIDTH},
    "Projection": {"nO": 3, "nI": WIDTH},
    "RowConv": {"rows": 3, "maps_in": 2, "maps_out": 2, "width": 3},
    "SentenceContext": {"nO": WIDTH, "nH": 4},
    "SentenceNetwork": {"nO": 3, "nI": WIDTH, "nF": 5, "nH": 4, "skip": True},
    "WindowRanking": {"nI": WIDTH, "nH": 4, "window_size": 2},
    "CRF": {"nO": WIDTH},
    "Lookup": {"nO": WIDTH, "nV": 9},
    "Pool": {"mode": "max"},
    "PoriaWindow": {"nO": 3, "nI": WIDTH, "nH": 4, "nF": 3},
    "TDNN": {"nO": WIDTH, "dilations": [1, 3]},
    "Window": {"nO": 3, "nI": WIDTH, "nH": 4},
}
WITHOUT_DROPOUT = (
    "CRF",
    "Filters",
    "Fold",
    "KMax",
    "Marks",
    "Pool",
    "RowConv",
    "SentenceContext",
    "WindowRanking",
)
every_layer = pytest.mark.parametrize("name", SETTINGS)


def build(name, **changes):
    fix_random_seed(0)
    config = {"@layers": f"spacy_cnn.{name}.v1", **SETTINGS[name], **changes}
    model = registry.resolve({"model": config})["model"].initialize()
    for param in model.param_names:  # Zeros would hide mistakes.
        value = model.get_param(param)
        model.set_param(param, value + numpy.random.normal(0, 0.2, value.shape).astype("f"))
    return model


def make_input(name, X, lengths):
    lengths = numpy.array(lengths, "i")
    if name == "Lookup":
        rows, weights = numpy.array([0, 3, 3, 8, 5]), numpy.array([1, 0.5, 2, 1, 1], "f")
        return Bags(rows, weights, numpy.array([2, 1, 2]), (abs(X[:, :2]) * 9).astype(int) % 3)
    if name == "CRF":
        return Ragged(X, lengths), numpy.arange(WIDTH) % 2 == (X[:, :1] > 0)
    if name == "AspectCNN":
        ends = lengths.cumsum()[lengths > 0]
        starts = ends - lengths[lengths > 0].clip(max=2)
        return Ragged(X, lengths), numpy.stack([starts, ends], axis=1), (X[:, 0] > 0).cumsum()
    ends, signs, rows = lengths.cumsum()[lengths > 0], numpy.sign(X), numpy.arange(len(X))
    starts = ends - lengths[lengths > 0]
    if name == "ConvS2S":
        symbols = [(signs[i:j, :3] > 0).sum(1).tolist() for i, j in zip(starts, ends, strict=True)]
        return [target[::2] for target in symbols], symbols
    others = {
        "CategoryCNN": (numpy.stack([starts, ends], 1), signs[starts, :2]),
        "Frames": (numpy.stack([starts, ends - 1, ends, ends], 1),),
        "KMax": (lengths // 2 + 1,),
        "WindowRanking": (starts.repeat(ends - starts)[:, None],),
    }
    flat = {
        "Join": (X, signs, signs[:, :2]),
        "Marks": (X, rows, signs[:, :2]),
        "Projection": (X, rows),
    }
    if name in others:
        return Ragged(X, lengths), *others[name]
    return X if name == "Output" else flat.get(name, Ragged(X, lengths))


def arrays(Y):
    return list(Y) if isinstance(Y, tuple) else [Y.dataXd if isinstance(Y, Ragged) else Y]


def draw(rows, dtype="f"):
    return numpy.random.default_rng(rows).normal(size=(rows, WIDTH)).astype(dtype)


@every_layer
@pytest.mark.parametrize("lengths", [[4, 0, 1, 3], [140, 2]])
def test_gradients_match_finite_differences(name, lengths):
    model, X, rng = build(name), draw(sum(lengths), "d"), numpy.random.default_rng(1)
    for param in model.param_names:
        model.set_param(param, model.get_param(param).astype("d"))
    Y, backprop = model.begin_update(make_input(name, X, lengths))
    weights = [rng.normal(size=array.shape) for array in arrays(Y)]
    dY = tuple(weights) if len(weights) > 1 else weights[0]
    dX = backprop(Ragged(dY, Y.lengths) if isinstance(Y, Ragged) else dY)

    def loss():
        outputs = arrays(model.predict(make_input(name, X, lengths)))
        return sum((array * weight).sum() for array, weight in zip(outputs, weights, strict=True))

    pairs = [(model.get_param(param), model.get_grad(param)) for param in model.param_names]
    if name not in ("ConvS2S", "Lookup", "Projection"):
        pairs.append((X, arrays(arrays(dX)[0])[0]))
    for value, gradient in pairs:
        step, before = rng.normal(size=value.shape) * 1e-7, loss()
        value += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=1e-3)
        assert gradient.any()


@every_layer
@given(lengths=st.lists(st.sampled_from([0, 1, 2, 5, 40, 150]), min_size=1, max_size=5))
def test_sequences_do_not_see_each_other(name, lengths):
    lengths = [length + (name == "ConvS2S") for length in lengths]  # Its ends are symbols too.
    model, X = build(name), draw(sum(lengths))
    together = arrays(model.predict(make_input(name, X, lengths)))
    parts = numpy.split(X, numpy.cumsum(lengths)[:-1])
    alone = [arrays(model.predict(make_input(name, part, [len(part)]))) for part in parts]
    for array, pieces in zip(together, zip(*alone, strict=True), strict=True):
        assert_allclose(array, numpy.concatenate(pieces), rtol=1e-4, atol=1e-4)


@every_layer
@pytest.mark.parametrize("length", [1, 17, 64])
@pytest.mark.parametrize("one_thread", [0, 2**19])
def test_a_sentence_is_predicted_as_it_is_trained(name, length, one_thread, monkeypatch):
    monkeypatch.setattr("spacy_cnn.layers.primitives._ONE_THREAD", one_thread)
    model, inputs = build(name), make_input(name, draw(length), [length])
    predicted, trained = arrays(model.predict(inputs)), arrays(model.begin_update(inputs)[0])
    for first, second in zip(predicted, trained, strict=True):
        assert first.dtype == second.dtype
        assert_allclose(first, second, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("lengths", "in_primitives", "is_train", "gets_arrays"),
    [
        ([SHORT_SEQUENCE], True, False, True),
        ([SHORT_SEQUENCE + 1], True, False, False),
        ([3, 4], True, False, False),
        ([7], True, True, False),
        ([7], False, False, False),
    ],
)
def test_only_one_short_sequence_is_predicted_on_arrays(
    lengths, in_primitives, is_train, gets_arrays
):
    X, seen = draw(sum(lengths)), []

    def kernel(X, scale):
        seen.append((isinstance(X, numpy.ndarray), isinstance(scale, numpy.ndarray)))
        return [X * scale]

    settings = {"constants": [X + 1], "in_primitives": in_primitives, "lengths": lengths}
    (Y,), backprop = run_kernel(build("Pool"), kernel, [X], is_train, **settings)
    assert seen == [(gets_arrays, gets_arrays)]
    assert_array_equal(Y, X * (X + 1))
    (dX,) = backprop(numpy.ones_like(Y))
    assert_array_equal(dX, X + 1)


@every_layer
def test_dropout_acts_only_in_training(name):
    model, inputs = build(name), make_input(name, draw(70), [30, 40])
    before = arrays(model.predict(inputs))[0]
    set_dropout_rate(model, 0.5)
    assert_array_equal(arrays(model.predict(inputs))[0], before)
    differs = not numpy.allclose(arrays(model.begin_update(inputs)[0])[0], before, atol=1e-4)
    assert differs == (name not in WITHOUT_DROPOUT)


@every_layer
def test_weights_survive_serialisation(name):
    model, inputs = build(name), make_input(name, draw(5), [5])
    fresh = registry.layers.get(f"spacy_cnn.{name}.v1")(**SETTINGS[name])
    assert isinstance(fresh.from_bytes(model.to_bytes()), Model)
    assert_array_equal(arrays(fresh.predict(inputs))[0], arrays(model.predict(inputs))[0])


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("TDNN", {"dilations": []}),
        ("TDNN", {"dilations": [1, 0]}),
        ("Window", {"window_size": -1}),
        ("AspectCNN", {"reach": 0}),
        ("Lookup", {"nO": 0}),
        ("Pool", {"mode": "sum"}),
        ("Filters", {"widths": [0]}),
        ("Filters", {"activation": "gelu"}),
        ("Fold", {"rows": 3}),
        ("Output", {"max_norm": -1.0}),
        ("ConvS2S", {"heads": 3}),
        ("TDNN", {"joining": 2.0}),
    ],
)
def test_nonsensical_settings_are_named(name, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        build(name, **setting)


def test_the_table_lists_every_registered_layer():
    names = {name for name in registry.layers.get_all() if name.startswith("spacy_cnn.")}
    assert names == {f"spacy_cnn.{name}.v1" for name in SETTINGS}
