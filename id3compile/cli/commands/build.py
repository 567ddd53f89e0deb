"""`id3compile build`"""

from pathlib import Path
from typing import Annotated

import typer

from id3compile.options import Options


def build(
    data: Annotated[Path, typer.Argument(help="A CSV or YAML file.")],
    options: Options,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path(),
    name: Annotated[str | None, typer.Option(help="The files' name. Default: the data's.")] = None,
    dialect: Annotated[str, typer.Option(help="The SQL dialect.")] = "sqlite",
) -> None:
    """Learn rules from a table; write the model, Python, SQL and JSON.

    Example: id3compile build weather.csv --label play --out rules
    """
    from id3compile.building import build_model, default_outputs
    from id3compile.cli.summary import summarise
    from id3compile.files import write_files
    from id3compile.naming import importable_name

    stem = out / importable_name(name or data.stem)
    built = build_model(
        data, options, stem.with_suffix(".model.json"), default_outputs(stem, dialect)
    )
    write_files(built.texts)
    typer.echo(summarise(built))
