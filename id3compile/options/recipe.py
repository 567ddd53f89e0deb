"""One build: its data, its options and its files."""

from pathlib import PurePath
from typing import Annotated, Any

from msgspec import Meta, convert, structs

from id3compile.errors import Id3Error
from id3compile.options.learning import Options
from id3compile.options.output import Output, SqlOptions

_SQL_TARGETS = ("sql", "dbt")


class OutputFile(Output, frozen=True, kw_only=True):
    """A file to generate."""

    target: Annotated[str, Meta(description="What to generate, as for `emit --target`.")] = ""
    path: Annotated[
        str | None, Meta(description="Where to write it. Default: beside the model file.")
    ] = None
    dialect: Annotated[str, Meta(description="The SQL dialect. Default: the model's.")] = ""

    def __post_init__(self) -> None:
        if not (self.target or self.template):
            raise Id3Error("an output needs a `target` or a `template`")
        useless = [] if self.target == "dbt" else ["macro"]
        useless += [] if self.target in _SQL_TARGETS else SqlOptions.__struct_fields__
        for field in structs.fields(self):
            given = getattr(self, field.name) != field.default
            if given and field.name in useless and not self.template:
                raise Id3Error(f"`{field.name}` does nothing for the target {self.target!r}")

    def output(self, dialect: str = "sqlite", templates: str | None = None) -> Output:
        """With the model's settings where it has none of its own."""
        inherited = {"target": self.target or "python", "templates": self.templates or templates}
        if self.template or self.target in _SQL_TARGETS:
            inherited["dialect"] = self.dialect or dialect
        else:
            inherited["dialect"] = Output().dialect
        return convert(_fields(self, Output) | inherited, Output)


class Recipe(Options, frozen=True, kw_only=True):
    data: Annotated[str | None, Meta(description="The file to learn from.")] = None
    out: Annotated[str, Meta(description="The folder for the model file and its outputs.")] = "."
    dialect: Annotated[
        str | None, Meta(description="The SQL dialect. Default: the database's, or sqlite.")
    ] = None
    templates: Annotated[
        str | None, Meta(description="A folder of templates that override the built-in ones.")
    ] = None
    outputs: Annotated[
        tuple[OutputFile, ...], Meta(description="The files to generate beside the model file.")
    ] = tuple(OutputFile(target=target) for target in ("python", "sql", "json"))

    @property
    def in_database(self) -> bool:
        return self.names_rows or self.database is not None

    @property
    def options(self) -> Options:
        return convert(_fields(self, Options), Options)


def make_recipe(options: Options, data: PurePath | None, **others: Any) -> Recipe:
    return Recipe(**structs.asdict(options), data=None if data is None else str(data), **others)


def _fields(settings: Options | Output, kind: type[Options | Output]) -> dict[str, object]:
    return {field.name: getattr(settings, field.name) for field in structs.fields(kind)}
