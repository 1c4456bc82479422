"""The command line of the helper's `pack`, which stages, bundles, checks and archives a build."""

import re
from pathlib import PurePosixPath

from gfxmatrix.catalog.presets import Output
from gfxmatrix.model.plan import Plan
from gfxmatrix.resolve.arguments import Reference, Word, word
from gfxmatrix.resolve.downloads import mirrored
from gfxmatrix.resolve.resolved import PlannedBuild
from gfxmatrix.resolve.setup import Setup

_DESTINATIONS = {
    "ci": ("--output=@WORK@/package.tar.zst",),
    "docker": ("--directory=/package",),
    "release": ("--output=@OUTPUT_DIR@/@ASSET@", "--folder=@ASSET_FOLDER@", "--tag=@TAG@"),
}


def asset_name(planned: PlannedBuild) -> str:
    """A nightly that is already installed is never looked up, so its version stays `nightly`."""
    name = planned.names.asset
    return re.sub(r"\{rocm(_series)?\}", "nightly", name) if planned.setup.via == "system" else name


def with_run_time_names(name: str) -> Word:
    """A name whose remaining placeholders are filled by the shell."""
    variables = {"{tag}": "TAG", "{rocm}": "ROCM_VERSION", "{rocm_series}": "ROCM_SERIES"}
    return tuple(
        Reference(variables[part]) if part in variables else part for part in re.split(r"(\{\w+\})", name) if part
    )


def as_expression(name: str) -> str:
    """The same, filled by GitHub from what the first job has worked out."""
    outputs = {"tag": "tag", "rocm": "nightly", "rocm_series": "series"}
    return re.sub(r"\{(\w+)\}", lambda match: f"${{{{ needs.prepare.outputs.{outputs[match[1]]} }}}}", name)


def _waived_kernels(setup: Setup, bundle: str) -> list[str]:
    waived = [t.processor for t in setup.build.targets if setup.build.waives("rocblas-kernels", t.processor)]
    return list(dict.fromkeys(waived)) if bundle in ("blas", "all") else []


def pack_values(planned: PlannedBuild, output: str, bundle: str) -> dict[str, str]:
    archived = output in ("release", "script")
    values = {"ASSET": asset_name(planned), "ASSET_FOLDER": planned.names.folder} if archived else {}
    waived = _waived_kernels(planned.setup, bundle)
    return values | {"WAIVED_KERNELS": ";".join(waived)} if waived else values


def pack_options(
    planned: PlannedBuild, plan: Plan, outputs: Output, output: str, bundle: str
) -> tuple[tuple[Word, ...], ...]:
    """One tuple per line."""
    setup, package = planned.setup, planned.setup.build.package
    archived = output in ("release", "script")
    lines: list[tuple[Word, ...]] = []

    def ours(*options: str) -> None:
        lines.extend([tuple(map(word, options))] if options else [])

    ours(*_DESTINATIONS["release" if archived else output])
    ours(f"--platform={setup.platform}", "--targets=@TARGETS@", f"--bundle={bundle}", "--rocm-root=@ROCM_PATH@")
    ours(*(f"--files={pattern}" for pattern in outputs.files) if outputs.files else ["--cmake-build=@BUILD_DIR@"])
    ours(*(f"--optional-files={pattern}" for pattern in outputs.optional_files))
    lines += [(("--files=", Reference("SOURCE_DIR"), f"/{pattern}"),) for pattern in package.files]
    for name in planned.names.extra_assets if archived else ():
        lines.append((("--extra=", Reference("SOURCE_DIR"), "/", *with_run_time_names(name)),))
    for start in range(0, len(outputs.require), 3):
        ours(*(f"--require={pattern}" for pattern in outputs.require[start : start + 3]))
    ours(*(f"--provided={pattern}" for pattern in outputs.provided))
    if package.kernels and bundle in ("blas", "all"):
        lines.append(((f"--kernels-url={mirrored(package.kernels.value.url, plan.mirrors)}",),))
        ours(f"--kernels-sha256={package.kernels.value.sha256}")
    if _waived_kernels(setup, bundle):
        ours("--waive-kernels=@WAIVED_KERNELS@")
    ours("--build=@BUILD_ID@", "--source=@SOURCE_DIR@", "--rocm=@ROCM_VERSION@", "--compiler=@HIPCXX@")
    if depth := len(PurePosixPath(plan.project.directory).parts):
        ours(f"--checkout=@SOURCE_DIR@{'/..' * depth}")
    if setup.uses_rocwmma:
        ours("--rocwmma=@ROCWMMA_ORIGIN@", "--rocwmma-include=@ROCWMMA_INCLUDE@")
    ours("--arguments-file=@WORK@/arguments.txt")
    return tuple(lines)
