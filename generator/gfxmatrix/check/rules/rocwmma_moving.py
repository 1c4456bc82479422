import re
from collections.abc import Iterator

from gfxmatrix.catalog.catalog import tagged_release
from gfxmatrix.check.rule import (
    Problem,
    rule,
)
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-moving", Severity.WARNING)
def rocwmma_moving(setup: Setup) -> Iterator[Problem]:
    """rocWMMA comes from a branch, so the same commit of your project builds differently from day to day.

    Bad:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", rocwmma: develop, targets: [gfx1100]}
    Good:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", rocwmma: {git: rocm-7.2.1}, targets: [gfx1100]}
    """
    source = setup.build.rocwmma
    ref = source.value.ref
    if ref and not tagged_release(ref) and not re.fullmatch("[0-9a-fA-F]{40}", ref):
        yield Problem(
            f"rocWMMA's `{ref}` is neither a release tag nor a full commit hash, so it can move and cannot be checked",
            Label(source.span, "not reproducible"),
            cite=setup.catalog.problems["rocwmma-moving"].cite(),
            vary=("rocwmma",),
            help="give a release tag or a full hash as `{git: REF}`",
        )
