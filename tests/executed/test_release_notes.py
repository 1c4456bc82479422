"""The release notes, as the workflow's own step writes them."""

import pytest

from tests.executed.repository import output_of
from tests.project import LINUX, RELEASE, WINDOWS


@pytest.fixture
def notes(project, lab):
    def run_step(path=RELEASE, **variables):
        step, output = project.generate().workflow(path)["jobs"]["prepare"]["steps"][-1], lab.folder / "output"
        github = {"GITHUB_OUTPUT": str(output), "GITHUB_SERVER_URL": "https://github.com", "GITHUB_REPOSITORY": "a/b"}
        output_of(lab.run_bash(f"set -eo pipefail\n{step['run']}", env=github | {"TAG": "b1"} | variables))
        return output.read_text().partition("notes<<:END\n")[2].partition("\n:END")[0]

    return run_step


def table(text):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("| ")]
    return {row[1]: row[2:] for row in rows}


BUILDS = {
    "new": LINUX | {"targets": "gfx1100 gfx90a:xnack+", "package": {"asset": "new_{tag}.zip"}},
    "old": LINUX | {"rocm": "7.1.1", "targets": "gfx1100", "package": {"asset": "old.zip"}},
    "windows": WINDOWS | {"targets": "gfx1201", "package": {"asset": "windows.zip"}},
}


def test_each_gpu_has_its_products_and_its_assets_for_each_system(project, notes):
    project.matrix(BUILDS)

    text = notes()

    assert table(text) == {
        "Target": ["Linux", "Windows"],
        "gfx90a": [r"[new\_b1.zip]", ""],
        "gfx1100": [r"[new\_b1.zip]<br>[old.zip]", ""],
        "gfx1201": ["", "[windows.zip]"],
    }
    assert "| MI210, MI250, MI250X | gfx90a |" in text
    assert "\n[new\\_b1.zip]: https://github.com/a/b/releases/download/b1/new_b1.zip\n" in text
    assert "Needs AMD's graphics driver and the Visual C++ redistributable." in text


def test_a_caller_gets_only_the_builds_that_it_asked_for(project, notes):
    project.matrix(BUILDS, release={"mode": "reusable"})

    text = notes(".github/workflows/rocm-release.yml", WANTED="old")

    assert table(text) == {"Target": ["Linux", "Windows"], "gfx1100": ["[old.zip]", ""]}


def test_notes_that_github_would_refuse_lose_the_table_and_keep_every_link(project, notes):
    project.matrix({f"b{number}": LINUX | {"targets": "rdna cdna", "in": "release"} for number in range(150)})

    text = notes()

    assert (len(text) < 125_000, table(text), text.count("/download/b1/")) == (True, {}, 150)
