"""The `id3compile` command."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from id3compile import Id3Error, __version__
from id3compile.cli import commands
from id3compile.cli.parameters import expand_options

# Plain help, as importing rich would double the start-up time.
app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for name in (module.name for module in iter_modules(commands.__path__)):
    app.command()(expand_options(getattr(import_module(f"{commands.__name__}.{name}"), name)))


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"id3compile {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn a decision tree from a table and compile it to verified Python, SQL and JSON rules."""


def main() -> None:
    try:
        app(prog_name="id3compile")
    except Id3Error as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
