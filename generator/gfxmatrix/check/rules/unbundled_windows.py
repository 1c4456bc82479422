from collections.abc import Iterator

from gfxmatrix.check.rule import Problem, os_label, rocm_label, rule
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.resolve.setup import Setup


@rule("unbundled-windows", Severity.WARNING)
def unbundled_windows(setup: Setup) -> Iterator[Problem]:
    """A Windows archive built with ROCm 7.9 or later leaves out DLLs that it needs.

    Without its own HIP runtime it loads the driver's, which does not match. Without the BLAS DLLs it lists no GPU,
    runs on the CPU and exits 0, unless users install ROCm themselves.

    Bad:
        windows: {os: windows-2022, rocm: "7.14.1", targets: [gfx1100], package: {bundle: none}}
    Good:
        windows: {os: windows-2022, rocm: "7.14.1", targets: [gfx1100], package: {bundle: blas}}
    """
    bundle, problems = setup.build.package.bundle, setup.catalog.problems
    if bundle is None or not setup.windows or setup.classic or "release" not in setup.outputs:
        return
    at, related = Label(bundle.span), (os_label(setup),)
    if bundle.value == "none":
        message = f"without ROCm {setup.rocm}'s own amdhip64, amd_comgr and rocm_kpack, the driver's runtime is loaded"
        yield Problem(message, at, related, problems["runtime-shadowed"].cite(), vary=("bundle",))
        if "gfx1151-driver-runtime" in setup.release.problems and setup.project.blas and "gfx1151" in setup.covered:
            message = f"rocBLAS {setup.rocm} is reported to fail on gfx1151 with the driver's runtime"
            yield Problem(message, at, (rocm_label(setup),), setup.release.cite("problems"), vary=("bundle",))
    elif bundle.value == "runtime" and setup.project.blas:
        message = "without the BLAS DLLs the program silently runs on the CPU, unless its users install ROCm"
        yield Problem(message, at, related, problems["blas-dlls"].cite(), vary=("bundle",))
