"""Past each stated limit, a file is refused with the limit's name. bench/limits.py times the same refusals."""

import zipfile

import pytest

from tests.oversized import MATRICES
from tests.project import LINUX, MATRIX


@pytest.mark.parametrize(("said", "make"), MATRICES.items(), ids=list(MATRICES))
def test_a_matrix_past_a_limit_is_refused(project, said, make):
    result = project.write(MATRIX, make()).run("generate")

    assert result.exit_code == 1
    assert any("error[input-limit]" in line and said in line for line in result.output.splitlines())
    assert list(project.snapshot()) == [".github", MATRIX]


def test_256_builds_with_long_settings_are_within_the_limits(project):
    shared = {"cmake": {f"OPTION_{n}": "x" * 40 for n in range(40)}, "steps": {"after_build": ["echo hello\n" * 300]}}

    assert project.matrix({f"b{n}": LINUX for n in range(256)}, defaults=shared).rules() == []


def test_a_zip_with_a_huge_table_of_contents_is_refused_before_it_is_listed(project):
    with zipfile.ZipFile(project.root / "a.zip", "w") as archive:
        for number in range(250):
            archive.writestr(f"{number:060000}", b"")

    result = project.run("inspect", "a.zip")

    assert result.exit_code == 2
    assert "table of contents is too large" in result.output
