from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rocwmma_remedies, rule
from gfxmatrix.model.evidence import UNCONFIRMED
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-unverified", Severity.WARNING, yields_to=("rocwmma-option", "rocwmma-moving", "rocwmma-deb"))
def rocwmma_unverified(setup: Setup) -> Iterator[Problem]:
    """Which rocWMMA this is, if there is one at all, is not known, so its targets cannot be checked.

    Bad:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "7.12.0", rocwmma: sdk, targets: [gfx1100]}
    Good:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "7.13.0", rocwmma: sdk, targets: [gfx1100]}
    """
    source = setup.build.rocwmma
    if not setup.uses_rocwmma:
        return
    borrowed = source.value.ref != "" and setup.rocwmma.cite.evidence == UNCONFIRMED
    if setup.rocwmma.version == "unknown" or borrowed:
        origin = f"`{source.value.ref}`" if source.value.ref else f"ROCm {setup.rocm} on {setup.platform.title()}"
        yield Problem(
            f"it is not known which rocWMMA {origin} holds",
            Label(source.span, "unverified"),
            () if source.value.ref else (rocm_label(setup),),
            setup.rocwmma.cite,
            vary=rocwmma_remedies(setup)[:-1],
            help="check it and waive the rule",
        )
