"""What gfxmatrix generates, read as if a person had written it, holds the builds that `plan` shows."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import Phase, given, settings

from gfxmatrix.read_ci.read import read_ci
from tests.project import MATRIX, RELEASE, Project
from tests.read_ci.matrices import valid_matrices

REUSABLE = ".github/workflows/rocm-release.yml"


def planned(build):
    os = "windows" if build["os"].startswith("windows") else "linux"
    rocm = None if build["rocm"] == "nightly" else build["rocm"]
    return os, rocm, build["rocwmma"], tuple(build["targets"]), build["via"]


def recovered(project, path):
    reading = read_ci([path], project.root)
    assert reading.unreadable == ()
    records = [build.record() | {"via": build.via} for build in reading.every_build if build.span.file.path == path]
    return [(r["os"], r["rocm"], r["rocwmma"], tuple(r["targets"] or ()), r["via"]) for r in records]


# Shrinking a failure takes minutes, and the matrices are small already.
@settings(max_examples=30, phases=[Phase.generate])
@given(valid_matrices())
def test_generated_files_give_back_the_plan(matrix):
    with TemporaryDirectory() as folder:
        project = Project(Path(folder)).write(MATRIX, json.dumps(matrix)).generate()
        builds = project.builds()

        released = [planned(build) for build in builds if "release" in build["in"]]
        release = REUSABLE if matrix.get("release") == {"mode": "reusable"} else RELEASE
        assert sorted(recovered(project, release), key=str) == sorted(released, key=str)
        for build in builds:
            if "docker" in build["in"]:
                assert recovered(project, build["dockerfile"]) == [planned(build)]
