from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.evidence import UNCONFIRMED
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.version import parse_version
from gfxmatrix.resolve.setup import Setup


@rule("msvc-cmath", Severity.ERROR, yields_to=("route-unavailable",))
def msvc_cmath(setup: Setup) -> Iterator[Problem]:
    """Visual Studio 2026's <cmath> collides with clang's device overloads, and every HIP file fails to compile.

    It is an error with HIP SDK 7.1 and older. The first ROCm with LLVM's fix is not known, so later ones warn.

    Bad:
        windows: {os: windows-2025, rocm: "7.1.1", targets: [gfx1100]}
    Good:
        windows: {os: windows-2025, rocm: "7.1.1", toolset: "14.44", targets: [gfx1100]}
    """
    build, known = setup.build, setup.catalog.problems["msvc-cmath"]
    msvc = build.toolset.value if build.toolset else setup.hosted.msvc if setup.hosted else ""
    if not setup.windows or not msvc or _minor(msvc) < _minor(known.msvc):
        return
    certain = setup.rocm_known and setup.rocm < parse_version(known.before)
    verb = "cannot" if certain else "may fail to"
    rocm = f"ROCm {setup.rocm}" if setup.rocm_known else "ROCm"
    yield Problem(
        f"{rocm}'s clang {verb} compile with MSVC {msvc} on {setup.runner[0]}",
        Label((build.toolset or build.runner or build.os).span, f"MSVC {msvc}"),
        (rocm_label(setup),) if setup.rocm_known else (),
        known.cite() if certain else known.cite().weakened(UNCONFIRMED),
        vary=("runner" if build.runner else "os", "toolset"),
    )


def _minor(toolset: str) -> int:
    return int(toolset.split(".")[1])
