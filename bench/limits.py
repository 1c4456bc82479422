"""Times how quickly input past each limit is refused."""

import gzip
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from timing import GFXMATRIX, compile_as_pip_would, measure

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.oversized import MATRICES


def archives(folder: Path) -> dict[str, Path]:
    huge = tarfile.TarInfo("a")
    huge.size = 40 << 30
    (folder / "huge.tgz").write_bytes(gzip.compress(huge.tobuf(tarfile.GNU_FORMAT)))
    with gzip.open(folder / "members.tgz", "wb", 1) as file:
        file.writelines([tarfile.TarInfo("a").tobuf()] * 250_000)
    with zipfile.ZipFile(folder / "members.zip", "w") as archive:
        for number in range(60_000):
            archive.writestr(str(number), b"")
    return {
        "32 GiB": folder / "huge.tgz",
        "members, tar": folder / "members.tgz",
        "members, zip": folder / "members.zip",
    }


def main() -> None:
    compile_as_pip_would()
    print("| Command | Limit | Time | Peak memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        cases = [("inspect", limit, path, 2) for limit, path in archives(Path(scratch)).items()]
        for number, (limit, make) in enumerate(MATRICES.items()):
            path = Path(scratch, f"{number}.yaml")
            path.write_text(make())
            cases.append(("validate", limit, path, 1))
        for command, limit, path, status in cases:
            run = measure([GFXMATRIX, command, str(path)], (status,))
            print(f"| {command} | {limit} | {run.seconds * 1000:.0f} ms | {run.peak_megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
