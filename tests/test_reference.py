"""The generated reference pages."""

import re
import runpy
from unittest.mock import patch

from helpers import ROOT


def test_the_pages_are_up_to_date():
    for path, text in runpy.run_path(ROOT / "scripts/reference.py")["make_pages"]().items():
        assert path.read_text("utf-8") == text, "Run `make reference`."


def test_the_pages_list_exactly_the_entry_points(monkeypatch):
    monkeypatch.chdir(ROOT)
    with patch("setuptools.setup"):
        setup = runpy.run_path("setup.py")

    def headings(page, pattern):
        return set(re.findall(pattern, (ROOT / "docs" / page).read_text("utf-8"), re.MULTILINE))

    assert headings("components.md", r"^## (cnn_.*)") == set(setup["FACTORIES"])
    assert headings("registry.md", r"^### (.*)") == set().union(*setup["REGISTERED"].values())
