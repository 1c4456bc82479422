import pytest

from tests.project import LINUX


@pytest.mark.parametrize(
    ("family", "rocm", "members"),
    [
        ("rdna3", "7.14.0", "gfx1100 gfx1101 gfx1102 gfx1103"),
        ("RDNA 3.5", "7.14.0", "gfx1150 gfx1151 gfx1152 gfx1153"),
        ("gfx110X-all", "7.14.0", "gfx1100 gfx1101 gfx1102 gfx1103"),
        ("gfx120x", "7.2.1", "gfx1200 gfx1201"),
        ("gfx94X-dcgpu", "6.2.4", "gfx942"),
        ("cdna", "7.2.1", "gfx908 gfx90a gfx942 gfx950"),
        ("cdna", "6.3.3", "gfx908 gfx90a gfx942"),
        ("rdna2", "6.4.0", "gfx1030"),
    ],
)
def test_a_family_is_its_members_that_draw_no_error(project, family, rocm, members):
    assert project.build(rocm=rocm, targets=[family]).builds()[0]["targets"] == members.split()


def test_plan_shows_what_was_left_out_and_why(project):
    project.build(version="b9000", rocwmma="sdk", targets=["rdna3"])

    (left_out,) = project.builds()[0]["left_out"]

    assert (left_out["target"], left_out["family"], left_out["rule"]) == ("gfx1103", "rdna3", "rocwmma-target")
    for form in ("table", "markdown"):
        assert "gfx1103 of rdna3 is left out, because rocWMMA 2.2.0" in project.run("plan", "--format", form).stdout


def test_a_target_named_outright_is_never_dropped(project):
    project.build(version="b9000", rocwmma="sdk", targets=["rdna3", "gfx1103"])

    assert [project.underlined(finding) for finding in project.findings("error")] == ['"gfx1103"']


def test_a_family_settles_separately_for_each_multiplied_build(project):
    project.build(rocm=["6.4.0", "7.14.0"], targets="rdna3")

    assert [len(build["targets"]) for build in project.builds()] == [3, 4]


def test_an_empty_family_gets_advice_that_fills_it(project):
    project.build(version="b7000", rocm="7.0.2", rocwmma="sdk", targets=["cdna"])

    (finding,) = project.findings()

    assert (finding["rule"], finding["help"].split(",")[0]) == ("empty-family", "use ROCm 7.1.1")


def test_groups_give_one_build_and_one_asset_each(project):
    builds = project.build(targets={"rdna4": "rdna4", "cdna": ["gfx942"]}).builds()

    assert [(build["id"], build["asset"]) for build in builds] == [
        ("linux-rdna4", "llama-{tag}-bin-ubuntu-rocm-7.2-rdna4-x64.tar.gz"),
        ("linux-cdna", "llama-{tag}-bin-ubuntu-rocm-7.2-cdna-x64.tar.gz"),
    ]


CDNA = {"version": "b7000", "rocm": "7.0.2", "rocwmma": "sdk", "targets": ["gfx90a", "gfx942"]}


def test_a_waiver_silences_an_error_for_the_build_or_for_its_targets_only(project):
    assert project.build(**CDNA, allow={"rocwmma-cdna": "we accept the fallback"}).findings() == []
    project.generate()

    project.build(**CDNA, allow={"rocwmma-cdna": {"reason": "tested", "targets": ["MI300X"]}})
    assert [project.underlined(finding) for finding in project.findings()] == ['"gfx90a"']


def test_a_waiver_keeps_a_family_s_member(project):
    project.build(
        rocm="6.4.0", targets="rdna2", allow={"rocblas-kernels": {"reason": "override", "targets": "gfx1031"}}
    )

    assert project.builds()[0]["targets"] == ["gfx1030", "gfx1031"]
    assert project.findings() == []


def test_a_waiver_that_matches_nothing_warns(project):
    assert project.build(allow={"rocwmma-cdna": "old"}).rules("warning") == ["unused-waiver"]
    project.build(**CDNA, allow={"rocwmma-cdna": {"reason": "x", "targets": "gfx90a gfx942 gfx908"}})
    assert [project.underlined(finding) for finding in project.findings("warning")] == ["gfx908"]


def test_a_shared_waiver_is_in_use_when_one_build_needs_it_and_a_build_s_own_reaches_no_other(project):
    builds = {"a": LINUX, "b": LINUX | {"targets": ["gfx1102"]}}
    waiver = {"allow": {"unofficial-target": "it works"}}

    assert project.matrix(builds, defaults=waiver).findings() == []
    assert project.matrix(builds | {"a": LINUX | waiver}).rules() == ["unused-waiver", "unofficial-target"]


def test_a_waiver_needs_a_reason_and_cannot_conjure_a_download(project):
    assert project.build(allow={"unofficial-target": ""}).rules("error") == ["matrix-format"]
    assert project.build(via="wheels", allow={"route-unavailable": "x"}).rules("error") == ["route-unavailable"]


def test_waiving_the_removed_option_passes_it_for_a_fork_that_kept_it(project):
    project.build(rocwmma="sdk", allow={"rocwmma-option": "our fork kept it"})

    assert "-DGGML_HIP_ROCWMMA_FATTN=ON" in project.builds()[0]["cmake_args"]
