"""`via: system`, and the scripts that `gfxmatrix script` prints."""

import shutil

from tests.executed.package import Package, packages_of
from tests.executed.repository import HIP_SDK, LINUX, SYSTEM, TARGETS, WINDOWS_SYSTEM, assert_stopped, output_of
from tests.lab.rocm import Rocm


def test_both_cmake_styles_build_the_matrixs_targets_and_the_script_builds_the_same(hello, lab):
    lab.preinstall(Rocm("7.2.1"))
    targets = ["gfx1100", "gfx90a:xnack+"]
    language = SYSTEM | {"targets": targets}
    hello.configure({"language": language, "device": language | {"cmake": {"HELLO_HIP_AS_CXX": "ON"}}})
    commit = hello.commit()

    packages = packages_of(hello.passes())

    assert packages.keys() == {"language", "device"}
    for build, package in packages.items():
        assert package.targets == package.objdump_targets("bin/hello") == targets
        assert package.names == {"bin/hello", "LICENSE", "build-info.json"}
        assert package.root.name == "app-v1.0"
        facts = {"build": build, "tag": "v1.0", "source_commit": commit, "rocm": "7.2.1", "targets": targets}
        assert facts.items() <= package.info.items()
        assert "clang version" in package.info["compiler"]
        assert output_of(lab.run([package.root / "bin/hello"])) == "hello\n"

    output_of(hello.run_script("language", {"TAG": "v1.0"}))

    released, local = packages["language"], Package(hello.root / "rocm-assets" / packages["language"].path.name)
    assert (local.names, local.targets, local.info) == (released.names, targets, released.info)


def test_windows_uses_the_installed_sdk_and_the_script_builds_the_same(hello, lab):
    lab.preinstall(Rocm("7.1.1", "windows"), HIP_SDK)
    hello.configure({"windows": WINDOWS_SYSTEM})

    released = packages_of(hello.passes())["windows"]
    output_of(hello.run_script("windows", {"TAG": "v1.0"}))

    local = Package(hello.root / "rocm-assets/app-v1.0-bin-win-rocm-7.1-x64.zip")
    assert released.targets == local.targets == TARGETS
    assert released.names == local.names == {"bin/hello.exe", "LICENSE", "build-info.json"}
    assert released.info == local.info


def test_the_container_routes_script_runs_itself_in_the_image(hello, lab):
    lab.images.rocm(Rocm("7.2.1"))
    hello.configure({"linux": LINUX})
    shutil.chown(hello.root, 1234, 1234)

    output_of(hello.run_script("linux"))

    archive = hello.root / "rocm-assets/app-local-bin-ubuntu-rocm-7.2-x64.tar.gz"
    assert Package(archive).targets == TARGETS
    assert {path.stat().st_uid for path in (archive, *(hello.root / "build-rocm").rglob("*"))} == {1234}


def test_a_script_without_the_helper_builds_and_says_that_it_packed_nothing(ggml, lab):
    lab.preinstall(Rocm("7.2.1"))
    lab.preinstall(Rocm("7.1.1", "windows"), HIP_SDK)
    ggml.configure({"linux": SYSTEM | {"cpu": "avx2"}, "windows": WINDOWS_SYSTEM | {"cpu": "avx2"}})
    shutil.rmtree(ggml.root / ".gfxmatrix")

    for build, library in (("linux", "libggml-hip.so"), ("windows", "ggml-hip.dll")):
        printed = output_of(ggml.run_script(build))

        folder = ggml.root / "build-rocm" / build / "build"
        assert f"The build is in {folder}." in printed
        assert ggml.json("inspect", str(folder / "bin" / library))["targets"] == TARGETS
    assert not (ggml.root / "rocm-assets").exists()


def test_another_installed_version_or_none_stops_the_job_and_says_so(hello, lab):
    hello.configure({"linux": SYSTEM, "windows": WINDOWS_SYSTEM})

    run = hello.start()

    assert_stopped(run, "linux", "Find ROCm", "No ROCm is installed here. Install 7.2.1")
    assert_stopped(run, "windows", "Find ROCm", "No ROCm is installed here. Install 7.1.1")

    lab.preinstall(Rocm("7.2.0"))
    lab.preinstall(Rocm("6.4.2", "windows"), "/c/Program Files/AMD/ROCm/6.4")

    run = hello.start(env={"HIP_PATH": "/c/Program Files/AMD/ROCm/6.4/"})

    assert_stopped(run, "linux", "Find ROCm", "/opt/rocm holds ROCm 7.2.0, but the matrix asks for 7.2.1")
    assert_stopped(run, "windows", "Find ROCm", "holds ROCm 6.4, but the matrix asks for 7.1.1")
    assert lab.github.releases == []
