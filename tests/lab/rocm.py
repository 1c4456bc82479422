"""A stand-in ROCm: AMD's layout and CMake packages around this machine's clang, which really makes device code."""

import fnmatch
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tests.lab import file_tree
from tests.lab.file_tree import Link, Program, Tree
from tests.lab.rocm_libraries import Library, linux_libraries, windows_libraries
from tests.lab.tools import llvm_folder

KERNEL_TARGETS = (
    *("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1102"),
    *("gfx1103", "gfx1150", "gfx1151", "gfx1200", "gfx1201"),
)
# The first ROCm release with each rocWMMA version.
_ROCWMMA = {
    (5, 7, 0): "1.2.0",
    (6, 0, 0): "1.3.0",
    (6, 1, 0): "1.4.0",
    (6, 2, 0): "1.5.0",
    (6, 3, 0): "1.6.0",
    (6, 4, 0): "1.7.0",
    (7, 0, 0): "2.0.0",
    (7, 1, 1): "2.1.0",
    (7, 2, 0): "2.2.0",
    (7, 9, 0): "2.2.1",
    (10, 2, 0): "2.2.2",
}
_HIP_FUNCTIONS = (
    *("__hipRegisterFatBinary", "__hipUnregisterFatBinary", "__hipRegisterFunction", "__hipRegisterVar"),
    *("__hipPushCallConfiguration", "__hipPopCallConfiguration", "hipLaunchKernel", "hipDeviceSynchronize"),
)


def template(name: str, /, **values: object) -> bytes:
    """A file from rocm_files/, with each `@name@` that is given filled in."""
    text = (Path(__file__).with_name("rocm_files") / name).read_text(encoding="utf-8")
    return re.sub(r"@(\w+)@", lambda match: str(values.get(match[1], match[0])), text).encode()


