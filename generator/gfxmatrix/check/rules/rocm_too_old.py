from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.version import Version
from gfxmatrix.resolve.setup import Setup

_MINIMUMS = {"needs_hip_6_1": Version(6, 1), "needs_hip_5_5": Version(5, 5)}


@rule("rocm-too-old", Severity.ERROR)
def rocm_too_old(setup: Setup) -> Iterator[Problem]:
    """The source refuses to configure with a HIP this old.

    Bad:
        linux: {os: ubuntu-22.04, rocm: "5.7.1", targets: [gfx1030]}
    Good:
        linux: {os: ubuntu-22.04, rocm: "6.1.2", targets: [gfx1030]}
    """
    project = setup.project
    for feature, minimum in _MINIMUMS.items():
        if setup.rocm < minimum and project.has(feature) is not False:
            verb = "needs" if project.has(feature) else "may need"
            message = f"{project.title} {verb} ROCm {minimum.series} or later, not {setup.rocm}"
            at = Label(setup.build.rocm.span, "too old")
            yield Problem(message, at, (project.label,), project.cite(feature), vary=("rocm",))
            return
