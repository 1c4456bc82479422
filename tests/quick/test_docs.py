"""The manual's examples run, its generated parts are current, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from docs.update import updated
from gfxmatrix.cli.main import COMMANDS
from tests.project import MATRIX, RELEASE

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


def test_the_steps_of_adoption_run_in_order_and_leave_the_project_s_files_alone(project):
    build = "cmake -B build -DGGML_HIP=ON -DGGML_NATIVE=OFF -DGPU_TARGETS=gfx1100"
    steps = f"[{{run: {build}}}, {{uses: actions/upload-artifact@v4}}]"
    theirs = (
        f"jobs: {{hip: {{runs-on: ubuntu-24.04, container: rocm/dev-ubuntu-24.04:7.2.1-complete, steps: {steps}}}}}"
    )
    project.write(RELEASE, theirs)

    for words, output in re.findall(
        r"^gfxmatrix ([^>\n]+)(?:> (\S+))?", text_of(ROOT / "docs/adopting.md"), re.MULTILINE
    ):
        result = project.run(*words.split())
        assert result.exit_code == 0, result.output
        if output:
            project.write(output, result.stdout)

    assert project.read(RELEASE) == theirs
    assert "gfx1100" in project.read(".github/workflows/rocm-release.yml")


def test_the_lint_configuration_in_the_manual_is_valid(project):
    (configuration,) = re.findall(r"```yaml\n(exclude:[^`]*)```", text_of(ROOT / "docs/lint.md"))

    assert project.write(".github/gfxmatrix-lint.yaml", configuration).run("lint").exit_code == 0
    assert project.write(".github/gfxmatrix-lint.yaml", f"{configuration}wrong: 1\n").run("lint").exit_code == 1


def test_every_command_is_in_the_manual():
    table = text_of(ROOT / "docs/commands.md").partition("| Exit status")[0]

    assert sorted(re.findall(r"^\| `([a-z]+)", table, re.MULTILINE)) == sorted(COMMANDS)
