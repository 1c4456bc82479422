from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, rocm_label, rule
from gfxmatrix.model.evidence import UNCONFIRMED
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.version import parse_version
from gfxmatrix.resolve.setup import Setup


@rule("compiler-target", Severity.ERROR, yields_to=("rocblas-kernels",))
def compiler_target(setup: Setup) -> Iterator[Problem]:
    """This ROCm's compiler does not know the target yet, or no longer does.

    AMD's compiler can be ahead of the LLVM whose number it carries, so being too new is an error only for a
    target that is at least two LLVM releases ahead, and otherwise a warning.

    Bad:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx940]}
    Good:
        project: {preset: cmake}
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx942]}
    """
    rocm, llvm = setup.rocm, setup.release.llvm
    for target, processor in setup.processors:
        if processor.removed and rocm >= parse_version(processor.removed):
            message, cite = f"ROCm {rocm}'s compiler no longer knows {target.label}", processor.cite("removed")
        elif processor.doubtful_from and rocm >= parse_version(processor.doubtful_from):
            message = f"AMD was withdrawing {target.label} by ROCm {rocm}, whose compiler may not know it"
            cite = processor.cite("doubtful_from")
        elif processor.llvm > llvm + 1:
            message = f"ROCm {rocm} has LLVM {llvm}, and {target.label} came with LLVM {processor.llvm}"
            cite = processor.cite("llvm").and_also(setup.release.cite("llvm"))
        elif (rocm < parse_version(processor.since)) if processor.since else (processor.llvm >= llvm):
            message = f"it is not known whether ROCm {rocm}'s compiler accepts {target.label}"
            cite = processor.cite("since").weakened(UNCONFIRMED)
        else:
            continue
        yield Problem(message, Label(target.span), (rocm_label(setup),), cite, target, ("rocm", "move-rocm"))
