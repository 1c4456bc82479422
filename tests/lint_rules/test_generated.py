"""What gfxmatrix generates, linted as if a person had written it, draws no rule that `validate` did not."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import Phase, given, settings

from gfxmatrix.check.lint.engine import lint
from gfxmatrix.read_ci.read import read_ci
from tests.lint_rules.linting import CATALOG
from tests.project import MATRIX, RELEASE, Project
from tests.read_ci.matrices import valid_matrices
from tests.read_ci.test_round_trip import REUSABLE


# Shrinking a failure takes minutes, and the matrices are small already.
@settings(max_examples=30, phases=[Phase.generate])
@given(valid_matrices())
def test_lint_finds_nothing_new_in_generated_files(matrix):
    with TemporaryDirectory() as folder:
        project = Project(Path(folder)).write(MATRIX, json.dumps(matrix)).generate()
        release = REUSABLE if matrix.get("release") == {"mode": "reusable"} else RELEASE
        paths = [release, *(build["dockerfile"] for build in project.builds() if "docker" in build["in"])]
        reading, validated = read_ci(paths, project.root), set(project.rules())

    assert reading.builds
    source = matrix["project"]
    for version, preset in ((source.get("version", "latest"), source["preset"]), (None, None)):
        found = lint(reading, CATALOG, lambda _: None, version, preset)
        assert [(f.rule, f.message) for f in found if f.rule not in validated] == []
