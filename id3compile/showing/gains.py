"""The gains at each split: those that the model holds, or those that a table gives."""

from typing import Any

from id3compile.errors import ModelError
from id3compile.model.tree import Split, Tree
from id3compile.options import parse_options
from id3compile.showing.outline import outline
from id3compile.showing.text import list_gains


def show_gains(tree: Tree, depth: int | None, data: Any, options: dict[str, Any]) -> str:
    if data is not None:
        return _worked_out(tree, depth, data, options)
    splits = {place: node for place, node in enumerate(tree.nodes) if isinstance(node, Split)}
    if not all(split.gains for split in splits.values()):
        raise ModelError(
            "Only a small tree learned with --method id3 holds its gains. "
            "Name the training table with --data to have them worked out."
        )
    return list_gains(tree, {p: (tree.counts[p], s.gains) for p, s in splits.items()}, depth)


def _worked_out(tree: Tree, depth: int | None, data: Any, options: dict[str, Any]) -> str:
    from id3compile.data.reading import read_raw
    from id3compile.scoring.gains import node_gains

    learned = {"label": tree.label, "numeric": tree.learned.get("numeric")}
    listed = [name for name, column in tree.columns.items() if not column.ordered]
    texts = [name for name in listed if tree.columns[name].kind == "text"]
    asked = {"categorical": listed, "text": texts, "keep": list(tree.columns)}
    settings = parse_options(**{**learned, **asked, **options})
    places = {entry.place for entry in outline(tree, depth) if not (entry.leaf or entry.is_cut)}
    return list_gains(tree, node_gains(tree, read_raw(data, settings), settings, places), depth)
