from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.version import parse_version
from gfxmatrix.resolve.setup import Setup


@rule("rocwmma-rocm6", Severity.ERROR)
def rocwmma_rocm6(setup: Setup) -> Iterator[Problem]:
    """llama.cpp b8011 to b8070 carries a workaround for ROCm 7.2 that breaks rocWMMA on ROCm 6.4.4.

    Other 6.x releases are probably affected too, and draw a warning.

    Bad:
        project: {preset: llama.cpp, version: b8070}
        linux: {os: ubuntu-24.04, rocm: "6.4.4", rocwmma: sdk, targets: [gfx1100]}
    Good:
        project: {preset: llama.cpp, version: b8071}
        linux: {os: ubuntu-24.04, rocm: "6.4.4", rocwmma: sdk, targets: [gfx1100]}
    """
    project, known = setup.project, setup.catalog.problems["rocwmma-workaround"]
    if setup.uses_rocwmma and project.has("rocwmma_rocm6_bug") and setup.rocm < parse_version(known.before):
        seen = "rocwmma-workaround" in setup.release.problems
        yield Problem(
            f"rocWMMA in {project.title} is {'' if seen else 'probably '}broken on ROCm {setup.rocm}",
            Label(setup.build.rocwmma.span),
            (project.label, rocm_label(setup)),
            project.cite("rocwmma_rocm6_bug") if seen else known.cite(),
            vary=("rocm", "no-rocwmma"),
            help=f"move the source to {project.preset.features['rocwmma_rocm6_bug'].until} or later",
        )
