from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("old-cpu", Severity.NOTE)
def old_cpu(setup: Setup) -> Iterator[Problem]:
    """CPUs older than Haswell or Zen are outside AMD's requirements for ROCm, which include PCIe atomics.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: ivybridge}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: avx2}
    """
    cpu, baseline = setup.build.cpu, setup.preset.cpus.get(setup.cpu)
    if cpu and baseline and baseline.before_haswell:
        yield Problem(
            f"`cpu: {setup.cpu}` serves CPUs that AMD does not support ROCm on",
            Label(cpu.span),
            cite=setup.catalog.problems["old-cpu"].cite(),
            help="the program will start there, but the GPU may not be found",
        )
