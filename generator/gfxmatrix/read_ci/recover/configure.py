"""Which commands of a trace configure or start a HIP build."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gfxmatrix.model.found_build import BuildSystem, Define
from gfxmatrix.model.text import Text
from gfxmatrix.model.trace import Command, Trace
from gfxmatrix.read_ci.recover.options import Options, carried_options, cmake_options, is_on, make_options
from gfxmatrix.read_ci.recover.targets import names_targets

_SWITCH = re.compile(r"(?:\w*_)?(?:HIP|HIPBLAS|ROCM)(?:_(?:ENABLED?|BACKEND|SUPPORT|BUILD))?", re.IGNORECASE)
_CHOICE = re.compile(r"\w*(?:BACKENDS?|BUILD_TYPE|RUNTIME|PLATFORM|DEVICE|GPU|API|ACCELERATOR|VENDOR)", re.IGNORECASE)
_HIP_NAME = re.compile(r"(?i)(?:^|[;, /])(?:hip|hipblas|rocm)(?:$|[;, ])")
_OTHER_BACKEND = re.compile(r"\w*_(?:CUDA|CUBLAS|VULKAN|METAL|SYCL|MUSA|OPENCL)")
# ROCm's own libraries, which a job may build before its project.
_LIBRARY = re.compile(r"(?i)rocwmma|rocm-libraries|rocblas|hipblaslt|rccl")
_NOT_CONFIGURING = ("--build", "--install", "-E", "-P", "--version", "--help", "--list-presets")
_NOT_BUILDING = {"clean", "distclean", "install", "--version", "help"}
_HIP_COMPILERS = ("hipcc", "hipcc.bin", "hipcc.bat")
_COMPILER = re.compile(r"(?:amd)?clang.*|hipcc.*|g\+\+|gcc|c\+\+|cc|nvcc")
_SOURCE_FILE = re.compile(r".*\.(?:cu|hip|cpp|cc|cxx)")
_OFFLOAD = ("--offload-arch", "--amdgpu-target")
_PYTHON_TOOL = re.compile(r"python[0-9.]*|py|pip[0-9.]*|uv|pipx|poetry|cibuildwheel|setup\.py")
_FROM_SOURCE = re.compile(
    r"(?i)\.\.?(?:[/\[].*)?|git\+.*|--no-binary.*|-e|/.*(?<!\.txt)(?<!\.whl)|[\w-]*cpp[\w\[\]=.,-]*"
)
_TASK_RUNNERS = ("go", "just", "task", "npm", "npx", "yarn", "pnpm", "tox", "nox", "cargo", "dotnet", "xmake", "gradle")
_PRINTERS = re.compile(r"echo|printf|write-.*|set-content|add-content|out-file|sed|grep|export|docker|podman|\..*")


class Configure(NamedTuple):
    command: Command
    system: BuildSystem
    options: Options
    switch: Text


def configure_commands(trace: Trace) -> list[Configure]:
    commands = [command for command in trace.commands if not command.followed]
    found = [configure for command in commands if (configure := _configure(command))]
    if any(configure.system == "cmake" for configure in found):
        # That make only runs what CMake wrote.
        found = [c for c in found if c.system != "make" or any(c.switch is d.name for d in _given(c.options))]
    return [c for c in found or _by_environment(trace, commands) if c.command.when.order > trace.inherited]


def _given(options: Options) -> Iterator[Define]:
    return (define for define in options.defines if define.origin != "environment")


def _switch(options: Options, *, by_targets: bool) -> Text | None:
    """A switch that is written OFF, or another back end's, outweighs a list of targets."""
    defines = [define for define in options.defines if not define.overridden]
    switches = [define for define in defines if _SWITCH.fullmatch(define.name.chars) and "/" not in define.value.chars]
    for define in switches:
        if is_on(define.value) or (is_on(define.value) is None and define.origin != "environment"):
            return define.name
    for define in defines:
        if _CHOICE.fullmatch(define.name.chars) and _HIP_NAME.search(define.value.chars):
            return define.name
    others = [define for define in defines if _OTHER_BACKEND.fullmatch(define.name.chars) and is_on(define.value)]
    if switches or others or not by_targets:
        return None
    for define in defines:
        is_compiler = define.name.chars == "CMAKE_HIP_COMPILER" or define.value.chars.endswith("hipcc")
        if is_compiler or (names_targets(define.name.chars, define.value) and "gfx" in define.value.chars.lower()):
            return define.name
    return None


