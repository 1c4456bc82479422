"""Where each build goes, and what follows it, by the catalogue alone."""

import json
from pathlib import Path

import pytest

from tests.lab import linters
from tests.project import DOCKERFILE, LINUX, MATRIX, RELEASE, WINDOWS

LLAMA = """\
schema: 1
project: {{preset: llama.cpp, version: b8700}}
defaults:
  targets: [gfx1100, gfx1201]
builds:
  linux:
    os: ubuntu-24.04
    rocm: "{}"  # was 7.1.1
    rocwmma: sdk
  windows:
    os: windows-2022
    rocm: {}
    rocwmma: {}
"""
START = LLAMA.format("7.1.1", "6.4.2", "{deb: '7.0.1'}")
STEPS = {
    "7.2.1": LLAMA.format("7.2.1", "7.2.0", "{deb: '7.2.0'}"),
    "7.14.0": LLAMA.format("7.14.0", "7.14.0", "sdk"),
    "10.1.0": LLAMA.format("10.1.0", "10.1.0", "sdk"),
}


def bump(project, *arguments):
    return project.json("bump", "--offline", *arguments)


def bumped(project, build, *arguments, **settings):
    """The entry afterwards, as the file has it."""
    answer = bump(project.matrix({"b": build}, **{"preset": "cmake"} | settings), *arguments)
    assert answer["bumped"], answer
    return json.loads(project.read(MATRIX).replace(": sdk", ': "sdk"'))["builds"]["b"]


def test_llama_cpp_goes_through_three_releases_and_each_result_passes_the_linters(project, tmp_path):
    project.write(MATRIX, START).generate()
    for version, expected in STEPS.items():
        assert project.run("bump", "--offline", "--to", version).exit_code == 0
        assert project.read(MATRIX) == expected
        assert project.run("generate", "--check").exit_code == 0
        for path in (*project.root.glob(".github/workflows/*.yml"), project.root / DOCKERFILE):
            (tmp_path / f"{version}-{path.name}").write_bytes(path.read_bytes())

    workflows = sorted(tmp_path.glob("*.yml"))
    assert len(workflows) == 6
    assert linters.actionlint(workflows) + linters.zizmor(workflows) + linters.powershell(workflows) == []
    assert linters.hadolint(tmp_path.glob("*.Dockerfile")) == []


def test_the_json_has_what_a_pull_request_needs(project):
    answer = bump(project.write(MATRIX, START), "--to", "7.2.1", "--dry-run")

    assert (answer["bumped"], answer["title"]) == (True, "Bump ROCm to 7.2.1 and 7.2.0")
    assert answer["command"] == "gfxmatrix bump --to 7.2.1 --offline"
    assert "- ROCm: 7.1.1 → 7.2.1\n" in answer["markdown"]
    assert "windows: gets 7.2.0, the newest below 7.2.1: there is no Windows HIP SDK" in answer["markdown"]
    assert {MATRIX, RELEASE} < set(answer["changed"])
    assert project.snapshot() == {".github": None, MATRIX: START.encode()}


def test_without_a_target_each_build_goes_to_the_newest_that_is_valid_for_it(project):
    catalog = {"targets": {"gfx1030": {"removed": "7.14"}}}
    project.matrix({"new": LINUX, "old": LINUX | {"targets": ["gfx1030"]}}, catalog=catalog)

    answer = bump(project)

    assert [build["rocm"] for build in project.builds()] == ["10.2.0", "7.2.4"]
    assert answer["notes"][0].startswith("old: cannot go to 10.2.0: ")
    again = bump(project)
    assert (again["bumped"], again["changed"]) == (False, [])


def test_without_a_target_no_build_goes_down(project):
    assert bump(project.build(rocm="11.0.0"))["moves"] == []


def test_a_blocked_bump_changes_nothing_and_names_the_cause_and_what_works(project):
    old = LINUX | {"rocm": "6.4.2"}
    project.matrix({"fine": old, "cdna": old | {"rocwmma": "sdk", "targets": ["gfx942"]}}, version="b7000")
    before = project.generate().snapshot()

    result = project.run("bump", "--offline", "--to", "7.0.2")

    assert (result.exit_code, project.snapshot()) == (1, before)
    assert "`cdna` cannot go to ROCm 7.0.2, because of rocwmma-cdna" in result.stderr
    assert "works for it is 10.2.0, and below 7.0.2 it is 6.4.4" in result.stderr
    answer = bump(project, "--to", "7.0.2")
    assert (answer["bumped"], answer["blocked"]) == (False, [{"build": "cdna", "rocm": "7.0.2", "newest": "10.2.0"}])
    assert "gfx942" in answer["markdown"]


def test_a_release_from_before_the_os_is_blocked_and_not_replaced_by_an_older_one(project):
    assert bump(project.build("cmake"), "--to", "6.1.2")["blocked"][0]["rocm"] == "6.1.2"


def test_names_that_would_collide_block_it(project):
    named = LINUX | {"package": {"asset": "rocm-{rocm}.zip"}}
    before = project.matrix({"a": named, "b": named | {"rocm": "6.4.2"}}).snapshot()

    assert "name-collision" in [finding["rule"] for finding in bump(project)["findings"]]
    assert project.snapshot() == before


def test_a_bump_can_mend_a_matrix_but_not_an_unreadable_one(project):
    assert "rocwmma-target" in project.build("cmake", rocm="6.4.2", rocwmma="sdk", targets=["gfx1151"]).rules("error")
    assert bump(project)["bumped"]
    assert project.build(colour="red").run("bump", "--offline").exit_code == 1


