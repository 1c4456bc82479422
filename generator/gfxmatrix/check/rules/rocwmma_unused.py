from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.spelling import listed
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-unused", Severity.WARNING, yields_to=("unknown-target",))
def rocwmma_unused(setup: Setup) -> Iterator[Problem]:
    """rocWMMA is enabled, but ggml uses it on none of these targets.

    Bad:
        project: {preset: llama.cpp, version: b9000}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", rocwmma: sdk, targets: [gfx1030]}
    Good:
        project: {preset: llama.cpp, version: b9000}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", rocwmma: sdk, targets: [gfx1030, gfx1100]}
    """
    build = setup.build
    all_known = len(setup.processors) == len(build.targets) > 0
    # Groups share one setting, and a group of older GPUs among them is no mistake.
    if setup.uses_rocwmma and all_known and not build.group and not any(setup.rocwmma_targets()):
        message = f"rocWMMA does nothing for {listed([target.label for target in build.targets], 'and')}"
        yield Problem(message, Label(build.rocwmma.span, "no target has matrix cores"), vary=("no-rocwmma",))