def builds_library(command: Command) -> bool:
    places = [word for word in command.arguments if not word.startswith("-D")]
    is_named = any(word.upper().startswith("-DROCWMMA_BUILD") for word in command.arguments)
    return is_named or bool(_LIBRARY.search(" ".join((command.directory.chars, *places))))


def _configure(command: Command) -> Configure | None:
    program, arguments = command.program, command.arguments
    system: BuildSystem
    if program in ("cmake", "cmake3") or (not Text(program).known and any(a[:2] in ("-B", "-S") for a in arguments)):
        if any(word in _NOT_CONFIGURING for word in arguments) or builds_library(command):
            return None
        system, options = "cmake", cmake_options(command)
        switch = _switch(options, by_targets=True)
    elif program in ("make", "gmake", "mingw32-make"):
        goals = {word for word in arguments if word[:1].isalpha() and "=" not in word} | {"--version"} & set(arguments)
        if (goals and goals <= _NOT_BUILDING) or builds_library(command):
            return None
        system, options = "make", make_options(command)
        switch = _switch(options, by_targets=False)
    elif _COMPILER.fullmatch(program) or any(word.startswith(_OFFLOAD) for word in arguments):
        offloads = any(word.startswith(_OFFLOAD) for word in arguments) and not _PRINTERS.fullmatch(program)
        compiles = program in _HIP_COMPILERS and any(map(_SOURCE_FILE.fullmatch, arguments))
        system, options, switch = (
            "compiler",
            Options((), False),
            command.words[0].text if offloads or compiles else None,
        )
    elif program in ("cargo", "maturin", "cross"):
        system, options, switch = "cargo", carried_options(command), _feature(command)
    elif _PRINTERS.fullmatch(program):
        return None
    else:
        options = carried_options(command)
        system = "python" if _PYTHON_TOOL.fullmatch(program) and _builds_wheel(command) else "other"
        in_view = options if system == "python" else Options(tuple(_given(options)), False)
        switch = _switch(in_view, by_targets=system == "python")
        switch = switch or (_holder(command) if system == "python" else None)
    return None if switch is None else Configure(command, system, options, switch)


def _feature(command: Command) -> Text | None:
    if not {"build", "install", "develop", "run", "test"} & set(command.arguments[:2]):
        return None
    for previous, word in zip(command.words, command.words[1:], strict=False):
        is_list = previous.text.chars in ("--features", "-F") or word.text.chars.startswith("--features=")
        if is_list and _HIP_NAME.search(word.text.chars.removeprefix("--features=")):
            return word.text
    return None


def _builds_wheel(command: Command) -> bool:
    arguments = command.arguments
    if command.program in ("cibuildwheel", "setup.py") or {"cibuildwheel", "setup.py"} & set(arguments[:2]):
        return "clean" not in arguments
    if "build" in arguments[:2] and "install" not in arguments:
        return True
    verb = next((index for index, word in enumerate(arguments[:4]) if word in ("install", "wheel")), None)
    return verb is not None and any(map(_FROM_SOURCE.fullmatch, arguments[verb + 1 :]))


def _holder(command: Command) -> Text | None:
    """A variable that names gfx targets to a build that has no switch in view."""
    for name, value in command.environment.items():
        if names_targets(name, value) and "gfx" in value.chars.lower():
            return Text.at(name, value.span)
    return None


def _by_environment(trace: Trace, commands: list[Command]) -> list[Configure]:
    """When nothing shows a build, the last program out of view that was handed HIP's options is taken for it."""
    unread = {gap.when.order - 1 for gap in trace.gaps if gap.kind in ("script", "program")}
    if any(command.program == "cmake" and "--build" in command.arguments for command in commands):
        return []
    for command in reversed(commands):
        installs = _PYTHON_TOOL.fullmatch(command.program) and "install" in command.arguments[:4]
        builds = any(word in ("build", "generate") or "build" in word.rpartition("/")[2] for word in _head(command))
        if installs or (builds and (command.when.order in unread or command.program in _TASK_RUNNERS)):
            options = carried_options(command)
            switch = _switch(options, by_targets=False)
            if switch := switch or (
                None if installs else _switch(make_options(command), by_targets=False) or _holder(command)
            ):
                return [Configure(command, "python" if installs else "other", options, switch)]
    return []


def _head(command: Command) -> list[str]:
    return [word.text.chars.lower() for word in command.words[:3]]
