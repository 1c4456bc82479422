"""One Dockerfile per Linux build."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from gfxmatrix.model.plan import Plan
from gfxmatrix.render.locations import pulled_image, repository_url
from gfxmatrix.render.quoting import Quoted, docker, exec_form
from gfxmatrix.render.shape import Shape, Values, keeps_sdk, split
from gfxmatrix.render.steps import Place, Step, shell_fragment, steps
from gfxmatrix.render.templates import render
from gfxmatrix.resolve.downloads import base_image
from gfxmatrix.resolve.resolved import PlannedBuild

_CCACHE = "CCACHE_DIR=/var/cache/ccache CCACHE_COMPILERCHECK=content"
_SEARCH_PATHS = ("CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH")


class Layer(NamedTuple):
    name: str
    instructions: list[str]
    script: Quoted
    delimiter: str = "EOF"
    caches: bool = False
    starts_build_stage: bool = False


def commands(planned: PlannedBuild) -> tuple[str, str]:
    """How to build the image, and how to run it."""
    setup, names = planned.setup, planned.names
    image, preset = f"{setup.project.name.lower()}:{names.image_tag}", setup.preset.image
    run = "docker run --rm -it --device /dev/kfd --device /dev/dri --group-add video"
    if setup.build.dockerfile.entrypoint:
        preset = {}
    run += f" -p 127.0.0.1:{preset['port']}:{preset['port']}" if "port" in preset else ""
    run += f' -v "$PWD/models:/models" {image} {preset["arguments"]}' if preset else f" {image}"
    return f"docker build -f {shlex.quote(names.dockerfile)} -t {image} .", run


def dockerfile(planned: PlannedBuild, plan: Plan) -> str:
    setup, settings = planned.setup, planned.setup.build.dockerfile
    shape, values = split(planned, plan, "docker")
    place = Place(shape.via != "system", image=True, clones=bool(plan.project.repository))
    outputs, image = setup.project.outputs(setup.situation), {} if settings.entrypoint else setup.preset.image
    runtime_image = "" if keeps_sdk(setup) or setup.system is None else pulled_image(setup.system.image, plan)
    packages = (*outputs.runtime_packages, *(("ca-certificates", "curl") if "health" in image else ()))
    install = ""
    if runtime_image and packages:
        install = shell_fragment("install-tools", shape._replace(packages=packages), place)
    build_command, run_command = commands(planned)
    return render(
        "Dockerfile",
        docker=settings,
        build_command=build_command,
        run_command=run_command,
        build_image=pulled_image(base_image(setup), plan),
        own_image=setup.build.image is not None,
        layers=list(_layers(planned, plan, shape, values, place)),
        runtime_image=runtime_image,
        runtime_install=install,
        runtime_env=image.get("env", {}) | {variable.name: variable.value for variable in settings.env},
        title=setup.project.name,
        description=f"{setup.project.name} with ROCm {setup.rocm} for {', '.join(map(str, setup.build.targets))}",
        home_page=repository_url(plan.project.repository, {}) if plan.project.repository else "",
        port=image.get("port"),
        health_check=["curl", "--fail", f"http://localhost:{image['port']}{image['health']}"]
        if "health" in image
        else [],
        entrypoint=settings.entrypoint or outputs.entrypoint,
    )


def _env(variables: dict[str, str], instruction: str = "ENV") -> list[str]:
    return [f"{instruction} {name}={docker(value)}" for name, value in variables.items()]


def _layers(planned: PlannedBuild, plan: Plan, shape: Shape, values: Values, place: Place) -> Iterator[Layer]:
    """Each value is declared just before its first use, so that changing it rebuilds no earlier layer."""
    project, build = plan.project, planned.setup.build
    helper = f"COPY {exec_form([plan.helper.value, '/opt/gfxmatrix'])}"
    every = [step for step in steps(shape, place) if not step.own]
    own = {variable.name: variable.value for variable in build.env}
    rocm = _env(values.rocm)
    if shape.nightly_files:
        rocm = ["ARG ROCM_NIGHTLY=nightly", "ENV ROCM_VERSION=$ROCM_NIGHTLY", *rocm[1:], helper]
    source = _env(
        {"SOURCE_DIR": "/src" if project.directory == "." else f"/src/{project.directory}", "BUILD_DIR": "/build"}
    )
    source += _env({"BUILD_ID": planned.names.id} | values.build | values.pack | own)
    source += [f"ENV {_CCACHE} CCACHE_MAXSIZE={plan.cache.size}"] * shape.cache + [helper] * (not shape.nightly_files)
    declared = {"nightly" if shape.nightly_files else "rocm": rocm, "rocwmma": _env(values.rocwmma)}
    if place.clones:
        origin = {
            "SOURCE_REPOSITORY": repository_url(project.repository, plan.mirrors),
            "SOURCE_REF": project.ref or "HEAD",
        }
        declared["clone"] = [*source, *_env(origin, "ARG"), "ENV CHECKOUT=/src"]
    first_of_build = next(step for step in every if step.key not in ("tools", "nightly", "rocm", "rocwmma"))
    first_with_source = next(step for step in every[every.index(first_of_build) :] if step.key != "clone")
    for step in every:
        if step is first_of_build and not place.clones:
            yield Layer("Copy the source", [*source, "COPY . /src"], Quoted(), starts_build_stage=True)
        if step is first_with_source and build.dockerfile.before_configure:
            yield Layer("The project's own instructions", [build.dockerfile.before_configure], Quoted())
        script = _script(step, shape, place)
        delimiter = "EOF"
        while delimiter in script.split("\n"):
            delimiter += "_"
        caches = shape.cache and step.key in ("configure", "build", "hook")
        instructions = ["WORKDIR $SOURCE_DIR"] if step.key == "hook" else declared.get(step.key, [])
        yield Layer(step.name, instructions, script, delimiter, caches, step.key == "clone")


def _script(step: Step, shape: Shape, place: Place) -> Quoted:
    if not step.exports and step.key != "tools":
        return step.script
    search_paths = tuple(name for name in step.exports if name in _SEARCH_PATHS)
    values = tuple(name for name in step.exports if name not in search_paths)
    return shell_fragment("image-step", shape, place, step=step, values=values, search_paths=search_paths)
