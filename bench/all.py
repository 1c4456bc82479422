"""Runs every benchmark, and prints the tables of docs/benchmarks.md."""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", help="a checkout of llama.cpp, for the benchmark of lint")
    checkout = parser.parse_args().checkout
    scripts = ("matrix_speed", "command_speed", "lint_speed", "online_speed", "inspect_speed", "limits")
    failed = []
    for name in scripts:
        print(f"\n## {name}\n", flush=True)
        arguments = [checkout] if name == "lint_speed" else []
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]).returncode:
            failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
