"""Groups builds into a workflow's jobs."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gfxmatrix.model.plan import Plan
from gfxmatrix.render.locations import pulled_image
from gfxmatrix.render.packing import as_expression, asset_name
from gfxmatrix.render.shape import Shape, Values, resplit, split
from gfxmatrix.render.steps import Place, Step, shell_fragment, steps
from gfxmatrix.resolve.downloads import base_image
from gfxmatrix.resolve.resolved import PlannedBuild
from gfxmatrix.resolve.setup import Setup

_WORKSPACE = "${{ github.workspace }}"
_COLUMNS = {"BUILD_ID": "id", "ROCM_VERSION": "rocm"}
_RESERVED_IDS = ("prepare", "publish", "rocm-ci", "prune-caches")


class Workflow(NamedTuple):
    """What a job needs to know of the workflow around it."""

    output: str
    reusable: bool = False
    condition: str = ""
    raw_uploads: bool = False


class Job(NamedTuple):
    id: str
    builds: list[PlannedBuild]
    title: str
    condition: str
    runner: tuple[str, ...]
    timeout: int
    rows: list[dict[str, str]]
    env: dict[str, str]
    shell: str
    steps: list[Step]
    frees_disk: bool
    in_container: bool
    caches_sdk: bool
    cache_key: str
    first_compiling_step: str
    upload_columns: list[str]


class JobIds:
    """A job is named after its first build's entry, so that it keeps its name when a version changes."""

    def __init__(self) -> None:
        self._taken = set(_RESERVED_IDS)

    def claim(self, name: str) -> str:
        base = re.sub(r"[^A-Za-z0-9_-]", "_", name if name[0].isalpha() else f"build-{name}")
        candidate, number = base, 1
        while candidate.lower() in self._taken:
            number += 1
            candidate = f"{base}-{number}"
        self._taken.add(candidate.lower())
        return candidate


def in_container(setup: Setup) -> bool:
    """A hosted runner's own userland serves only when it is the one that is asked for."""
    if setup.windows:
        return False
    other_userland = setup.via != "system" and setup.hosted is not None and setup.hosted.system != setup.os
    return setup.via == "container" or setup.build.image is not None or other_userland


def may_be_hosted(runner: Iterable[str]) -> bool:
    return "self-hosted" not in map(str.lower, runner)


def build_jobs(builds: Sequence[PlannedBuild], plan: Plan, workflow: Workflow, ids: JobIds) -> list[Job]:
    groups: dict[object, list[tuple[PlannedBuild, Shape, Values]]] = {}
    for planned in builds:
        setup = planned.setup
        shape, values = split(planned, plan, workflow.output, frozenset(v.name for v in setup.variables))
        # A caller chooses among entries, and only a whole job can be skipped.
        entry = setup.build.name.value if workflow.reusable else ""
        key = (shape, entry, setup.runner, setup.timeout, setup.build.env, in_container(setup))
        groups.setdefault(key, []).append((planned, shape, values))
    return [_job(members, plan, workflow, ids) for members in groups.values()]


