"""Splits a stand-in ROCm into the Debian packages and Python wheels that AMD publishes."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Sequence

from tests.lab import file_tree
from tests.lab.apt_repository import Package
from tests.lab.file_tree import Tree
from tests.lab.rocm import Rocm, template

# The number after the hyphen in AMD's package versions. Kept apart from the catalogue, so that it checks it.
_BUILD_NUMBERS = {
    "5.7.1": 98,
    "6.0.0": 91,
    "6.1.0": 82,
    "6.1.2": 119,
    "6.2.4": 139,
    "6.3.0": 39,
    "6.3.1": 48,
    "6.4.0": 47,
    "6.4.1": 83,
    "6.4.2": 120,
    "7.0.0": 38,
    "7.0.1": 42,
    "7.0.2": 56,
    "7.1.0": 20,
    "7.1.1": 38,
    "7.2.0": 43,
    "7.2.1": 81,
    "7.2.3": 90,
}
_RUNTIME_FILE = re.compile(r"\.info/|\.kpack/|share/doc/|lib/(?!cmake/|llvm/)")
_BLAS_FILE = re.compile(r"(lib|bin)/(lib)?(rocblas|hipblas|rocsolver)")


def classic_debs(rocm: Rocm, ubuntu: str) -> list[Package]:
    """`rocm-hip-sdk`, `rocwmma-dev`, and smaller packages that install the libraries without the compiler."""
    root = f"opt/rocm-{rocm.version}"
    suffix = "{}{:02}{:02}".format(*rocm.numbers) + f"-{_BUILD_NUMBERS.get(rocm.version, 1)}~{ubuntu}"
    version = f"{rocm.version}.{suffix}"
    headers = rocm.rocwmma_files()
    runtime, sdk = _split({name: entry for name, entry in rocm.files().items() if name not in headers}, _RUNTIME_FILE)
    return [
        Package("rocm-core", version, file_tree.under(root, runtime), after_install=f"ln -sfn /{root} /opt/rocm"),
        Package("rocwmma-dev", f"{rocm.rocwmma_version}.{suffix}", file_tree.under(root, headers)),
        Package("rocm-hip-sdk", version, file_tree.under(root, sdk), ["rocm-core", "rocwmma-dev"], _touch_clang(root)),
        *(
            Package(name, version, depends=["rocm-core"])
            for name in ("rocm-hip-runtime", "rocm-hip-libraries", "hip-runtime-amd", "hipblas", "rocblas")
        ),
    ]


def therock_debs(rocm: Rocm) -> list[Package]:
    """`amdrocm-core-sdkX.Y` and `amdrocmX.Y`, for all targets or with `-gfxNNNN`, and what they depend on."""
    root, series, version = f"opt/rocm/core-{rocm.series}", rocm.series, f"{rocm.version}-1"
    runtime, sdk = _split(rocm.sdk_files() | rocm.rocwmma_files(), _RUNTIME_FILE)
    kernels = {target: rocm.kernel_files(target) for target in rocm.targets}
    # dpkg lets only one package own a file, so those that name no target go with the libraries.
    runtime |= {name: entry for tree in kernels.values() for name, entry in tree.items() if "gfx" not in name}
    base, compiler = f"amdrocm-runtime{series}", f"amdrocm-core-dev{series}"
    packages = [
        Package(base, version, file_tree.under(root, runtime)),
        Package(compiler, version, file_tree.under(root, sdk), [base], _touch_clang(root)),
        Package(f"amdrocm{series}", version, depends=[f"amdrocm-blas{series}-{target}" for target in kernels]),
        Package(f"amdrocm-core-sdk{series}", version, depends=[compiler, f"amdrocm{series}"]),
    ]
    for target, tree in kernels.items():
        blas = f"amdrocm-blas{series}-{target}"
        own = {name: entry for name, entry in tree.items() if name not in runtime}
        packages += [
            Package(blas, version, file_tree.under(root, own), [base]),
            Package(f"amdrocm{series}-{target}", version, depends=[blas]),
            Package(f"amdrocm-core-sdk{series}-{target}", version, depends=[compiler, blas]),
        ]
    return packages


def wheels(rocm: Rocm) -> Tree:
    """`rocm` and the wheels that its extras name, each as `project/file`. Only the device wheels hold kernels."""
    blas, rest = _split(rocm.sdk_files() | rocm.rocwmma_files(), _BLAS_FILE)
    devel, core = _split(rest, re.compile(r"include/|lib/cmake/"))
    parts = {"core": core, "libraries": blas, "devel": devel}
    parts |= {f"device-{target}": rocm.kernel_files(target) for target in rocm.targets}

    requirements = [f"Requires-Dist: rocm-sdk-core=={rocm.version}", "Provides-Extra: device-all"]
    platform = "linux_x86_64" if rocm.system == "linux" else "win_amd64"
    tree: Tree = {}
    for part, files in parts.items():
        payload = {f"_rocm_sdk_payloads/rocm_sdk_{part.replace('-', '_')}.tar.gz": file_tree.tar_gz(files)}
        tree |= wheel(f"rocm-sdk-{part}", rocm.version, platform, payload)
        requirements.append(f"Provides-Extra: {part}")
        for extra in [part, "device-all"] if part.startswith("device") else [part]:
            requirements.append(f'Requires-Dist: rocm-sdk-{part}=={rocm.version}; extra == "{extra}"')
    command = {
        "rocm_sdk.py": template("rocm_sdk.py"),
        f"rocm-{rocm.version}.dist-info/entry_points.txt": b"[console_scripts]\nrocm-sdk = rocm_sdk:main\n",
    }
    return tree | wheel("rocm", rocm.version, "any", command, requirements)


def _split(tree: Tree, pattern: re.Pattern[str]) -> tuple[Tree, Tree]:
    matching = {name: entry for name, entry in tree.items() if pattern.match(name)}
    return matching, {name: entry for name, entry in tree.items() if name not in matching}


def _touch_clang(root: str) -> str:
    return f"find /{root} -name 'clang*' -exec touch {{}} +"


def wheel(project: str, version: str, platform: str, files: dict[str, bytes], metadata: Sequence[str] = ()) -> Tree:
    stem = f"{project.replace('-', '_')}-{version}"
    lines = ["Metadata-Version: 2.1", f"Name: {project}", f"Version: {version}", *metadata, ""]
    files = files | {
        f"{stem}.dist-info/METADATA": "\n".join(lines).encode(),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-{platform}\n".encode(),
    }
    buffer, record = io.BytesIO(), ""
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(content)}\n"
        archive.writestr(f"{stem}.dist-info/RECORD", f"{record}{stem}.dist-info/RECORD,,\n")
    return {f"{project}/{stem}-py3-none-{platform}.whl": buffer.getvalue()}
