"""How to read a table."""

from typing import Annotated

from msgspec import Meta, Struct


class ReadOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to get cells out of a file. A field with no description is for the library alone."""

    columns: tuple[str, ...] = ()


class TableOptions(ReadOptions, frozen=True, kw_only=True):
    """What the columns are."""

    label: Annotated[str | None, Meta(description="The column to predict. Default: the last.")] = (
        None
    )
    ignore: Annotated[tuple[str, ...], Meta(description="A column to leave out.")] = ()
    keep: Annotated[tuple[str, ...], Meta(description="A column to keep, though like an ID.")] = ()
    categorical: Annotated[tuple[str, ...], Meta(description="A column with no order.")] = ()
