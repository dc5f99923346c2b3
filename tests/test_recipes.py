"""The parts of the language recipe that make labels and losses."""

from importlib import import_module

import pytest
import torch
from helpers import ROOT


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "recipes")
    return import_module


def test_a_clause_is_labelled_where_it_lands(recipe):
    compose = recipe("compose")
    record = compose.Labelled("Oui", [], has_opinions=True)
    for clause in ("-, l'{accueil} est [bof]", "0, j'ai payé", "r. [Ajoutez] un {banc}"):
        record = compose.add_clause(record, clause)
    assert record.text == "Oui, l'accueil est bof, j'ai payé. Ajoutez un banc"
    assert record.judgements == [((7, 14), "negative", (19, 22)), ((46, 50), "negative", (35, 42))]
    assert record.requests == {(35, 42)}


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/labels/*/clauses.txt")))
def test_composed_texts_have_no_markup_left(recipe, path):
    records = list(recipe("compose").compose(path.parent.name, 200))
    assert set("()[]{}|$").isdisjoint("".join(record.text for record in records))
    marks = [(record.text, mark) for record in records for mark in record.judgements]
    assert {mark.polarity for _, mark in marks} == {"positive", "negative", "neutral"}
    assert all(text[slice(*mark.opinion)].strip() for text, mark in marks if mark.opinion)


def test_stars_move_only_the_reviews_that_disagree_with_them(recipe):
    counts = torch.tensor([[1.0, 12], [4, 4], [4, 4], [4, 4]], requires_grad=True)
    recipe("learn_ratings").rating_loss(counts, [5, 5, 1, 3]).backward()
    quibble, happy, unhappy, middling = counts.grad
    assert quibble.abs().max() < 0.01
    assert happy[0] > 0 > happy[1]
    assert torch.equal(unhappy, happy.flip(0))
    assert not middling.any()
