from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.spelling import listed
from gfxmatrix.resolve.setup import Setup


@rule("tarball-family", Severity.ERROR, yields_to=("route-unavailable",))
def tarball_family(setup: Setup) -> Iterator[Problem]:
    """The kernels to be bundled are not all in one tarball.

    Before 7.14 there is one tarball per GPU family. Any of them compiles every target, but each has only its own
    family's kernels.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.13.0", targets: [gfx1100, gfx1201]}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.13.0", targets: {gfx110X: [gfx1100], gfx120X: [gfx1201]}}
    """
    if setup.via != "tarball" or setup.route is None or setup.route.multiarch or not setup.ships_kernels:
        return
    families = [family for family in setup.tarball_families if family]
    if len(families) > 1:
        yield Problem(
            f"the kernels for these targets are in separate ROCm {setup.rocm} tarballs: {listed(families, 'and')}",
            Label(setup.build.targets[-1].span),
            (rocm_label(setup),),
            setup.release.cite("families"),
            vary=("rocm",),
            help="make `targets` a mapping with one group per family",
        )