@pytest.mark.parametrize(
    "edit", [lambda text: "name: mine\n", lambda text: text + "# mine\n"], ids=["foreign", "edited"]
)
def test_a_file_that_is_not_ours_blocks_it_all(project, edit):
    project.build().generate()
    before = project.write(RELEASE, edit(project.read(RELEASE))).snapshot()

    result = project.run("bump", "--offline")

    assert (result.exit_code, project.snapshot()) == (1, before)
    assert "gfxmatrix generate --force" in result.stderr


def test_a_failed_write_puts_the_matrix_back(project, monkeypatch):
    before, rename = project.build().generate().snapshot(), Path.replace

    def failing(self, target):
        if self.suffix == ".new" and target.name == "gfxmatrix.yaml":
            raise OSError(28, "No space left on device", str(target))
        return rename(self, target)

    monkeypatch.setattr(Path, "replace", failing)

    assert (project.run("bump", "--offline").exit_code, project.snapshot()) == (2, before)


def test_a_matrix_that_is_a_link_stays_one(project):
    project.write("real.yaml", START).write(".github/other", "")
    (project.root / MATRIX).symlink_to("../real.yaml")

    bump(project, "--to", "7.14")

    assert (project.root / MATRIX).is_symlink()
    assert project.read("real.yaml") == STEPS["7.14.0"]


@pytest.mark.parametrize("keys", [{"rocm": "nightly"}, {"via": "system"}, {"image": "mine:7.2.1"}], ids=str)
def test_some_builds_move_only_when_named(project, keys):
    answer = bump(project.build(**keys))

    assert (answer["bumped"], "--build" in answer["notes"][0]) == (False, True)
    assert bumped(project, LINUX | keys, "--build", "B") == LINUX | keys | {"rocm": "10.2.0"}


def test_a_held_build_stays_even_when_named(project):
    answer = bump(project.build(hold="the oldest that we support"), "--build", "linux", "--to", "10.0")

    assert (answer["bumped"], answer["notes"]) == (False, ["linux: is held at 7.2.1: the oldest that we support"])


@pytest.mark.parametrize("arguments", [("--build", "linus"), ("--to", "newest")])
def test_a_wrong_argument_cannot_run(project, arguments):
    assert project.build().run("bump", "--offline", *arguments).exit_code == 2


@pytest.mark.parametrize(
    ("build", "to", "changes"),
    [
        (WINDOWS | {"via": "installer"}, "7.14.0", {"via": "wheels"}),
        (LINUX | {"via": "apt"}, "10.0.0", {}),
        (LINUX | {"rocm": "7.14.0", "via": "tarball"}, "7.2.1", {"via": "container"}),
        (WINDOWS | {"rocm": "6.4.2", "rocwmma": {"deb": "7.2.1"}}, "7.1.1", {}),
        (LINUX | {"rocwmma": {"deb": "7.2.1"}}, "7.2.4", {"rocwmma": {"deb": "7.2.3"}}),
        (LINUX | {"rocwmma": {"deb": "7.2.1"}}, "7.1.1", {"rocwmma": {"deb": "7.1.1"}}),
        (LINUX | {"rocwmma": "deb"}, "7.2.3", {}),
        (LINUX | {"rocwmma": ["off", "deb"]}, "10.0.0", {"rocwmma": ["off", "sdk"]}),
        (LINUX | {"rocwmma": ["sdk", {"deb": "7.2.1"}]}, "10.0.0", {}),
        (LINUX | {"rocm": "7.2", "rocwmma": {"git": "rocm-7.2"}}, "7.2.3", {"rocwmma": {"git": "rocm-7.2.3"}}),
        (LINUX | {"rocwmma": {"git": "rocm-7.2.1"}}, "7.14.0", {"rocwmma": {"git": "therock-7.14"}}),
        (LINUX | {"rocwmma": {"git": "rocm-7.1.1"}}, "7.14.0", {}),
        (LINUX | {"image": "rocm/dev-ubuntu-24.04:7.2.1"}, "7.1.0", {"image": "rocm/dev-ubuntu-24.04:7.1"}),
        (
            LINUX | {"image": "hub.example/rocm/dev-ubuntu-24.04:7.2.1-complete"},
            "10.0.0",
            {"image": "hub.example/rocm/dev-ubuntu-24.04:10.0.0-full"},
        ),
    ],
)
def test_what_follows_the_rocm(project, build, to, changes):
    assert bumped(project, build, "--to", to) == build | {"rocm": to} | changes


def test_in_a_list_the_highest_moves_and_its_exclusions_follow(project):
    def entry(highest):
        exclusions = [{"os": "ubuntu-22.04", "rocm": highest}, {"os": "ubuntu-24.04", "rocm": "6.4.2"}]
        return LINUX | {"os": "ubuntu-22.04 ubuntu-24.04", "rocm": f"{highest}, 6.4.2; nightly", "exclude": exclusions}

    assert bumped(project, entry("7.2.1"), "--to", "10.0") == entry("10.0.0")
    assert bump(project, "--to", "6.4.2")["notes"] == ["b: already lists 6.4.2"]


def test_the_versions_that_stay_in_a_list_keep_their_route_and_headers(project):
    build = WINDOWS | {"rocm": ["6.4.2", "7.1.1"], "via": "installer", "rocwmma": {"deb": "7.1.1"}}

    assert bumped(project, build, "--to", "7.14") == build | {"rocm": ["6.4.2", "7.14.0"], "via": None}


def test_an_exclusion_of_the_new_version_blocks_it_and_drops_no_build(project):
    exclusion = {"os": "ubuntu-22.04", "rocm": "10.0.0"}
    before = project.build(os=["ubuntu-22.04", "ubuntu-24.04"], exclude=[exclusion]).snapshot()

    assert (project.run("bump", "--offline", "--to", "10.0").exit_code, project.snapshot()) == (1, before)
