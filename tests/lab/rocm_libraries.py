"""Compiles the stand-in ROCm libraries: real ELF and PE files that do nothing, with real dependencies."""

import functools
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.lab.file_tree import Link, Program, Tree
from tests.lab.tools import llvm_folder, run

# What CMake passes to every link on Windows.
_WINDOWS_DEFAULT_LIBRARIES = "user32 gdi32 winspool shell32 ole32 oleaut32 uuid comdlg32 advapi32 oldnames"
_WINDOWS_STARTUP = b"""
__declspec(dllimport) void ExitProcess(unsigned);
int _fltused;
int atexit(void (*handler)(void)) { return 0; }
int _DllMainCRTStartup(void *module, unsigned reason, void *reserved) { ExitProcess(0); return 1; }
"""
_WINDOWS_MAIN = b"int main(int, char **); int mainCRTStartup(void) { return main(0, 0); }"


@dataclass(frozen=True)
class Library:
    """One shared library. `file` is its soname or DLL name; `name` is what a linker is given."""

    name: str
    file: str
    needs: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    folder: str = ""


@functools.cache
def linux_libraries(libraries: tuple[Library, ...]) -> Tree:
    """Each library with its soname and linker links, relative to `lib`. List a library after those that it needs."""
    tree: Tree = {}
    runpath = ":".join(sorted({f"$ORIGIN/{library.folder}".rstrip("/") for library in libraries}))
    with tempfile.TemporaryDirectory() as scratch:
        for library in libraries:
            options = ["-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{library.file},-rpath,{runpath}"]
            built = _link(library, Path(scratch), options, output=f"lib{library.name}.so", export="")
            folder = f"{library.folder}/".lstrip("/")
            tree[f"{folder}{library.file}.0.1"] = built
            tree[f"{folder}{library.file}"] = Link(f"{library.file}.0.1")
            tree[f"{folder}lib{library.name}.so"] = Link(library.file)
    return tree


@functools.cache
def windows_libraries(libraries: tuple[Library, ...]) -> Tree:
    """Each DLL in `bin` and its import library in `lib`, and just enough of a C runtime to link against."""
    tree: Tree = {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for file, content in _windows_runtime().items():
            (scratch / file).write_bytes(content)
            tree[f"lib/stand-in-crt/{file}"] = content
        for library in libraries:
            options = ["--target=x86_64-pc-windows-msvc", "-shared", "-nostdlib", "-lmsvcrt", "-lkernel32"]
            options += [f"-Wl,-implib:{library.name}.lib,-Brepro"]
            tree[f"bin/{library.file}"] = _link(library, scratch, options, library.file, "__declspec(dllexport)")
            tree[f"lib/{library.name}.lib"] = (scratch / f"{library.name}.lib").read_bytes()
    return tree


def _link(library: Library, scratch: Path, options: list[str], output: str, export: str) -> Program:
    # A linker records only the dependencies that are used, so each library calls into those that it needs.
    lines = [f"int {_marker(need)}(void);" for need in library.needs]
    calls = "".join(f"{_marker(need)}() + " for need in library.needs)
    lines += [
        f"{export} int {name}(void) {{ return {calls}0; }}" for name in (_marker(library.name), *library.functions)
    ]
    (scratch / "library.c").write_text("\n".join(lines))
    needed = [f"-l{need}" for need in library.needs]
    run(llvm_folder() / "clang", "-fuse-ld=lld", "library.c", "-L.", *options, *needed, "-o", output, cwd=scratch)
    return Program((scratch / output).read_bytes())


def _marker(name: str) -> str:
    return "stand_in_" + re.sub(r"\W", "_", name)


@functools.cache
def _windows_runtime() -> dict[str, bytes]:
    llvm = llvm_folder()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for output, source in (("startup.obj", _WINDOWS_STARTUP), ("main.obj", _WINDOWS_MAIN)):
            compile_c = [llvm / "clang", "--target=x86_64-pc-windows-msvc", "-xc", "-c", "-"]
            run(*compile_c, "-o", output, cwd=scratch, stdin=source)
        run(llvm / "llvm-lib", "-out:msvcrt.lib", "startup.obj", "main.obj", cwd=scratch)
        (scratch / "kernel32.def").write_text("LIBRARY KERNEL32.dll\nEXPORTS\nExitProcess\n")
        run(llvm / "llvm-lib", "-machine:x64", "-def:kernel32.def", "-out:kernel32.lib", cwd=scratch)
        files = {path.name: path.read_bytes() for path in scratch.glob("*.lib")}
    # CMake tries compilers out in the debug configuration.
    files["msvcrtd.lib"] = files["libcmt.lib"] = files["msvcrt.lib"]
    return files | {f"{library}.lib": b"!<arch>\n" for library in _WINDOWS_DEFAULT_LIBRARIES.split()}
