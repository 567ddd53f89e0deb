"""`id3compile schema`"""

import typer


def schema() -> None:
    """Print the JSON Schema of id3compile.yaml, for an editor.

    Example: id3compile schema > id3compile.schema.json
    """
    from id3compile.project.schema import schema_text

    typer.echo(schema_text(), nl=False)
