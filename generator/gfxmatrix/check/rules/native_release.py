from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("native-release", Severity.WARNING)
def native_release(setup: Setup) -> Iterator[Problem]:
    """A released binary is tuned to the build machine's CPU, and crashes on CPUs that lack its instructions.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: native}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: native, in: [ci]}
    """
    cpu = setup.build.cpu
    if cpu and setup.cpu == "native" and ("release" in setup.outputs or setup.publishes_image):
        yield Problem(
            f"{setup.cpu_setting} publishes binaries that may run only on the build machine's CPU",
            Label(cpu.span),
            cite=setup.catalog.problems["cpu-flags"].cite(),
            vary=("cpu",),
        )