@dataclass(frozen=True)
class Rocm:
    """One ROCm release for one system. From 7.9 on it is laid out as TheRock does.

    `targets` are those that it has BLAS kernels for; it compiles for all that clang knows. `without` plants a
    fault: files that match one of its globs, such as "bin/rocblas.dll" or "lib/rocblas/*", are left out.
    """

    version: str
    system: Literal["linux", "windows"] = "linux"
    targets: tuple[str, ...] = KERNEL_TARGETS
    without: tuple[str, ...] = ()

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3]))

    @property
    def series(self) -> str:
        return "{}.{}".format(*self.numbers)

    @property
    def short_version(self) -> str:
        """The version as in classic apt folders and image tags, which drop a patch number of 0."""
        return self.version.removesuffix(".0")

    @property
    def is_therock(self) -> bool:
        return self.numbers >= (7, 9)

    @property
    def rocwmma_version(self) -> str:
        return _ROCWMMA[max(first for first in _ROCWMMA if first <= self.numbers)]

    def files(self) -> Tree:
        """All of it. The Windows HIP SDK has no rocWMMA."""
        tree = self.sdk_files()
        for target in self.targets:
            tree |= self.kernel_files(target)
        return tree | self.rocwmma_files() if self.system == "linux" or self.is_therock else tree

    def sdk_files(self) -> Tree:
        """The compiler, headers, libraries, CMake packages and licences."""
        tree = self._programs() | self._libraries() | self._cmake_packages()
        major, minor = self._hip_version
        tree["include/hip/hip_runtime.h"] = template("hip_runtime.h", major=major, minor=minor)
        tree["include/hipblas/hipblas.h"] = template("hipblas.h")
        # clang recognises a HIP installation by this file.
        hip_version = f"HIP_VERSION_MAJOR={major}\nHIP_VERSION_MINOR={minor}\nHIP_VERSION_PATCH=0\n".encode()
        tree["share/hip/version" if self.system == "linux" else "bin/.hipVersion"] = hip_version
        if self.system == "linux" or self.is_therock:
            tree[".info/version"] = f"{self.version}{'' if self.is_therock else '-42'}\n".encode()
        for component in ("hip", "hsa-runtime64", "amd_comgr", "rocblas", "hipblas", "hipblaslt", "rocsolver"):
            tree[f"share/doc/{component}/LICENSE.md"] = f"Stand-in licence of {component}\n".encode()
        return self._keep(tree)

    def kernel_files(self, target: str) -> Tree:
        """The BLAS kernels of one target, and the files that all targets share. Only their names are real."""
        base = "lib" if self.system == "linux" else "bin"
        rocblas, hipblaslt = f"{base}/rocblas/library", f"{base}/hipblaslt/library"
        names = [
            f"{rocblas}/TensileLibrary_lazy_{target}.dat",
            f"{rocblas}/Kernels.so-000-{target}{'-xnack-' if target.startswith('gfx9') else ''}.hsaco",
            f"{rocblas}/TensileLibrary_Type_HH_Contraction_l_Ailk_Bljk_Cijk_Dijk_{target}.co",
            f"{rocblas}/TensileLibrary_Type_SS_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback_{target}.hsaco",
            f"{rocblas}/TensileLibrary_Type_SS_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback.dat",
        ]
        if not target.startswith("gfx10"):
            names += [f"{hipblaslt}/TensileLibrary_lazy_{target}.dat", f"{hipblaslt}/extop_{target}.co"]
            names += [f"{hipblaslt}/hipblasltExtOpLibrary.dat"]
        if self.numbers >= (7, 14):
            names += [f".kpack/blas_lib_{target}.kpack"]
        return self._keep({name: f"Stand-in for {name}\n".encode() for name in names})

    def rocwmma_files(self) -> Tree:
        """rocWMMA's headers as installed, the version header included."""
        numbers = zip(("MAJOR", "MINOR", "PATCH"), self.rocwmma_version.split("."), strict=True)
        header = template("rocwmma-version.hpp.in", **{f"rocwmma_VERSION_{part}": value for part, value in numbers})
        headers: Tree = {"rocwmma.hpp": template("rocwmma.hpp"), "rocwmma-version.hpp": header}
        return self._keep(file_tree.under("include/rocwmma", headers))

    def _keep(self, tree: Tree) -> Tree:
        return {name: tree[name] for name in tree if not any(fnmatch.fnmatch(name, glob) for glob in self.without)}

    @property
    def _hip_version(self) -> tuple[int, ...]:
        major, minor, _ = self.numbers
        return (7, 15 + minor) if major >= 10 else (major, minor)

    def _programs(self) -> Tree:
        windows = self.system == "windows"
        suffix = ".exe" if windows else ""
        folder = "bin" if windows and not self.is_therock else "lib/llvm/bin"
        values = {
            "version": self.version,
            "hip_version": "{}.{}".format(*self._hip_version),
            "llvm": llvm_folder(),
            "clang_folder": folder,
            "up": "/".join(".." for _ in folder.split("/")),
            "suffix": suffix,
            "system": self.system,
        }
        tree: Tree = {
            f"bin/{name}{suffix}": Program(template(f"{name}.sh", **values)) for name in ("hipconfig", "hipcc")
        }
        for name, driver in (("clang", "clang"), ("clang++", "clang++"), ("amdclang++", "clang++")):
            tree[f"{folder}/{name}{suffix}"] = Program(template("clang.sh", driver=driver, **values))
        # CMake looks for these beside the compiler.
        for name in ("llvm-ar", "llvm-ranlib", "llvm-rc", "llvm-strip", "llvm-objdump", "llvm-readobj", "lld-link"):
            tree[f"{folder}/{name}{suffix}"] = Program(f'#!/bin/sh\nexec "{llvm_folder()}/{name}" "$@"\n'.encode())
        bitcode = "lib/llvm/amdgcn/bitcode" if self.is_therock else "amdgcn/bitcode"
        tree[f"{bitcode}/README"] = b"The stand-in compiler links no device libraries.\n"
        return tree if windows else tree | {"llvm": Link("lib/llvm")}

    def _libraries(self) -> Tree:
        hip = self._hip_version[0]
        kpack = ("rocm_kpack",) if self.is_therock else ()
        # On both systems the runtime loads comgr late, so no file names it as a dependency.
        if self.system == "windows":
            blas_prefix = "lib" if hip >= 7 and not self.is_therock else ""
            files = {
                "amd_comgr": "amd_comgr.dll" if self.is_therock else f"amd_comgr_{hip - 4}.dll",
                "amdhip64": f"amdhip64_{hip}.dll" if hip >= 6 else "amdhip64.dll",
                "hipblaslt": "libhipblaslt.dll" if hip >= 7 else "hipblaslt.dll",
                "hipblas": f"{blas_prefix}hipblas.dll",
            } | {name: f"{name}.dll" for name in ("rocm_kpack", "rocblas", "rocsolver")}
            below_hip = []
        else:
            sonames = {"amd_comgr": hip - 4, "amdhip64": hip, "hipblaslt": int(hip >= 7), "rocblas": hip - 2}
            sonames |= {"hipblas": hip - 4, "rocsolver": 0, "rocm_kpack": 0}
            files = {name: f"lib{name}.so.{number}" for name, number in sonames.items()}
            below_hip = [Library("rocprofiler-register", "librocprofiler-register.so.0")]
            if self.is_therock:
                below_hip += [Library("rocm_sysdeps_numa", "librocm_sysdeps_numa.so.1", folder="rocm_sysdeps/lib")]
            below_hip += [Library("hsa-runtime64", "libhsa-runtime64.so.1", tuple(each.name for each in below_hip))]
        solver = ("rocsolver",) if self.system == "linux" or self.is_therock else ()
        libraries = (
            *below_hip,
            *(Library(name, files[name]) for name in ("amd_comgr", *kpack)),
            Library("amdhip64", files["amdhip64"], (*kpack, *(each.name for each in below_hip[-1:])), _HIP_FUNCTIONS),
            Library("hipblaslt", files["hipblaslt"], ("amdhip64",)),
            Library("rocblas", files["rocblas"], ("hipblaslt", "amdhip64")),
            Library("rocsolver", files["rocsolver"], ("rocblas",)),
            Library("hipblas", files["hipblas"], ("rocblas", *solver), ("hipblasCreate",)),
        )
        if self.system == "windows":
            return windows_libraries(libraries)
        return file_tree.under("lib", linux_libraries(libraries))

    def _cmake_packages(self) -> Tree:
        version = template("config-version.cmake", version="{}.{}.0".format(*self._hip_version))
        library = "lib{}.so" if self.system == "linux" else "{}.lib"
        configs = {
            name: template(f"{name}-config.cmake", file=library.format("amdhip64")) for name in ("hip", "hip-lang")
        }
        for name in ("hipblas", "hipblaslt", "rocblas"):
            configs[name] = template("blas-config.cmake", name=name, file=library.format(name))
        tree: Tree = {}
        for name, config in configs.items():
            tree[f"lib/cmake/{name}/{name}-config.cmake"] = config
            tree[f"lib/cmake/{name}/{name}-config-version.cmake"] = version
        return tree
