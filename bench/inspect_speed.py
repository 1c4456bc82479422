"""Times `gfxmatrix inspect` beside `llvm-objdump --offloading` on a large library, plain and compressed.

Both run as whole processes, in turn, with the input in the page cache. Needs clang, its offload bundler, lld and
llvm-objdump, and about three times the library's size in the temporary folder.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Run, compile_as_pip_would, measure

TARGETS = ("gfx90a:xnack+", "gfx942", "gfx1100", "gfx1201")
CODE_OBJECT_BYTES = 512 << 10
MEGABYTE = 1_000_000
GOAL_SPEEDUP, GOAL_MEGABYTES = 2, 150


def make_library(folder: Path, llvm: str, megabytes: int, compress: bool) -> tuple[Path, int]:
    """Repeats one bundle from the real bundler, as a linker lays out translation units. Returns their number too."""
    ids = ["host-x86_64-unknown-linux-gnu-", *(f"hipv4-amdgcn-amd-amdhsa--{target}" for target in TARGETS)]
    inputs = [f"--input={os.devnull}"]
    for number in range(len(TARGETS)):
        # Sixteen distinct bytes compress to about half.
        code = bytes(random.Random(number).choices(range(16), k=CODE_OBJECT_BYTES))
        (folder / f"{number}.co").write_bytes(code)
        inputs.append(f"--input={number}.co")
    options = ["--type=o", "--bundle-align=4096", f"--targets={','.join(ids)}", *(["--compress"] if compress else [])]
    subprocess.run([f"clang-offload-bundler-{llvm}", *options, *inputs, "--output=bundle"], cwd=folder, check=True)

    count = megabytes * MEGABYTE // (folder / "bundle").stat().st_size + 1
    source = f'.section .hip_fatbin,"a"\n.rept {count}\n.p2align 12\n.incbin "bundle"\n.endr\n'
    (folder / "library.s").write_text(source)
    link = [f"clang-{llvm}", "-shared", "-nostdlib", "-fuse-ld=lld", "library.s", "-o", "library.so"]
    subprocess.run(link, cwd=folder, check=True)
    return folder / "library.so", count


def compare(library: Path, llvm: str, runs: int) -> tuple[list[Run], list[Run]]:
    ours, theirs = [], []
    for _ in range(runs + 1):
        ours.append(measure([sys.executable, "-m", "gfxmatrix", "inspect", str(library), "--format=json"]))
        theirs.append(measure([f"llvm-objdump-{llvm}", "--offloading", str(library)]))
        for extracted in library.parent.glob(f"{library.name}.*"):
            extracted.unlink()
    answers = [json.loads(ours[0].output)["targets"], re.findall(r"amdhsa--(gfx\S+)", theirs[0].output)]
    if any(set(answer) != set(TARGETS) for answer in answers):
        sys.exit(f"the answers differ: {[sorted(set(answer)) for answer in answers]}")
    # The first round only warms the caches.
    return ours[1:], theirs[1:]


def summary(runs: list[Run]) -> str:
    seconds = [run.seconds for run in runs]
    peak = max(run.peak_megabytes for run in runs)
    return f"{statistics.median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f}), {peak:.0f} MB"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--llvm", default="22", help="the suffix of the LLVM programs")
    options = parser.parse_args()
    compile_as_pip_would()

    print("| Library | Bundles | inspect | llvm-objdump | Faster by |\n|---|---|---|---|---|")
    goals_met = True
    for label, compress in (("plain", False), ("compressed", True)):
        with tempfile.TemporaryDirectory() as folder:
            library, count = make_library(Path(folder), options.llvm, options.megabytes, compress)
            ours, theirs = compare(library, options.llvm, options.runs)
            size = library.stat().st_size / MEGABYTE
        speedup = statistics.median(run.seconds for run in theirs) / statistics.median(run.seconds for run in ours)
        print(f"| {size:.0f} MB, {label} | {count} | {summary(ours)} | {summary(theirs)} | {speedup:.1f}x |")
        goals_met &= speedup >= GOAL_SPEEDUP and all(run.peak_megabytes <= GOAL_MEGABYTES for run in ours)
    return 0 if goals_met else 1


if __name__ == "__main__":
    sys.exit(main())
