"""`muehle help`."""

from typing import cast

import click


@click.command()
@click.argument("name", metavar="[COMMAND]", required=False)
def command(name: str | None) -> None:
    """List the commands, or explain one COMMAND and its options."""
    context = click.get_current_context().find_root()
    if name and (wanted := cast(click.Group, context.command).get_command(context, name)):
        context = click.Context(wanted, context, name)
    click.echo(context.get_help())
