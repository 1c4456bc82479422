"""Times `validate` and `generate` as whole processes, beside importing the libraries that such a tool would use."""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import GFXMATRIX, compile_as_pip_would, in_turn, measure

BASELINE = [sys.executable, "-c", "import click, jinja2, jsonschema, ruamel.yaml"]
SMALL = Path(__file__).parents[1] / "matrices" / "llama.cpp.yaml"
HEAD = "schema: 1\nproject: {preset: llama.cpp, version: b9000}\nbuilds:\n"
VERSIONS = ("6.4.1", "6.4.2", "6.4.3", "7.0.1", "7.0.2", "7.1.0", "7.1.1", "7.2.1")
TARGETS = ("gfx1100", "gfx1101", "gfx1030", "gfx1201", "gfx942", "gfx90a", "gfx908", "gfx1200")


def multiplied() -> str:
    groups = ", ".join(f"g{n}: [{TARGETS[n % 8]}, {TARGETS[(n + 1 + n // 8) % 8]}]" for n in range(16))
    axes = f"os: [ubuntu-22.04, ubuntu-24.04], rocm: [{', '.join(VERSIONS)}]"
    return HEAD + f"  linux: {{{axes}, targets: {{{groups}}}}}\n"


def written_out(rocwmma: str) -> str:
    axes = itertools.product(("ubuntu-22.04", "ubuntu-24.04"), VERSIONS, ("container", "apt"), range(8))
    return HEAD + "".join(
        f"  b{number}:\n    os: {system}\n    rocm: {rocm}\n    via: {via}\n    rocwmma: {rocwmma}\n"
        f"    targets: [{', '.join((TARGETS * 2)[first : first + 4])}]\n    cmake: {{NUMBER: {number}}}\n"
        for number, (system, rocm, via, first) in enumerate(axes)
    )


def generate(matrix: Path, folder: Path, **options):
    """Into an empty folder, so that every file is written."""
    shutil.rmtree(folder, ignore_errors=True)
    return measure([GFXMATRIX, "generate", str(matrix), "--output", str(folder)], **options)


def first_run(matrix: Path, folder: Path):
    """With no compiled templates, which Jinja keeps in the temporary folder."""
    with tempfile.TemporaryDirectory() as empty:
        return generate(matrix, folder, env=os.environ | {"TMPDIR": empty})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    runs = parser.parse_args().runs
    compile_as_pip_would()
    matrices = {
        "small (2 builds)": SMALL.read_text(),
        "256 builds, multiplied": multiplied(),
        "256 builds, written out": written_out("disabled"),
        "256 builds, with errors": written_out("sdk"),
    }
    print("| Matrix | Command | Time | Of the baseline | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        matrix, folder = Path(scratch, "matrix.yaml"), Path(scratch, "out")
        for title, text in matrices.items():
            matrix.write_text(text)
            valid = "errors" not in title
            cases = {
                "baseline": partial(measure, BASELINE),
                "validate": partial(measure, [GFXMATRIX, "validate", str(matrix)], (0 if valid else 1,)),
            }
            if valid:
                cases["generate, first run"] = partial(first_run, matrix, folder)
                cases["generate"] = partial(generate, matrix, folder)
                cases["generate --check"] = partial(
                    measure, [GFXMATRIX, "generate", str(matrix), "-o", str(folder), "--check"]
                )
            results = in_turn(cases, runs)
            for name, run in results.items():
                ratio = run.seconds / results["baseline"].seconds
                print(
                    f"| {title} | {name} | {run.seconds * 1000:.0f} ms | {ratio:.2f}x | {run.peak_megabytes:.0f} MB |"
                )


if __name__ == "__main__":
    main()
