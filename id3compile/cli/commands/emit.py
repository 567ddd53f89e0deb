"""`id3compile emit`"""

import msgspec
import typer

from id3compile.api import load
from id3compile.cli.parameters import ModelPath
from id3compile.options import Output


def emit(model: ModelPath, output: Output) -> None:
    """Print a saved model as code.

    Example: id3compile emit weather.model.json --target sql --dialect postgres
    """
    typer.echo(load(model).emit(**msgspec.structs.asdict(output)).encode(), nl=False)
