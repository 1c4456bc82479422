"""Splits a build into its shape, which decides its steps, and its values, which reach them as variables.

Builds of one shape share a job, so a ROCm version or a target must be a value and never part of the shape.
"""

from functools import lru_cache
from typing import NamedTuple

from gfxmatrix.catalog.presets import Output
from gfxmatrix.model.build import Hook
from gfxmatrix.model.plan import Plan
from gfxmatrix.model.version import NIGHTLY
from gfxmatrix.render.locations import nightly_files, rocm_values, rocwmma_values
from gfxmatrix.render.packing import pack_options, pack_values
from gfxmatrix.resolve.arguments import ENVIRONMENT, Reference, Word, arguments, target_values
from gfxmatrix.resolve.resolved import PlannedBuild, ci_targets
from gfxmatrix.resolve.setup import Setup

_OPTION = "OPTION_"


class Shape(NamedTuple):
    windows: bool
    via: str
    classic: bool
    clang: str
    check_version: bool
    nightly: bool
    nightly_files: tuple[tuple[str, str], ...]
    rocwmma: str
    search_deb: bool
    locked_deb: bool
    build_system: str
    arguments: tuple[Word, ...]
    make_environment: tuple[tuple[str, Word], ...]
    checked: tuple[str, ...]
    goals: tuple[str, ...]
    pack: tuple[tuple[Word, ...], ...]
    packages: tuple[str, ...]
    tools: tuple[str, ...]
    cache: bool
    optional_ccache: bool
    toolset: str
    msvc_arguments: str
    before_configure: tuple[Hook, ...]
    after_build: tuple[Hook, ...]
    clone_latest: bool
    history: bool
    submodules: bool


class Values(NamedTuple):
    """Shell variables, by the step that first needs them."""

    rocm: dict[str, str]
    rocwmma: dict[str, str]
    build: dict[str, str]
    pack: dict[str, str]

    def all(self) -> dict[str, str]:
        return self.rocm | self.rocwmma | self.build | self.pack


def split(
    planned: PlannedBuild, plan: Plan, output: str, variable: frozenset[str] = frozenset()
) -> tuple[Shape, Values]:
    """`output` is ci, release, docker or script. The user's options named in `variable` become values."""
    setup, build = planned.setup, planned.setup.build
    outputs = setup.project.outputs(setup.situation)
    targets = ci_targets(setup) if output == "ci" else build.targets
    bundle = _bundle(setup, output)
    options = _options(setup, variable)
    toolset = build.toolset.value if build.toolset and setup.windows else ""
    rocwmma = rocwmma_values(setup, plan.mirrors, plan.lock)
    shape = Shape(
        windows=setup.windows,
        via=setup.via,
        classic=setup.classic,
        clang=setup.route.clang if setup.route else "bin" if setup.classic else "lib/llvm/bin",
        check_version=_checks_version(setup),
        nightly=setup.rocm == NIGHTLY and setup.via != "system",
        nightly_files=needed_nightly_files(setup, plan, output) if output in ("docker", "script") else (),
        rocwmma=build.rocwmma.value.kind,
        search_deb=build.rocwmma.value.kind == "deb" and not rocwmma["ROCWMMA_URL"].endswith(".deb"),
        locked_deb="ROCWMMA_SHA256" in rocwmma,
        build_system=setup.build_system,
        arguments=options.arguments,
        make_environment=options.make_environment,
        checked=options.checked,
        goals=tuple(outputs.goals),
        pack=pack_options(planned, plan, outputs, output, bundle),
        packages=() if setup.windows else _packages(setup, outputs),
        tools=_tools(setup, bundle),
        cache=plan.cache.enabled,
        optional_ccache=plan.cache.enabled and setup.via == "system",
        toolset=toolset,
        msvc_arguments=f"-arch=x64 -host_arch=x64 -vcvars_ver={toolset}" if toolset else "",
        before_configure=build.before_configure,
        after_build=build.after_build,
        clone_latest=plan.project.ref == "latest-release",
        history=setup.preset.needs_history,
        submodules=setup.project.submodules,
    )
    values = Values(
        rocm_values(setup, plan.mirrors, _needs_kernels(setup, output)),
        rocwmma,
        target_values(setup, [str(target) for target in targets]) | options.values,
        pack_values(planned, output, bundle),
    )
    return shape, values


