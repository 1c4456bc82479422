"""Finds the programs that tests need, and skips or fails the test when one is missing."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gfxmatrix-lab"
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
QUIET_POWERSHELL = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


def unavailable(reason: str) -> NoReturn:
    """Skip the running test. In CI fail it, because a skip there would hide a broken install."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def find(name: str) -> Path | None:
    """A program from this virtual environment, from scripts/install-tools or from PATH, in that order."""
    folders = [Path(sys.executable).parent, REPOSITORY / ".tools/bin", os.environ.get("PATH", ""), SYSTEM_PATH]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else None


def require(name: str) -> Path:
    """The path of a program without which the running test cannot go on."""
    return find(name) or unavailable(f"{name} is not installed; scripts/test installs it where it can")


@functools.cache
def llvm_folder() -> Path:
    """The `bin` folder of the newest LLVM that scripts/install-tools installs."""
    for version in (22, 19):
        clang = find(f"clang-{version}")
        if clang and all((clang.resolve().parent / name).exists() for name in ("lld", "clang-offload-bundler")):
            return clang.resolve().parent
    unavailable("clang 22 or 19, with lld and clang-tools, is not installed; scripts/test installs it where it can")


def run(*command: str | Path, cwd: Path | None = None, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
    """Run a program that sets the lab up and return its output. A failure carries what it printed."""
    done = subprocess.run(command, cwd=cwd, input=stdin, env=env, capture_output=True, check=False)
    if done.returncode:
        printed = (done.stdout + done.stderr).decode(errors="replace")
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{printed}")
    return done.stdout
