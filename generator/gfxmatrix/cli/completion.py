"""gfxmatrix completion"""

import click
from click.shell_completion import get_completion_class

from gfxmatrix.cli.main import cli


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print a shell completion script.

    \b
    bash, zsh:  eval "$(gfxmatrix completion bash)"
    fish:       gfxmatrix completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(cli, {}, "gfxmatrix", "_GFXMATRIX_COMPLETE").source())
