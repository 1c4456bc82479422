"""The llama.cpp and koboldcpp presets, on small projects with their options and outputs."""

from tests.executed.package import packages_of
from tests.executed.repository import HIP_SDK, SYSTEM, TARGETS, WINDOWS_SYSTEM, output_of
from tests.lab.rocm import Rocm


def test_llama_cpp_whole_and_as_a_backend_only(ggml, lab):
    lab.preinstall(Rocm("7.2.1"))
    lab.preinstall(Rocm("7.1.1", "windows"), HIP_SDK)
    builds = {
        "variants": SYSTEM | {"rocwmma": "sdk", "package": {"asset": "variants.tar.xz"}},
        "old-cpu": SYSTEM | {"cpu": "ivybridge", "package": {"asset": "old-cpu.zip"}},
        "backend": SYSTEM | {"package": {"contents": "backend", "asset": "backend.tar.zst"}},
        "windows-backend": WINDOWS_SYSTEM | {"package": {"contents": "backend", "bundle": "runtime"}},
    }
    ggml.configure(builds, version="b9000")

    packages = packages_of(ggml.passes())

    assert {name: package.targets for name, package in packages.items()} == dict.fromkeys(builds, TARGETS)
    variants, old_cpu = packages["variants"], packages["old-cpu"]
    assert {"llama-server", "libggml-cpu-sandybridge.so", "libggml-cpu-zen4.so"} < variants.names
    assert "test-backend-ops" not in variants.names
    assert variants.text_in("libggml-hip.so", "hip rocwmma=") == "hip rocwmma=2.2.0"
    assert output_of(lab.run([old_cpu.root / "llama-cli"])) == "tiny-ggml\ncpu=x64+sse42+avx+f16c\nhip\n"
    assert packages["backend"].names == {"libggml-hip.so", "LICENSE", "build-info.json"}
    assert "libggml-base.so.0" in packages["backend"].info["needs"]
    libraries = {name for name in packages["windows-backend"].names if name.endswith((".dll", ".exe"))}
    assert libraries == {"ggml-hip.dll", "amdhip64_7.dll", "amd_comgr_3.dll"}


def test_koboldcpp_builds_with_make(kobold, lab):
    lab.downloads.apt(Rocm("7.2.1"))
    lab.downloads.rocwmma_git()
    apt = SYSTEM | {"via": "apt", "package": {"bundle": "blas"}}
    kobold.configure({"old-cpu": apt | {"cpu": "ivybridge"}, "wmma": apt | {"rocwmma": "develop"}})

    packages = packages_of(kobold.passes())

    for name, cpu_library, printed in (
        ("old-cpu", "noavx2", "cpu=avx rocwmma=none\n"),
        ("wmma", "default", "cpu=avx2 rocwmma=2.2.2\n"),
    ):
        package = packages[name]
        assert (package.targets, package.kernels) == (TARGETS, set(TARGETS))
        assert f"koboldcpp_{cpu_library}.so" in package.names
        assert "GPU_TARGETS=gfx1100 gfx1201" in package.info["cmake_args"]
        assert output_of(lab.run(["python3", package.root / "koboldcpp.py"])) == printed
