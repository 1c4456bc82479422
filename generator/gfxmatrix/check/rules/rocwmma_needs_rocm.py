from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.version import parse_version
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-needs-rocm", Severity.ERROR, yields_to=("rocwmma-option",))
def rocwmma_needs_rocm(setup: Setup) -> Iterator[Problem]:
    """rocWMMA's development branch needs a newer ROCm.

    Bad:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "6.3.3", rocwmma: develop, targets: [gfx1100]}
    Good:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "6.4.0", rocwmma: develop, targets: [gfx1100]}
    """
    source = setup.build.rocwmma
    if source.value.ref == "develop":
        home = setup.catalog.rocwmma_homes("develop")[0]
        if setup.rocm < parse_version(home.needs_rocm):
            message = f"rocWMMA's develop branch needs ROCm {home.needs_rocm} or later, not {setup.rocm}"
            cite = home.cite("needs_rocm")
            yield Problem(message, Label(source.span), (rocm_label(setup),), cite, vary=("rocm", "rocwmma"))
