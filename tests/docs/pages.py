"""The manual's pages, as prose and blocks of code."""

import re
from typing import NamedTuple

from program import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"^```(\w*) ?(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    needs: str
    code: str
    line: int


def blocks_of(page):
    text = page.read_text()
    for fence in FENCED.finditer(text):
        yield Block(*fence.groups(), line=text.count("\n", 0, fence.start()) + 1)


def prose_of(page):
    return FENCED.sub("", page.read_text())
