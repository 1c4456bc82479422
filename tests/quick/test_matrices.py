"""The ready-made matrices, and those that stand in for real pipelines."""

from pathlib import Path

import pytest

from gfxmatrix.catalog.presets import preset_names
from tests.project import CI, DOCKERFILE, MATRIX, RELEASE

MATRICES = Path(__file__).resolve().parents[2] / "matrices"
ALL = sorted(path.relative_to(MATRICES).as_posix() for path in MATRICES.rglob("*.yaml"))
# The hand-written lines that each replaces; docs/real-pipelines.md says where they are.
REPLACED = {
    "real/koboldcpp-noavx2.yaml": 595,
    "real/lemonade.yaml": 1714,
    "real/llama.cpp-2025-10.yaml": 363,
    "real/llama.cpp.yaml": 686,
    "real/stable-diffusion.cpp.yaml": 278,
}


def text_of(name):
    return (MATRICES / name).read_text(encoding="utf-8")


def builds_of(project, name):
    return project.write(MATRIX, text_of(name)).builds()


def assets_of(project, name):
    return {build["asset"] for build in builds_of(project, name)} - {None}


@pytest.mark.parametrize("name", ALL)
def test_validates_strictly_and_generates(project, name):
    result = project.write(MATRIX, text_of(name)).run("validate", "--strict")
    assert result.exit_code == 0, result.output
    project.generate().generate("--check")


@pytest.mark.parametrize("preset", preset_names())
def test_each_preset_has_a_matrix_for_both_systems(project, preset):
    assert f"preset: {preset}\n" in text_of(f"{preset}.yaml")
    assert {build["os"].partition("-")[0] for build in builds_of(project, f"{preset}.yaml")} == {"ubuntu", "windows"}


def test_the_first_example_is_short_and_gives_every_kind_of_file(project):
    assert len(text_of("llama.cpp.yaml").splitlines()) <= 15
    project.write(MATRIX, text_of("llama.cpp.yaml")).generate()
    assert {RELEASE, CI, DOCKERFILE} <= project.snapshot().keys()


def test_every_rocwmma_source_is_shown(project):
    assert {build["rocwmma"] for build in builds_of(project, "rocwmma-sources.yaml")} == {
        "disabled",
        "sdk",
        "deb",
        "git",
    }


@pytest.mark.parametrize("name", [name for name in ALL if name.startswith("real/")])
def test_a_stand_in_is_a_tenth_of_its_original(name):
    lines = text_of(name).splitlines()
    assert len(lines) <= max(40, REPLACED[name] // 10)
    assert max(map(len, lines)) <= 120


def test_the_llama_preset_gives_the_published_names(project):
    assert assets_of(project, "llama.cpp.yaml") == {
        "llama-{tag}-bin-ubuntu-rocm-7.14-x64.tar.gz",
        "llama-{tag}-bin-win-rocm-7.14-x64.zip",
    }


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("llama.cpp", {"llama-{tag}-bin-ubuntu-rocm-7.14-x64.tar.gz", "llama-{tag}-bin-win-rocm-7.14-x64.zip"}),
        ("llama.cpp-2025-10", {"llama-{tag}-bin-win-hip-radeon-x64.zip"}),
    ],
)
def test_llamas_own_release_job_arrives_at_the_published_names(project, name, published):
    """That job adds the CPU backend, and then the tag, only to Windows archives that have no tag yet."""
    assets = assets_of(project, f"real/{name}.yaml")
    assert all(asset.startswith("llama-bin-win-") for asset in assets if asset.endswith(".zip"))
    assert {asset.replace("llama-bin-win-", "llama-{tag}-bin-win-") for asset in assets} == published


def test_lemonade_has_one_archive_for_each_system_and_family(project):
    families = ("gfx103X", "gfx110X", "gfx120X", "gfx1150", "gfx1151", "gfx908", "gfx90a")
    assert assets_of(project, "real/lemonade.yaml") == {
        f"llama-{{tag}}-{system}-rocm-{family}-x64.zip" for system in ("ubuntu", "windows") for family in families
    }


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("llama.cpp", {"linux": 22, "windows": 20, "image": 11}),
        ("llama.cpp-2025-10", {"windows": 9, "image": 15}),
        ("stable-diffusion.cpp", {"linux": 27, "windows": 20}),
        ("koboldcpp-noavx2", {"linux": 15}),
    ],
)
def test_families_still_come_to_the_originals_target_counts(project, name, counts):
    """A family follows the catalogue, so an edit there could change a stand-in unnoticed."""
    found = {build["id"]: len(build["targets"]) for build in builds_of(project, f"real/{name}.yaml")}
    assert counts.items() <= found.items()
