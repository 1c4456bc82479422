"""gfxmatrix init"""

import os
from pathlib import Path

import click

from gfxmatrix.catalog.presets import load_preset, preset_names
from gfxmatrix.cli.checkout import detect_preset
from gfxmatrix.cli.free_paths import job_to_paste
from gfxmatrix.cli.generation import apply, echo_left_out, echo_summary, needed_changes
from gfxmatrix.cli.main import CannotRun
from gfxmatrix.cli.matrix_input import DEFAULT_MATRIX, require_valid
from gfxmatrix.cli.starter import Starter
from gfxmatrix.model.build import OUTPUTS
from gfxmatrix.render.dockerfiles import commands
from gfxmatrix.report.changes import refusal
from gfxmatrix.resolve.resolved import Resolved
from gfxmatrix.write.changes import Change


@click.command("init")
@click.option(
    "--preset", type=click.Choice(preset_names(), case_sensitive=False), help="Default: what this checkout is."
)
@click.option("--gpu", "gpus", multiple=True, metavar="NAME", help="A product, gfx name or family. May be repeated.")
@click.option(
    "--only", multiple=True, type=click.Choice(OUTPUTS, case_sensitive=False), help="Make only this kind of file."
)
def command(preset: str | None, gpus: tuple[str, ...], only: tuple[str, ...]) -> None:
    """Write a matrix to start from, and generate from it.

    It picks the newest verified ROCm that works for the GPUs, and paths that are free. Outside a checkout, the
    builds clone the preset's repository, which is llama.cpp's unless --preset says otherwise.

    \b
    An image for one card, and nothing else:
      gfxmatrix init --gpu "RX 7800 XT" --only docker
    """
    here = Path()
    for existing in (DEFAULT_MATRIX, DEFAULT_MATRIX.with_suffix(".yml")):
        if os.path.lexists(existing):
            raise CannotRun(f"{existing.as_posix()} already exists. Edit it and run `gfxmatrix generate`.")
    if preset:
        chosen = load_preset(preset)
    else:
        has_source = (here / "CMakeLists.txt").is_file() or (here / "Makefile").is_file()
        chosen = detect_preset(here) if has_source else load_preset("llama.cpp")
    starter = Starter(chosen, gpus, only)
    text, checked = starter.matrix()
    resolved = require_valid(checked, False, "no file was written")
    changes, problems = needed_changes(resolved, DEFAULT_MATRIX, here)
    problems += [refusal(change, resolved.plan) for change in changes if change.obstacle]
    require_valid(checked._replace(findings=problems), False, "no file was written")
    changes.insert(0, Change(DEFAULT_MATRIX.as_posix(), None, text))
    apply(changes, here)
    echo_summary(changes, resolved)
    if starter.guessed_from:
        click.echo(
            f"\nThe source's revision is a guess: its options fit {starter.guessed_from}. Set `project.version`."
        )
    if not only:
        echo_left_out(resolved.plan)
    click.echo(_next_steps(resolved))


def _next_steps(resolved: Resolved) -> str:
    text, images = job_to_paste(resolved.plan.release), resolved.builds_in("docker")
    if images:
        text += "\nTo build and run the image:\n\n" + "".join(f"  {line}\n" for line in commands(images[0]))
    return f"{text}\nEdit {DEFAULT_MATRIX.as_posix()}, then run `gfxmatrix generate`."
