"""What to generate."""

from typing import Annotated

from msgspec import Meta, Struct


class SqlOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    dialect: Annotated[str, Meta(description="The SQL dialect.")] = "sqlite"


class Output(SqlOptions, frozen=True, kw_only=True):
    target: Annotated[
        str, Meta(description="python, sql, json, jsonlogic, javascript, dbt or dict.")
    ] = "python"
    template: Annotated[str | None, Meta(description="A Jinja2 template to render.")] = None
    templates: Annotated[
        str | None, Meta(description="A folder of templates that override the built-in ones.")
    ] = None
