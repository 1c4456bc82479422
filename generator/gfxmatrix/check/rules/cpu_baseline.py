import re
from collections.abc import Iterator

from gfxmatrix.check.rule import (
    Problem,
    rule,
)
from gfxmatrix.model.finding import Label, Severity
from gfxmatrix.model.source import Located
from gfxmatrix.resolve.arguments import is_true, preset_arguments
from gfxmatrix.resolve.setup import Setup

_EXTENSION = re.compile(r"(GGML|LLAMA)_(SSE42|AVX|AVX2|F16C|FMA|BMI2|AVX_VNNI|AVX512\w*|AMX\w*)")
_MACHINE_FLAG = re.compile(r"(?<!\S)-m(arch=\S+|avx\S*|fma|bmi2|f16c)")


@rule("cpu-baseline", Severity.ERROR, yields_to=("option-conflict",))
def cpu_baseline(setup: Setup) -> Iterator[Problem]:
    """An option or flag changes the instruction set behind the back of `cpu`.

    Turning AVX2 off by hand leaves FMA and BMI2 on, or does nothing, and the program still crashes on Ivy Bridge.
    Going above the baseline is an error; an option that `native` or `all-variants` ignores is a warning.

    Bad:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: ivybridge, flags: -mfma}
    Good:
        linux: {os: ubuntu-24.04, rocm: "7.2.1", targets: [gfx1100], cpu: ivybridge, flags: -Wall}
    """
    build, cite = setup.build, setup.catalog.problems["cpu-flags"].cite()
    if not (setup.variables or build.flags):
        return
    baseline = (Label((build.cpu or build.name).span, f"`cpu: {setup.cpu}`" + ("" if build.cpu else ", the default")),)
    help = "remove it, and choose the baseline with `cpu`"
    for variable in setup.variables:
        if not _EXTENSION.fullmatch(variable.name) or variable.name in preset_arguments(setup):
            continue
        if setup.cpu in ("native", "all-variants"):
            message = f"{variable} does not decide which CPUs can run a `cpu: {setup.cpu}` build"
            yield Problem(message, Label(variable.name_span), baseline, cite, help=help, severity=Severity.WARNING)
        elif setup.build_system == "cmake" and is_true(variable.value):
            message = f"{variable} needs a newer CPU than `cpu: {setup.cpu}` promises"
            yield Problem(message, Label(variable.name_span), baseline, cite, help=help)
    written = [*build.flags, *(Located(v.value, v.span) for v in setup.variables if "FLAGS" in v.name)]
    for flags in written:
        match = _MACHINE_FLAG.search(flags.value)
        if match and setup.cpu != "native" and match[1] not in (f"arch={setup.cpu}", "arch=x86-64"):
            message = f"{match[0]} overrides what `cpu: {setup.cpu}` promises"
            older = setup.cpu in setup.preset.cpus and setup.preset.cpus[setup.cpu].before_haswell
            yield Problem(
                message, Label(flags.span), baseline, cite, help=help, severity=None if older else Severity.WARNING
            )
