"""What `lint` and `import` both take."""

import click

from gfxmatrix.model.spelling import suggestion


def _known_preset(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if not name:
        return None
    from gfxmatrix.catalog.presets import preset_names  # Most runs name none, and need no catalogue to start.

    if name.lower() not in preset_names():
        raise click.BadParameter(suggestion(name, preset_names()))
    return name.lower()


paths_argument = click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False)
)
preset_option = click.option(
    "--preset", metavar="NAME", callback=_known_preset, help="Which project is built, if the files do not show it."
)
version_option = click.option(
    "--project-version",
    metavar="VERSION",
    help="Which revision of the source is built, such as b9000. Default: what the checkout's CMake files show.",
)
