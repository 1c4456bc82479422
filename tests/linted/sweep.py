"""Matrices that between them have every valid combination of preset, OS, route and rocWMMA source."""

from itertools import product

from tests.project import LINUX, WINDOWS

# A revision of each that has the rocWMMA option.
PRESETS = {
    "llama.cpp": "b9000",
    "whisper.cpp": "v1.9.0",
    "stable-diffusion.cpp": "master-750",
    "koboldcpp": None,
    "cmake": None,
}
LINUX_SYSTEMS = ("ubuntu-22.04", "ubuntu-24.04", "ubuntu-26.04", "debian-12", "debian-13")
SYSTEMS = (*LINUX_SYSTEMS, "fedora-43", "windows-2022", "windows-2025")
ROUTES = ("container", "apt", "installer", "wheels", "tarball", "system")
# apt and container differ between the classic releases and TheRock's.
RELEASES = ("7.1.1", "7.14.1")
ROCWMMA = ("disabled", "sdk", "deb", {"deb": "7.2.1"}, {"deb": "7.2.4"}, "develop", {"git": "rocm-7.1.1"})


def candidates():
    for os, via, rocm, rocwmma in product(SYSTEMS, ROUTES, RELEASES, ROCWMMA):
        toolset = {"toolset": "14.44"} if os == "windows-2025" else {}
        yield {"os": os, "via": via, "rocm": rocm, "rocwmma": rocwmma, "targets": ["gfx1100", "gfx1201"], **toolset}


def covering(builds):
    """Few of the builds, such that every pair of values that any of them has is still there."""
    chosen, seen = [], set()
    for build in builds:
        platform = build["os"].startswith("windows")
        route, source = (build["via"], build["rocm"]), str(build["rocwmma"])
        pairs = {("os", build["os"], route), ("source", build["os"], source), (platform, route, source)}
        if not pairs <= seen:
            chosen.append(build)
            seen |= pairs
    return chosen


GPU = {"runner": ["self-hosted", "linux", "x64"]}
HOOKS = {
    "before_configure": ["echo before", {"name": "Mine", "run": "echo mine", "env": {"A": "${{ matrix.id }}"}}],
    "after_build": ["echo one\necho two"],
}
KERNELS = {"url": "https://example.org/kernels.zip", "sha256": "ab" * 32, "targets": ["gfx1103"]}
WHEELS = {"rocm": "7.14.1"}
BOTH = {"linux": LINUX, "windows": WINDOWS}
NIGHTLIES = {
    f"{name}-{via}": base | {"rocm": "nightly", "via": via, "package": {"bundle": "blas"}}
    for name, base in BOTH.items()
    for via in ("wheels", "tarball")
}
ELSEWHERE = {"repository": "ggml-org/llama.cpp", "ref": "latest-release", "submodules": True}
PUBLISHING = {"docker": {"publish": True}, "cache": {"prune": True}}

TOOL = {"tool": {"source": "git+https://example.org/gfxmatrix@v{version}"}}

# Each of the workflow's own switches, as (builds, settings).
SETTINGS = {
    "tool": (BOTH, TOOL | {"mirrors": {"https://pypi.org": "https://proxy.example/pypi"}}),
    "everything": (
        {
            "linux": LINUX | {"gpu_test": GPU, "steps": HOOKS, "env": {"MINE": "a b"}, "packages": ["nodejs"]},
            "zipped": LINUX | {"gpu_test": GPU | {"blocking": False}, "package": {"asset": "a-{tag}.zip"}},
            "windows": WINDOWS | {"gpu_test": {"runner": ["self-hosted", "windows"]}, "steps": HOOKS},
        },
        {"release": {"attest": True, "prerelease": True}, "ci": {"required": True}, **PUBLISHING},
    ),
    "reusable": (
        {"linux": LINUX | {"gpu_test": GPU}, "windows": WINDOWS},
        {"release": {"mode": "reusable", "attest": True, "tag": "commit-count"}, **PUBLISHING},
    ),
    "reusable-raw": (
        {
            "linux": LINUX | {"gpu_test": GPU, "package": {"extra_assets": ["setup-{tag}.run"]}},
            "windows": WINDOWS | {"rocm": "nightly", "package": {"asset": "a-{rocm_series}-{rocm}.zip"}},
        },
        {"release": {"mode": "reusable", "archive": False}},
    ),
    "reusable-elsewhere": (NIGHTLIES, {"project": ELSEWHERE, "release": {"mode": "reusable"}}),
    "nightly": (
        NIGHTLIES,
        {"project": ELSEWHERE, "release": {"schedule": "0 13 * * *", "tag": "source-ref"}, **PUBLISHING},
    ),
    "series": ({"linux": LINUX | {"rocm": "nightly", "package": {"asset": "a-{rocm_series}.zip"}}}, {}),
    "commit-count": (
        BOTH | {"tested": LINUX | {"gpu_test": GPU}},
        {"release": {"branches": ["master"], "schedule": "0 1 * * 1", "tag": "commit-count"}},
    ),
    "next": (BOTH, {"release": {"schedule": "0 1 * * *", "tag": {"from": "next", "first": 1000}}}),
    "rolling": (BOTH, {"release": {"branches": ["main"], "tag": "rolling"}}),
    "no-cache": (BOTH, {"cache": {"enabled": False}, "project": {"directory": "third party/llama"}}),
    "images-only": ({"linux": LINUX | {"in": ["docker"], "dockerfile": {"runtime": "sdk"}}}, PUBLISHING),
    "own-image": ({"linux": LINUX | {"image": "example/builder:1"}}, {}),
    "packages": (
        {
            "backend": WINDOWS | WHEELS | {"package": {"contents": "backend"}},
            "kernels": LINUX | {"targets": ["gfx1103"], "package": {"kernels": KERNELS}},
            "files": LINUX | {"package": {"files": ["docs/*.md"], "extra_assets": ["setup-{tag}.run"]}},
            "waived": LINUX | {"targets": "gfx906", "allow": {"rocblas-kernels": "x"}, "package": {"bundle": "all"}},
            "a": LINUX | {"cmake": {"GGML_RPC": "ON"}},
            "b": LINUX | {"cmake": {"GGML_RPC": "OFF"}},
        },
        {},
    ),
}
