"""The resolved builds as a table, as Markdown and as records."""

import re

from gfxmatrix.resolve.arguments import shown
from gfxmatrix.resolve.resolved import PlannedBuild, Resolved

_HEADINGS = ("Build", "OS", "ROCm", "Via", "rocWMMA", "CPU", "In", "Targets")


def build_records(resolved: Resolved) -> list[dict[str, object]]:
    return [_record(planned) for planned in resolved.builds]


def _record(planned: PlannedBuild) -> dict[str, object]:
    setup, names, left_out = planned
    build, released, imaged = setup.build, "release" in setup.outputs, "docker" in setup.outputs
    arguments = shown(setup)
    return {
        "id": names.id,
        "name": build.name.value,
        "group": build.group or None,
        "os": setup.os,
        "rocm": str(setup.rocm),
        "via": setup.via,
        "rocwmma": build.rocwmma.value.kind,
        "rocwmma_version": setup.rocwmma.release.name if setup.uses_rocwmma and setup.rocwmma.release else None,
        "targets": [str(target) for target in build.targets],
        "left_out": [
            {"target": str(e.target), "family": e.target.family, "rule": e.rule, "reason": e.reason} for e in left_out
        ],
        "cpu": setup.cpu,
        "build_system": setup.build_system,
        "cmake_args": arguments if setup.build_system == "cmake" else [],
        "make_args": arguments if setup.build_system == "make" else [],
        "in": list(setup.outputs),
        "runner": list(setup.runner),
        "bundle": setup.bundle,
        "asset": names.asset if released else None,
        "dockerfile": names.dockerfile if imaged else None,
        "image_tag": names.image_tag if imaged else None,
    }


def _row(planned: PlannedBuild) -> tuple[str, ...]:
    setup, source = planned.setup, planned.setup.build.rocwmma.value
    rocwmma = " ".join(filter(None, (source.kind, str(source.deb or source.ref))))
    if setup.uses_rocwmma and setup.rocwmma.release:
        rocwmma += f" ({setup.rocwmma.version})"
    targets = " ".join(map(str, setup.build.targets))
    return planned.names.id, setup.os, str(setup.rocm), setup.via, rocwmma, setup.cpu, " ".join(setup.outputs), targets


def _omissions(resolved: Resolved) -> list[str]:
    return [
        f"{names.id}: {entry.target} of {entry.target.family} is left out, because {entry.reason} [{entry.rule}]"
        for _, names, left_out in resolved.builds
        for entry in left_out
    ]


def plan_table(resolved: Resolved) -> str:
    rows = [_HEADINGS, *map(_row, resolved.builds)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
    omissions = _omissions(resolved)
    return "\n".join([*lines, "", *omissions] if omissions else lines)


def plan_markdown(resolved: Resolved) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", text)

    rows = [_HEADINGS, ("---",) * len(_HEADINGS), *(tuple(map(escaped, _row(p))) for p in resolved.builds)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    omissions = [f"- {escaped(line)}" for line in _omissions(resolved)]
    return "\n".join([*lines, "", *omissions] if omissions else lines)
