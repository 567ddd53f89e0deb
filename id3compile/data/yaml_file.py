"""YAML files: a list of mappings, or `columns` and `rows`. Every scalar is read as it is typed."""

from pathlib import Path

import polars as pl
import yaml

from id3compile.data.raw import RawTable, check_names
from id3compile.errors import DataError

_NULLS = {"", "~", "null", "Null", "NULL"}


def read_yaml(path: Path) -> RawTable:
    try:
        root = yaml.compose(path.read_text(encoding="utf-8-sig"), Loader=yaml.CBaseLoader)
    except yaml.YAMLError as error:
        detail = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise DataError(f"{path} is not valid YAML: {detail}.") from None

    def fail(node: yaml.Node, fault: str) -> DataError:
        return DataError(f"{path}, line {node.start_mark.line + 1}: {fault}.")

    def cell(node: yaml.Node) -> str | None:
        if not isinstance(node, yaml.ScalarNode):
            raise fail(node, "a cell must be one value, not a list or a mapping")
        return None if not node.style and node.value in _NULLS else str(node.value)

    def items(node: yaml.Node) -> list[yaml.Node]:
        if not isinstance(node, yaml.SequenceNode):
            raise fail(node, "expected a list")
        return list(node.value)

    def fields(node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise fail(node, "expected a mapping of column names to values")
        return {str(cell(key)): value for key, value in node.value}

    if root is None:
        raise DataError(f"{path} has no rows.")
    if isinstance(root, yaml.SequenceNode):
        nodes = items(root)
        records = [fields(node) for node in nodes]
        names = list(dict.fromkeys(name for record in records for name in record))
        rows = [[cell(r[name]) if name in r else None for name in names] for r in records]
    else:
        if not isinstance(root, yaml.MappingNode) or set(fields(root)) != {"columns", "rows"}:
            raise fail(root, "write a list of mappings, or the two keys `columns` and `rows`")
        names = [str(cell(node)) for node in items(fields(root)["columns"])]
        check_names(names, str(path))
        nodes = items(fields(root)["rows"])
        rows = [[cell(item) for item in items(node)] for node in nodes]
        for node, row in zip(nodes, rows, strict=True):
            if len(row) != len(names):
                raise fail(node, f"{len(row)} cells, but there are {len(names)} columns")
    frame = pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")
    lines = [node.start_mark.line + 1 for node in nodes]
    return RawTable(frame, str(path), lambda found: [f"line {lines[row]}" for row in found])
