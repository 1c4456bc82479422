"""The manual's examples run, its generated parts are current, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from docs.update import updated
from tests.project import MATRIX

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def matrices_in(page):
    return re.findall(r"```yaml\n(schema: 1\n[^`]*)```\n(?!\n```text)", text_of(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_generated_parts_are_current(page):
    assert updated(text_of(page)) == text_of(page), "run `python docs/update.py`"


@pytest.mark.parametrize("matrix", [matrix for page in PAGES for matrix in matrices_in(page)], ids=lambda _: "")
def test_a_matrix_in_the_manual_is_clean_and_generates(project, matrix):
    project.write(MATRIX, matrix).generate("--strict")


def test_the_readme_s_diagnostic_is_what_the_tool_prints(project):
    matrix, printed = re.search(r"```yaml\n([^`]*)```\n\n```text\n(.*?)```\n", text_of(PAGES[0]), re.DOTALL).groups()

    assert project.write(MATRIX, matrix).run("validate").stdout.startswith(printed)


def test_every_link_to_the_manual_leads_to_a_page_and_a_heading():
    links = [
        (page.parent, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+(?:#[\w-]+)?)\)", text_of(page))
    ]
    for module in ROOT.glob("generator/**/*.py"):
        links += [(ROOT, link) for link in re.findall(r'"(docs/[\w-]+\.md(?:#[\w-]+)?)"', text_of(module))]

    assert len(links) > 10
    for folder, link in links:
        path, _, anchor = link.partition("#")
        assert (folder / path).exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(folder / path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings], link
