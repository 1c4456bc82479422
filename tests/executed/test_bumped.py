"""What `bump` leaves behind builds."""

import json

from tests.bump.test_bump import START, STEPS
from tests.executed.package import packages_of
from tests.executed.repository import TARGETS
from tests.lab import events
from tests.lab.downloads import MIRRORS
from tests.lab.rocm import Rocm
from tests.project import MATRIX

# What Windows gets from each bump.
ON_WINDOWS = {"7.2.1": "7.2.0", "7.14.0": "7.14.0", "10.1.0": "10.1.0"}


def test_llama_cpp_releases_on_both_systems_after_each_of_three_bumps(ggml, lab):
    lab.images.rocm(Rocm("7.2.1"))
    lab.downloads.installer(Rocm("7.2.0"))
    lab.downloads.apt(Rocm("7.2.0"))
    for version in ("7.14.0", "10.1.0"):
        for system in ("linux", "windows"):
            lab.downloads.wheels(Rocm(version, system))
    ggml.write(MATRIX, f"{START}mirrors: {json.dumps(MIRRORS)}\n").generate()

    for number, version in enumerate(STEPS):
        assert ggml.run("bump", "--offline", "--to", version).exit_code == 0
        packages = packages_of(ggml.passes(events.push_tag(f"b{number}")))

        windows = ON_WINDOWS[version]
        for name, rocm, library in (("linux", version, "libggml-hip.so"), ("windows", windows, "ggml-hip.dll")):
            assert (packages[name].info["rocm"], packages[name].targets) == (rocm, TARGETS)
            assert packages[name].text_in(library, "hip rocwmma=") == f"hip rocwmma={Rocm(rocm).rocwmma_version}"
    assert [(release.draft, len(release.assets)) for release in lab.github.releases] == [(False, 3)] * len(STEPS)
