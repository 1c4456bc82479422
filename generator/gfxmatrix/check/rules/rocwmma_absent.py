from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-absent", Severity.ERROR, yields_to=("rocwmma-option", "route-unavailable"))
def rocwmma_absent(setup: Setup) -> Iterator[Problem]:
    """This ROCm install holds no rocWMMA. The Windows HIP SDK up to 7.1 and ROCm 7.9 do not.

    Bad:
        project: {preset: cmake}
        windows: {os: windows-2022, rocm: "6.4.2", rocwmma: sdk, targets: [gfx1100]}
    Good:
        project: {preset: cmake}
        windows: {os: windows-2022, rocm: "6.4.2", rocwmma: deb, targets: [gfx1100]}
    """
    source = setup.build.rocwmma
    if source.value.kind == "sdk" and setup.rocwmma.version == "none":
        install = "the Windows HIP SDK" if setup.windows and setup.classic else "ROCm"
        yield Problem(
            f"{install} {setup.rocm} holds no rocWMMA",
            Label(source.span, "no headers there"),
            (rocm_label(setup),),
            setup.rocwmma.cite,
            vary=("rocwmma", "no-rocwmma"),
        )
