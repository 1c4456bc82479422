"""Installed away from the checkout, gfxmatrix has its templates, data and helper."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gfxmatrix.catalog.presets import preset_names

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repository_of_the_work_tree(folder):
    """A copy, so that what is not yet committed is tested too."""
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "copy"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_then_check_succeed_for_every_preset(tmp_path, origin):
    source = repository_of_the_work_tree(tmp_path / "source")
    requirement = f"git+{source.as_uri()}"
    if origin == "wheel":
        # `build` makes the wheel from the sdist, which proves that too.
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", cwd=source)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(
        sys.executable, "-m", "pip", "--python", tmp_path / "venv", "install", "--no-compile", requirement, cwd=tmp_path
    )

    for preset in preset_names():
        folder = tmp_path / f"empty-{preset}"
        folder.mkdir()
        run(programs / "gfxmatrix", "init", "--preset", preset, cwd=folder)
        assert "up to date" in run(programs / "gfxmatrix", "generate", "--check", cwd=folder)
    assert "pack" in run(sys.executable, "-I", ".gfxmatrix", "--help", cwd=folder)
    assert (f"source: {requirement}@" in (folder / ".github/gfxmatrix.yaml").read_text()) == (origin == "git")
