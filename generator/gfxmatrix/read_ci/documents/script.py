"""A script by itself, or a pasted command. Its caller is out of view, so its own defaults apply."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from gfxmatrix.model.text import Text
from gfxmatrix.model.trace import WORKSPACE, Platform, Shell, Step, Trace
from gfxmatrix.read_ci import clues
from gfxmatrix.read_ci.evaluate.machine import Machine
from gfxmatrix.read_ci.evaluate.scripts import script_variables
from gfxmatrix.read_ci.project import Project
from gfxmatrix.read_ci.syntax import Function
from gfxmatrix.read_ci.values import NOT_GIVEN

HasBuild = Callable[[Trace], bool]
_SERVES_BOTH = re.compile(r"(?i)\$Is(?:Windows|Linux)\b|\b(?:mingw|msys|cygwin)\w*\"?\*|Windows_NT")
_WINDOWS_SIGN = re.compile(r"(?i)\.exe\b|\b[c-e]:[\\/]|[\"' =]/c/|win_amd64")
_SYSTEM_VARIABLES = {"linux": {"OSTYPE": "linux-gnu", "OS": ""}, "windows": {"OSTYPE": "msys", "OS": "Windows_NT"}}


def read_script(
    project: Project, script: Text, shell: Shell, kind: Literal["script", "snippet"], has_build: HasBuild
) -> Iterator[Trace]:
    platforms: tuple[Platform | None, ...] = ("windows",) if shell == "cmd" else (None,)
    if shell != "cmd" and _SERVES_BOTH.search(script.chars):
        platforms = ("linux", "windows")
    elif shell == "bash" and kind == "script" and not _WINDOWS_SIGN.search(script.chars):
        platforms = ("linux",)
    for platform in platforms:
        trace = _run(Machine(project, platform, "anything"), script, shell, kind)
        if clues.turns_hip_on(script.chars) and not has_build(trace):
            machine = Machine(project, platform, "anything")
            machine.exploring = True
            trace = _run(machine, script, shell, kind)
        yield trace


def _run(machine: Machine, script: Text, shell: Shell, kind: str) -> Trace:
    span = script.cut(0, 1).span
    path = span.file.path
    machine.shell = shell
    machine.recorder.steps.append(Step(path, span, shell, script))
    machine.variables |= script_variables(Text(f"{WORKSPACE}/{path}"), NOT_GIVEN)
    machine.variables |= {
        name: Text(value) for name, value in _SYSTEM_VARIABLES.get(machine.platform or "", {}).items()
    }
    machine.calls.append(f"{WORKSPACE}/{path}")
    machine.run_text(script, shell)
    if machine.exploring:
        _call_unused_functions(machine)
    return machine.recorder.trace(kind=kind, name=path, span=span, platform=machine.platform)


def _call_unused_functions(machine: Machine) -> None:
    """A library's functions, or those that an argument chooses between."""
    called = {command.program for command in machine.recorder.commands}
    unused: list[Function] = [function for name, function in machine.functions.items() if name not in called]
    machine.recorder.assuming = True
    for function in unused:
        if clues.turns_hip_on(function.source):
            machine.flow = ""
            machine.in_subshell(function.body)
