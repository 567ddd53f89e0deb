"""Flags that `build`, `check` and `init` share, and the refusal of those that would do nothing."""

from collections.abc import Container
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from id3compile.errors import Id3Error

Data = Annotated[
    Path | None,
    Argument(
        metavar="DATA",
        help="A CSV, TSV, YAML, JSON, JSON Lines, Parquet or xlsx file; - for standard input.",
    ),
]
Name = Annotated[str | None, Option(metavar="TEXT", help="The files' name. Default: the data's.")]
ProjectPath = Annotated[Path, Option("--project", metavar="FILE", help="The project file.")]
Base = Annotated[
    str | None, Option(metavar="COMMIT", help="Measure changes from the models in this git commit.")
]
Everything = Annotated[bool, Option("--all", help="List every finding, not just the first few.")]

PROJECT_FILE = Path("id3compile.yaml")


def flags_given(context: Context) -> list[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]


def refuse_flags(context: Context, useless: Container[str], reason: str) -> None:
    for name in flags_given(context):
        if name in useless:
            raise Id3Error(f"--{name.replace('_', '-')} {reason}")
