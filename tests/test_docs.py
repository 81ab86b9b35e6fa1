"""The manual names only files and pages that exist."""

import re

import pytest

from tests.support import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
SOURCE_PATH = re.compile(r"`((?:model|ingest|api|laneway|web|tests|fixtures|scripts)/[a-z_/.-]+)`")
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_path_and_link_leads_to_a_file(page):
    text = page.read_text()
    paths = [ROOT / each for each in SOURCE_PATH.findall(text)]
    paths += [page.parent / each for each in LINK.findall(text)]
    assert [path for path in paths if not path.exists()] == []
