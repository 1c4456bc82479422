"""Times every command that needs no other input than a matrix, at three sizes."""

import argparse
import itertools
import shutil
import tempfile
from functools import partial
from pathlib import Path

from timing import GFXMATRIX, Run, compile_as_pip_would, in_turn, measure

SIZES = (2, 24, 240)
TARGETS = ("gfx1030", "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201")
MATRIX = ".github/gfxmatrix.yaml"
COMMANDS = (
    "validate",
    "plan",
    "generate --check",
    "script --build b0",
    "bump --offline --dry-run",
    f"diff {MATRIX}",
    "lock",
    "lint",
    "gpu 7800xt",
    "support",
    "explain rocwmma-cdna",
)
OUTSIDE_A_PROJECT = ("gpu 7800xt", "support", "explain rocwmma-cdna", "init --preset llama.cpp")


def matrix_text(builds: int) -> str:
    """On wheels and with no Dockerfile there is nothing to pin, so `lock` asks no server."""
    rows = itertools.cycle(itertools.product(itertools.combinations(TARGETS, 3), ("ubuntu-24.04", "windows-2022")))
    return "schema: 1\nproject: {preset: llama.cpp, version: b9000}\nbuilds:\n" + "".join(
        f"  b{number}:\n    os: {system}\n    rocm: 7.14.0\n    in: [ci, release]\n"
        f"    targets: [{', '.join(targets)}]\n"
        for number, (targets, system) in zip(range(builds), rows, strict=False)
    )


def in_empty_folder(command: str, folder: Path) -> Run:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return measure([GFXMATRIX, *command.split()], cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    compile_as_pip_would()
    with tempfile.TemporaryDirectory() as scratch:
        cases = {(c, 0): partial(in_empty_folder, c, Path(scratch, "empty")) for c in OUTSIDE_A_PROJECT}
        for size in SIZES:
            root = Path(scratch, str(size))
            (root / MATRIX).parent.mkdir(parents=True)
            (root / MATRIX).write_text(matrix_text(size))
            measure([GFXMATRIX, "generate"], cwd=root)
            cases |= {(c, size): partial(measure, [GFXMATRIX, *c.split()], cwd=root) for c in COMMANDS}
        results = in_turn(cases, runs)
    print(f"| Command | No project | {' | '.join(f'{size} builds' for size in SIZES)} | Peak memory |")
    print("|---" * (len(SIZES) + 3) + "|")
    for command in dict.fromkeys((*COMMANDS, *OUTSIDE_A_PROJECT)):
        row = [results.get((command, size)) for size in (0, *SIZES)]
        times = " | ".join(f"{run.seconds * 1000:.0f} ms" if run else "" for run in row)
        print(f"| `{command.split()[0]}` | {times} | {max(run.peak_megabytes for run in row if run):.0f} MB |")


if __name__ == "__main__":
    main()
