"""The manual's links lead somewhere, and the README lists every page."""

import re

import pytest
from pages import PATHS, ROOT, prose


def links(path):
    return [to for to in re.findall(r"\]\(([^)\s]+)\)", prose(path)) if "://" not in to]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(path, link):
    name, _, anchor = link.partition("#")
    target = path.parent / name if name else path
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    assert not [link for link in links(path) if not leads_somewhere(path, link)]


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    assert set(PATHS) - {ROOT / link for link in links(readme)} == {readme}
