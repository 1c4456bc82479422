from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.evidence import UNCONFIRMED
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-deb", Severity.ERROR, waivable=False, yields_to=("rocwmma-option",))
def rocwmma_deb(setup: Setup) -> Iterator[Problem]:
    """There is no rocwmma-dev package for this ROCm, or its file name is not known.

    The package ends with 7.2. Where only the name is unknown, the build looks it up in the apt index.

    Bad:
        project: {preset: cmake}
        windows: {os: windows-2022, rocm: "7.14.0", rocwmma: deb, targets: [gfx1100]}
    Good:
        project: {preset: cmake}
        windows: {os: windows-2022, rocm: "7.14.0", rocwmma: sdk, targets: [gfx1100]}
    """
    source = setup.build.rocwmma
    if source.value.kind != "deb":
        return
    release = setup.catalog.release(setup.deb_version)
    at, related = Label(source.span), () if source.value.deb else (rocm_label(setup),)
    if release.layout != "classic":
        message = f"there is no rocWMMA .deb for ROCm {setup.deb_version}"
        yield Problem(message, at, related, setup.catalog.layouts["classic"].cite(), vary=("rocwmma",))
    elif not release.deb:
        message = f"no rocWMMA .deb was seen for ROCm {setup.deb_version}, so the build will search the apt index"
        yield Problem(message, at, related, release.cite().weakened(UNCONFIRMED), vary=("rocwmma",))
