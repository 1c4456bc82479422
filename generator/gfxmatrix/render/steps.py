"""The steps of a build. Workflows, Dockerfiles and scripts all wrap this same text."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from gfxmatrix.model.build import Hook, Mapping
from gfxmatrix.render.quoting import Quoted
from gfxmatrix.render.shape import Shape
from gfxmatrix.render.templates import fragment

_CURL_OPTIONS = "-fsSL --retry 4 --retry-all-errors --connect-timeout 30 --speed-time 120"


class Place(NamedTuple):
    """Where the steps run."""

    installs_tools: bool
    sudo: bool = False
    image: bool = False
    # A workflow has checked the source out and resolved the nightly before the job starts.
    clones: bool = False
    extra_arguments: bool = False


class Step(NamedTuple):
    key: str
    name: str
    script: Quoted
    # The variables that later steps read.
    exports: tuple[str, ...] = ()
    privileged: bool = False
    extends_path: bool = False
    own: Mapping | None = None


def shell_fragment(name: str, shape: Shape, place: Place, **more: Hashable) -> Quoted:
    """Builds mostly differ in their options, so the fragments that do not pass them are rendered once."""
    passes_options = name == "configure" or (name == "build" and shape.build_system == "make")
    return _shell_fragment(name, shape if passes_options else shape._replace(arguments=()), place, **more)


@lru_cache(maxsize=1024)
def _shell_fragment(name: str, shape: Shape, place: Place, **more: Hashable) -> Quoted:
    as_root = "as_root " if place.sudo else ""
    quiet = "" if place.image else "env DEBIAN_FRONTEND=noninteractive "
    return fragment(
        f"pwsh/{name}.ps1" if shape.windows else f"bash/{name}.sh",
        shape=shape,
        place=place,
        as_root=Quoted(as_root),
        apt_get=Quoted(f"{as_root}{quiet}apt-get -o Acquire::Retries=4"),
        curl=Quoted(f"curl{'.exe' if shape.windows else ''} {_CURL_OPTIONS}"),
        **more,
    )


@lru_cache(maxsize=512)
def steps(shape: Shape, place: Place) -> tuple[Step, ...]:
    return tuple(_steps(shape, place))


def _steps(shape: Shape, place: Place) -> Iterator[Step]:
    def script(name: str) -> Quoted:
        return shell_fragment(name, shape, place)

    if place.installs_tools:
        yield Step("tools", "Install the build tools", script("install-tools"), privileged=True)
    else:
        yield Step("tools", "Check the build tools", script("check-tools"), ("CCACHE",) * shape.optional_ccache)
    if shape.toolset:
        yield Step("msvc", "Select the MSVC toolset", script("msvc"))
    if shape.nightly_files:
        yield Step("nightly", "Find the newest ROCm nightly", script("nightly"), ("ROCM_VERSION",))
    name = "Find ROCm" if shape.via in ("system", "container") else "Install ROCm"
    yield Step("rocm", name, script(f"rocm-{shape.via}"), _rocm_exports(shape), shape.via == "apt", extends_path=True)
    if shape.rocwmma != "disabled":
        name = "Find rocWMMA" if shape.rocwmma == "sdk" else "Fetch rocWMMA"
        yield Step("rocwmma", name, script(f"rocwmma-{shape.rocwmma}"), ("ROCWMMA_INCLUDE", "ROCWMMA_ORIGIN"))
    if place.clones:
        yield Step("clone", "Fetch the source", script("clone"))
    yield from _hooks(shape.before_configure, "Before configuring")
    if shape.build_system == "cmake":
        yield Step("configure", "Configure", script("configure"))
    if shape.checked:
        yield Step("declared", "Check that the source knows these options", script("declared"))
    yield Step("build", "Build", script("build"))
    yield from _hooks(shape.after_build, "After building")
    yield Step("pack", "Package, and read the GPU targets back", script("pack"))


def _hooks(hooks: tuple[Hook, ...], name: str) -> Iterator[Step]:
    for hook in hooks:
        yield Step("hook", name, Quoted(hook)) if isinstance(hook, str) else Step("own", name, Quoted(), own=hook)


def _rocm_exports(shape: Shape) -> tuple[str, ...]:
    exports = ["ROCM_PATH", "HIP_PATH", "HIP_PLATFORM", "CMAKE_PREFIX_PATH", "HIPCXX"]
    if shape.windows or shape.build_system == "make":
        exports.append("ROCM_CLANG")
    if not shape.classic:
        exports.append("LLVM_PATH" if shape.windows else "LD_LIBRARY_PATH")
    if shape.via == "tarball" or (shape.windows and not shape.classic):
        exports.append("HIP_DEVICE_LIB_PATH")
    return tuple(exports)
