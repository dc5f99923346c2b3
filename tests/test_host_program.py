"""A program that only has the package installed must not notice it."""

import pytest
import spacy
from helpers import MIXED, python
from spacy.tokens import Doc, Span
from spacy.tokens.underscore import Underscore

BYSTANDER = """
import os, sys, spacy, torch
from spacy.tokens import Doc
from spacy.tokens.underscore import Underscore

Doc.set_extension("translation", default="mine")
doc = spacy.blank("de")("Hallo")
spacy.displacy.render(doc, style="span", options={"spans_key": "none"})
print(sum(name.startswith("spacy_cnn") for name in sys.modules))
for kind in ("architectures", "layers", "scorers", "readers", "callbacks", "optimizers"):
    getattr(spacy.registry, kind).get_all()
print(doc._.translation, *Underscore.doc_extensions, *Underscore.span_extensions)
torch.set_num_threads(3)
if not os.fork():
    print(torch.get_num_threads(), flush=True)
    os._exit(0)
os.wait()
"""


def test_a_program_that_never_uses_us_is_left_alone():
    modules, extensions, threads = python("-uc", BYSTANDER).splitlines()
    assert int(modules) <= 15
    assert (extensions, threads) == ("mine translation", "3")


@pytest.fixture
def no_extensions(monkeypatch):
    monkeypatch.setattr(Underscore, "doc_extensions", {})
    monkeypatch.setattr(Underscore, "span_extensions", {})


@pytest.mark.parametrize(
    ("factory", "owner", "name"),
    [
        ("cnn_aspect", Span, "aspect"),
        ("cnn_aspect_category", Doc, "aspect_categories"),
        ("cnn_aspect_topics", Doc, "aspect_topics"),
        ("cnn_srl", Doc, "frames"),
        ("cnn_translator", Doc, "translation"),
    ],
)
def test_a_clash_of_names_is_an_error_when_the_component_is_built(
    no_extensions, factory, owner, name
):
    owner.set_extension(name, default=None)
    with pytest.raises(ValueError, match=rf"{owner.__name__}\._\.{name}, but this program"):
        spacy.blank("en").add_pipe(factory)
    owner.remove_extension(name)
    for _ in range(2):
        spacy.blank("en").add_pipe(factory)
    assert owner.has_extension(name)


def test_a_component_takes_no_name_that_it_does_not_write(no_extensions):
    nlp = spacy.blank("en")
    nlp.add_pipe("cnn_aspect")
    assert nlp(MIXED).spans["aspects"]
    assert not Doc.has_extension("frames") and not Doc.has_extension("translation")
