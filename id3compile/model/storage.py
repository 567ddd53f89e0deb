"""The model file: JSON with a line for each node, and no ids to renumber when one changes."""

import codecs
from pathlib import Path
from typing import Annotated, Any

import msgspec

from id3compile.errors import ModelError
from id3compile.model.column import Column, Label, Value
from id3compile.model.tree import Leaf, Node, Split, Threshold, Tree
from id3compile.model.validation import validate
from id3compile.options import Unknown

FORMAT = "id3compile-model"
VERSION = 1

LARGEST_FILE = 256 * 2**20

_Count = Annotated[int, msgspec.Meta(gt=0, le=2**53)]
_Weight = Annotated[float, msgspec.Meta(gt=0, le=1e300)]


class _Header(msgspec.Struct):
    format: str
    version: int


class _StoredNode(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    column: str | None = None
    thresholds: tuple[Threshold, ...] = ()
    groups: tuple[tuple[Value, ...], ...] = ()
    missing: int | None = None
    fallback: int | None = None
    label: Label | None = None
    counts: dict[str, _Count] = {}
    weights: dict[str, _Weight] = {}
    gains: dict[str, float] = {}


class _StoredTree(_Header, forbid_unknown_fields=True):
    label: str
    classes: tuple[Label, ...]
    unknown: Unknown
    learned: dict[str, Any]
    columns: list[Column]
    nodes: list[_StoredNode]


def json_line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def class_key(label: Label) -> str:
    """A class as a JSON object's key."""
    return label if isinstance(label, str) else str(label).lower()


def dumps(tree: Tree) -> str:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "label": tree.label,
        "classes": tree.classes,
        "unknown": tree.unknown,
        "learned": tree.learned,
    }
    fields = [f'"{key}": {json_line(value)}' for key, value in header.items()]
    for key, items in (("columns", tree.columns.values()), ("nodes", map(_store, tree.nodes))):
        lines = ",".join(f"\n    {json_line(item)}" for item in items)
        fields.append(f'"{key}": [{lines}\n  ]')
    return "{\n  " + ",\n  ".join(fields) + "\n}\n"


def loads(text: str | bytes, origin: str = "The model") -> Tree:
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT or header.version < 1:
            raise ModelError(f"its format is {header.format!r}, version {header.version}")
        if header.version <= VERSION:
            return _restore(msgspec.json.decode(text, type=_StoredTree))
    except (msgspec.DecodeError, ModelError, RecursionError, UnicodeError) as error:
        raise ModelError(
            f"{origin} is damaged or is not a model file: {error}. "
            "Use the NAME.model.json that `id3compile build` writes."
        ) from None
    raise ModelError(
        f"{origin} has format version {header.version}, and this id3compile reads up to "
        f"{VERSION}. Upgrade id3compile."
    )


def read_model(path: Path) -> Tree:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > LARGEST_FILE
            # A pipe has no size, so it is read in pieces, up to the limit.
            content = bytearray()
            while not too_large and (piece := file.read(2**20)):
                content += piece
                too_large = len(content) > LARGEST_FILE
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from None
    if too_large:
        raise ModelError(f"{path} is over {LARGEST_FILE // 2**20} MiB, the limit for a model file.")
    return loads(bytes(content).removeprefix(codecs.BOM_UTF8), str(path))


def _store(node: Node) -> _StoredNode:
    if isinstance(node, Split):
        return _StoredNode(**msgspec.structs.asdict(node))
    return _StoredNode(
        label=node.label,
        counts={class_key(label): count for label, count in node.counts.items()},
        weights={class_key(label): weight for label, weight in node.weights.items()},
    )


def _restore(stored: _StoredTree) -> Tree:
    classes = {class_key(label): label for label in stored.classes}
    nodes: list[Node] = []
    for number, node in enumerate(stored.nodes, 1):
        asks = (
            node.thresholds or node.groups or node.gains or {node.missing, node.fallback} != {None}
        )
        answers = node.counts or node.weights or node.label is not None
        if node.column is not None and node.fallback is not None and not answers:
            branches = node.thresholds, node.groups, node.missing, node.fallback
            nodes.append(Split(node.column, *branches, node.gains))
        elif node.label is not None and node.column is None and not asks:
            if not classes.keys() >= {*node.counts, *node.weights}:
                raise ModelError(f"node {number} counts a class that is not listed")
            counts = {classes[key]: count for key, count in node.counts.items()}
            weights = {classes[key]: weight for key, weight in node.weights.items()}
            nodes.append(Leaf(node.label, counts, weights))
        else:
            raise ModelError(f"node {number} needs either a label, or a column and a fallback")
    columns = {column.name: column for column in stored.columns}
    if len(columns) < len(stored.columns):
        raise ModelError("a column is listed twice")
    tree = Tree(stored.label, stored.classes, columns, nodes, stored.unknown, stored.learned)
    validate(tree)
    return tree