def _job(members: list[tuple[PlannedBuild, Shape, Values]], plan: Plan, workflow: Workflow, ids: JobIds) -> Job:
    builds = [planned for planned, _, _ in members]
    setup = builds[0].setup
    if setup.variables:
        # The user's options stay in the script, where they are easiest to read, unless the builds differ in them.
        shared = set.intersection(*(set(planned.setup.variables) for planned in builds))
        differing = frozenset(variable.name for variable in setup.variables if variable not in shared)
        members = [(planned, *resplit(shape, values, planned.setup, differing)) for planned, shape, values in members]
    shape, contained = members[0][1], in_container(setup)
    caches_sdk = shape.cache and shape.via == "installer" and may_be_hosted(setup.runner)
    variables = [_variables(planned, values, plan, contained) for planned, _, values in members]
    rows = [{_COLUMNS.get(name, name.lower()): value for name, value in row.items()} for row in variables]
    for row, planned in zip(rows, builds, strict=True):
        row |= {"cache_key": _cache_key(planned.setup, row)} if shape.cache else {}
        row |= {"sdk_key": f"rocm-sdk-{planned.setup.release.installer}"} if caches_sdk else {}
        row |= _uploads(planned) if workflow.raw_uploads else {}
    env = {name: f"${{{{ matrix.{column} }}}}" for name, column in zip(variables[0], rows[0], strict=False)}
    env |= {"ROCM_VERSION": "${{ needs.prepare.outputs.nightly }}"} if shape.nightly else {}
    place = Place(
        shape.via != "system", sudo=not contained, extra_arguments=workflow.reusable and shape.build_system == "cmake"
    )
    entry = setup.build.name.value
    return Job(
        id=ids.claim(entry),
        builds=builds,
        title="${{ matrix.id }}" if workflow.output == "ci" else "Build ${{ matrix.id }}",
        condition=f"contains(needs.prepare.outputs.builds, ',{entry},')" if workflow.reusable else workflow.condition,
        runner=setup.runner,
        timeout=setup.timeout,
        rows=rows,
        env=env | _folders(plan, workflow, place) | {variable.name: variable.value for variable in setup.build.env},
        shell="pwsh" if shape.windows else "bash in-container {0}" if contained else "bash",
        steps=[_wrapped(step, shape, place, not index) for index, step in enumerate(steps(shape, place))],
        frees_disk=not shape.windows and may_be_hosted(setup.runner) and (contained or shape.via != "system"),
        in_container=contained,
        caches_sdk=caches_sdk,
        cache_key="${{ matrix.cache_key }}" + ("-${{ env.ROCM_VERSION }}" if shape.nightly else ""),
        first_compiling_step="configure" if shape.build_system == "cmake" else "build",
        upload_columns=list(_uploads(builds[0])) if workflow.raw_uploads else [],
    )


def _uploads(planned: PlannedBuild) -> dict[str, str]:
    """One column per asset. Extra assets are part of a build's shape, so every row of a job has the same ones."""
    extra = {f"extra_file_{number}": name for number, name in enumerate(planned.names.extra_assets, 1)}
    return {column: as_expression(name) for column, name in ({"file": asset_name(planned)} | extra).items()}


def _variables(planned: PlannedBuild, values: Values, plan: Plan, contained: bool) -> dict[str, str]:
    image = {"IMAGE": pulled_image(base_image(planned.setup), plan)} if contained else {}
    return {"BUILD_ID": planned.names.id} | image | values.all()


def _cache_key(setup: Setup, row: dict[str, str]) -> str:
    """The same in CI and release wherever they compile the same, and never the same across ROCm versions."""
    inputs = (row["targets"], setup.via, str(setup.build.rocwmma.value), row.get("image", ""), setup.build.name.value)
    return f"rocm-ccache-{setup.os}-{setup.rocm}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:10]}"


def _folders(plan: Plan, workflow: Workflow, place: Place) -> dict[str, str]:
    checkout = "/source" if plan.project.repository else ""
    if workflow.reusable and not checkout:
        checkout = "${{ inputs.ref != '' && '/source' || '' }}"
    directory = "" if plan.project.directory == "." else f"/{plan.project.directory}"
    env = {
        "SOURCE_DIR": f"{_WORKSPACE}{checkout}{directory}",
        "BUILD_DIR": f"{_WORKSPACE}/build-rocm",
        "HELPER": f"{_WORKSPACE}/{plan.helper.value}",
    }
    env |= {"CCACHE_DIR": f"{_WORKSPACE}/.ccache"} if plan.cache.enabled else {}
    if workflow.output == "release":
        env |= {"OUTPUT_DIR": f"{_WORKSPACE}/rocm-assets", "TAG": "${{ needs.prepare.outputs.tag }}"}
    return env | {"EXTRA_ARGUMENTS": "${{ inputs.cmake-args }}"} if place.extra_arguments else env


def _wrapped(step: Step, shape: Shape, place: Place, first: bool) -> Step:
    """Adds what only a workflow needs: the runner's folders, sudo, and handing variables to later steps."""
    if step.own:
        return step
    exports = step.exports
    if first:
        exports = ("WORK", *["CCACHE_BASEDIR"] * shape.cache, *["SDK_DIR"] * (shape.via == "installer"), *exports)
    return step._replace(script=shell_fragment("workflow-step", shape, place, step=step, first=first, exports=exports))
