"""Reads back what a build produced."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from tests.lab.tools import llvm_folder, require, run
from tests.project import Project


class Package:
    """An archive, unpacked beside itself by another program than the one that wrote it, or a folder."""

    def __init__(self, path: Path) -> None:
        self.path = unpacked = path
        if path.is_file():
            unpacked = Path(tempfile.mkdtemp(dir=next(p for p in path.parents if (p / "settings.json").exists())))
            run(require("bsdtar"), "-xf", path, "-C", unpacked)
        (info,) = [*unpacked.glob("build-info.json"), *unpacked.glob("*/build-info.json")]
        self.root = info.parent
        self.info = json.loads(info.read_text(encoding="utf-8"))
        self.names = {file.relative_to(self.root).as_posix() for file in self.root.rglob("*") if not file.is_dir()}

    @property
    def targets(self) -> list[str]:
        """As `gfxmatrix inspect` reads them from the binaries."""
        return Project(self.root).json("inspect", str(self.path))["targets"]

    @property
    def kernels(self) -> set[str]:
        """The targets that the bundled rocBLAS has files for."""
        return {gfx for name in self.names if "rocblas/library/" in name for gfx in re.findall(r"gfx[0-9a-f]+", name)}

    def objdump_targets(self, name: str) -> list[str]:
        # It writes what it extracts beside its input.
        with tempfile.TemporaryDirectory() as scratch:
            printed = run(llvm_folder() / "llvm-objdump", "--offloading", shutil.copy(self.root / name, scratch))
        return sorted(set(re.findall(r"amdhsa--(gfx[\w:+-]+)", printed.decode())))

    def text_in(self, name: str, start: str) -> str:
        """The C string in a binary that begins with `start`."""
        (found,) = set(re.findall(re.escape(start.encode()) + rb"[ -~]*", (self.root / name).read_bytes()))
        return found.decode()


def packages_of(workflow_run) -> dict[str, Package]:
    """Each uploaded build's archive, by the build's id."""
    return {
        name.removeprefix("rocm-"): Package(path)
        for name, folder in workflow_run.artifacts.items()
        for path in folder.iterdir()
        if path.name.endswith((".zip", ".tar.gz", ".tar.xz", ".tar.zst"))
    }
