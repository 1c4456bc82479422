"""Two base images made from this machine's installed Debian packages, and kept between test sessions."""

import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tests.lab import file_tree
from tests.lab.file_tree import Tree
from tests.lab.tools import CACHE, SYSTEM_PATH, llvm_folder, require, run

BARE, TOOLCHAIN = "localhost/stand-in-bare", "localhost/stand-in-toolchain"

_TOOLCHAIN_PACKAGES = (
    *("build-essential", "ca-certificates", "ccache", "cmake", "curl", "git", "gnupg", "ninja-build"),
    *("patchelf", "python3", "python3-venv", "xz-utils", "zstd"),
)
_LEFT_OUT = re.compile(r"/usr/share/(doc|man|info|locale)/|/etc/apt/(apt\.conf\.d|sources\.list)")
# What packages make when they are installed, and so do not list.
_UNLISTED = ("/bin", "/sbin", "/lib", "/lib64", "/etc/nsswitch.conf", "/etc/ld.so.cache", "/var/lib/dpkg/info/format")
_DPKG = Path("/var/lib/dpkg")


def buildah_settings(folder: Path, shared: Path | None = None) -> dict[str, str]:
    """The variables that make buildah keep everything in `folder`, and also read the images of `shared`."""
    stores = json.dumps([str(shared / "store")] if shared else [])
    files = {
        "storage.conf": f'[storage]\ndriver = "overlay"\ngraphroot = "{folder}/store"\nrunroot = "{folder}/run"\n'
        f"[storage.options]\nadditionalimagestores = {stores}\n",
        # Asking for buildah's higher default limits fails in a sandbox.
        "containers.conf": '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n',
        "registries.conf": "",
        ".config/containers/policy.json": '{"default": [{"type": "insecureAcceptAnything"}]}',
        "tmp/.keep": "",
    }
    file_tree.write({name: text.encode() for name, text in files.items()}, folder)
    return {
        "CONTAINERS_STORAGE_CONF": f"{folder}/storage.conf",
        "CONTAINERS_CONF": f"{folder}/containers.conf",
        "CONTAINERS_REGISTRIES_CONF": f"{folder}/registries.conf",
        "HOME": str(folder),
        # Cache mounts live here, and must not pass from one lab to the next.
        "TMPDIR": f"{folder}/tmp",
    }


def add_image(settings: dict[str, str], base: str, archive: Path, names: Iterable[str], env: Iterable[str]) -> None:
    """Make an image from `base` and the files of a tar archive."""
    buildah = functools.partial(
        run, "unshare", "--mount", "--net", require("buildah"), env=settings | {"PATH": SYSTEM_PATH}
    )
    container = buildah("from", "--pull=never", base).decode().strip()
    buildah("add", container, archive, "/")
    buildah("config", *(f"--env={entry}" for entry in env), container)
    image = buildah("commit", "--quiet", "--rm", "--format=docker", container).decode().strip()
    buildah("tag", image, *names)


@functools.cache
def shared_store() -> Path:
    """The folder with `BARE` and `TOOLCHAIN`. It is made anew when one of their packages, or this file, changes."""
    installed = _installed_packages()
    llvm = llvm_folder().parent.name.removeprefix("llvm-")
    bare = _with_dependencies(
        installed, ["apt", *(name for name in installed if "\nEssential: yes" in installed[name])]
    )
    compiler = [f"{name}-{llvm}" for name in ("clang", "clang-tools", "lld", "llvm")]
    toolchain = _with_dependencies(installed, [*bare, *_TOOLCHAIN_PACKAGES, *compiler])
    recipe = Path(__file__).read_text() + "".join(installed[name] for name in toolchain)
    folder = CACHE / "images" / hashlib.sha256(recipe.encode()).hexdigest()[:16]

    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "images.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder.parent, ignore_errors=True)
            settings = buildah_settings(folder)
            for image, packages in ((BARE, bare), (TOOLCHAIN, toolchain)):
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    archive = _archive(Path(scratch), {name: installed[name] for name in packages})
                    add_image(settings, "scratch", archive, [image], [f"PATH={SYSTEM_PATH}"])
            (folder / "complete").touch()
    return folder


def _installed_packages() -> dict[str, str]:
    """Each installed package with its paragraph in dpkg's database."""
    paragraphs = (_DPKG / "status").read_text().split("\n\n")
    return {
        each.split()[1]: each for each in paragraphs if re.search(r"^Status: \w+ ok installed$", each, re.MULTILINE)
    }


def _with_dependencies(installed: dict[str, str], wanted: list[str]) -> list[str]:
    def relations(package: str, field: str) -> list[list[str]]:
        lists = re.findall(rf"^{field}: (.*)", installed[package], re.MULTILINE)
        return [re.findall(r"(?:^|\|)\s*([\w.+-]+)", choice) for line in lists for choice in line.split(",")]

    providers = {virtual: name for name in installed for (virtual,) in relations(name, "Provides")}
    providers |= {name: name for name in installed}
    found: set[str] = set()
    pending = [name for name in wanted if name in installed]
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            for choices in relations(name, "(?:Pre-)?Depends"):
                pending += [providers[choice] for choice in choices if choice in providers][:1]
    return sorted(found)


def _archive(scratch: Path, packages: dict[str, str]) -> Path:
    lists = [path for path in (_DPKG / "info").glob("*.list") if path.stem.partition(":")[0] in packages]
    listed = [line for path in lists for line in path.read_text().splitlines()]
    # Packages still list /bin/x, though /bin is a link to /usr/bin.
    real_folder = functools.cache(Path.resolve)
    paths = {real_folder(path.parent) / path.name for path in map(Path, [*listed, *_UNLISTED]) if path.name}
    paths |= {*lists, *(cached for path in paths if path.suffix == ".py" for cached in _bytecode(path))}
    for link in (*Path("/etc/alternatives").iterdir(), *Path("/usr/bin").iterdir()):
        is_alternative = link.is_symlink() and "/etc/alternatives" in f"{link} {link.readlink()}"
        if is_alternative and link.resolve() in paths:
            paths.add(link)
    kept = sorted(str(path).lstrip("/") for path in paths if os.path.lexists(path) and not _LEFT_OUT.match(str(path)))

    own: Tree = {
        "var/lib/dpkg/status": "".join(f"{paragraph}\n\n" for paragraph in packages.values()).encode(),
        "etc/passwd": Path("/usr/share/base-passwd/passwd.master").read_bytes(),
        "etc/group": Path("/usr/share/base-passwd/group.master").read_bytes(),
        "etc/apt/sources.list.d/.keep": b"",
        "usr/local/bin/.keep": b"",
        "opt/.keep": b"",
    }
    archive, tar = scratch / "image.tar", require("tar")
    run(tar, "-cf", archive, "-C", "/", "--no-recursion", "--null", "-T", "-", stdin="\0".join(kept).encode())
    run(tar, "-rf", archive, "-C", file_tree.write(own, scratch / "own"), *own)
    return archive


def _bytecode(source: Path) -> Iterable[Path]:
    return (source.parent / "__pycache__").glob(f"{source.stem}.cpython-*.pyc")
