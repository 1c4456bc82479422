"""gfxmatrix explain"""

import textwrap

import click
from click.shell_completion import CompletionItem

from gfxmatrix.check.manual import page
from gfxmatrix.check.registry import documented_rules
from gfxmatrix.cli.main import CannotRun
from gfxmatrix.model.spelling import nearest
from gfxmatrix.report.tables import text_table
from gfxmatrix.report.text import printable


def _complete_rules(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(name) for name in documented_rules() if name.startswith(typed)]


@click.command("explain")
@click.argument("name", required=False, metavar="[RULE]", shell_complete=_complete_rules)
def command(name: str | None) -> None:
    """Print a rule's manual page, or list the rules."""
    rules = documented_rules()
    if name is None:
        click.echo(text_table([[id, rules[id].severity, page(rules[id]).summary] for id in sorted(rules)]))
        return
    rule = rules.get(name.strip("[] ").lower().replace("_", "-"))
    if rule is None:
        match = nearest(name, rules)
        hint = f"Did you mean {match}?" if match else "`gfxmatrix explain` lists them."
        raise CannotRun(f"no rule named {printable(name)} has a page. {hint}")
    summary, details, bad, good = page(rule)
    examples = (
        f"{title}:\n\n{textwrap.indent(text, '    ').rstrip()}" for title, text in (("Bad", bad), ("Good", good))
    )
    heading = click.style(f"{rule.id} ({rule.severity})", bold=True)
    click.echo("\n\n".join(filter(None, (heading, summary, details, *examples))))
