from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("system-on-hosted", Severity.WARNING)
def system_on_hosted(setup: Setup) -> Iterator[Problem]:
    """`via: system` needs an installed ROCm, and GitHub's runners have none.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", via: system, runner: ubuntu-24.04, targets: [gfx1100]}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", via: system, runner: [self-hosted, linux], targets: [gfx1100]}
    """
    build = setup.build
    if build.via and setup.via == "system" and setup.hosted and not build.image:
        yield Problem(
            f"the {setup.hosted.name} runner has no ROCm installed",
            Label(build.via.span),
            (Label((build.runner or build.os).span, "hosted by GitHub"),),
            setup.hosted.cite(),
            vary=("via",),
            help="use a self-hosted runner, or an `image` that holds ROCm",
        )