def resplit(shape: Shape, values: Values, setup: Setup, variable: frozenset[str]) -> tuple[Shape, Values]:
    """What `split` would have given with another `variable`."""
    options = _options(setup, variable)
    kept = {name: value for name, value in values.build.items() if not name.startswith(_OPTION)}
    shape = shape._replace(arguments=options.arguments, make_environment=options.make_environment)
    return shape, values._replace(build=kept | options.values)


class _Options(NamedTuple):
    arguments: tuple[Word, ...]
    make_environment: tuple[tuple[str, Word], ...]
    checked: tuple[str, ...]
    values: dict[str, str]


@lru_cache(maxsize=1024)
def _options(setup: Setup, variable: frozenset[str]) -> _Options:
    values: dict[str, str] = {}
    passed = arguments(setup)
    for index, argument in enumerate(passed):
        if argument.name in variable:
            name = f"{_OPTION}{len(values) + 1}"
            values[name] = str(argument.value[-1])
            passed[index] = argument._replace(value=(*argument.value[:-1], Reference(name)))
    return _Options(
        tuple(a.spelled(setup.build_system) for a in passed if not a.name.startswith(ENVIRONMENT)),
        tuple((a.name.removeprefix(ENVIRONMENT), a.value) for a in passed if a.name.startswith(ENVIRONMENT)),
        tuple(argument.name for argument in passed if argument.checked),
        values,
    )


def needed_nightly_files(setup: Setup, plan: Plan, output: str) -> tuple[tuple[str, str], ...]:
    return nightly_files(setup, plan.mirrors, _needs_kernels(setup, output))


def _needs_kernels(setup: Setup, output: str) -> bool:
    """Compiling needs none, but whatever is going to run with this very ROCm does."""
    return _bundle(setup, output) in ("blas", "all") or output in ("docker", "script")


def _bundle(setup: Setup, output: str) -> str:
    if output == "docker":
        return "none" if keeps_sdk(setup) else "all" if setup.bundle == "all" else "blas"
    return "none" if output == "ci" else setup.bundle


def keeps_sdk(setup: Setup) -> bool:
    """With an image of the user's own, there is no telling which bare image its programs would run on."""
    return setup.build.dockerfile.keep_sdk or setup.system is None or setup.via == "system"


def _checks_version(setup: Setup) -> bool:
    """Elsewhere the version is part of what is downloaded."""
    if setup.rocm.suffix:
        return False
    own_image = setup.via == "container" and setup.build.image is not None
    return setup.via == "system" or own_image or (setup.via == "apt" and not setup.classic)


def _packages(setup: Setup, outputs: Output) -> tuple[str, ...]:
    packages = ["ca-certificates", "curl", "git", "g++", "python3", "patchelf", "zstd"]
    packages += ["make"] if setup.build_system == "make" else ["cmake", "ninja-build"]
    packages += ["ccache"] * setup.project.cache + ["xz-utils"] * (setup.build.rocwmma.value.kind == "deb")
    packages += {"apt": ["gnupg"], "wheels": ["python3-venv"]}.get(setup.via, [])
    return tuple(dict.fromkeys([*packages, *outputs.packages, *(package.value for package in setup.build.packages)]))


def _tools(setup: Setup, bundle: str) -> tuple[str, ...]:
    deb = setup.build.rocwmma.value.kind == "deb"
    downloads = deb or setup.via in ("tarball", "installer")
    tools = ["make"] if setup.build_system == "make" else ["cmake", "ninja"]
    tools += ["git", "zstd"] + ["ccache"] * (setup.project.cache and setup.via != "system")
    if setup.windows:
        return (*tools, "python", *["curl.exe"] * downloads, *["7z"] * deb)
    return (*tools, "python3", *["curl"] * downloads, *["ar"] * deb, *["patchelf"] * (bundle != "none"))
