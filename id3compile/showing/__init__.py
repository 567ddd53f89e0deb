"""A tree for people to read: in the terminal, as a diagram, or as a page."""

from importlib import import_module

from id3compile.errors import Id3Error, suggest
from id3compile.model.tree import Tree

# Each format's module and function, which takes the tree and a depth.
FORMATS = {
    "tree": ("text", "draw_tree"),
    "rules": ("text", "list_rules"),
    "mermaid": ("diagrams", "mermaid"),
    "graphviz": ("diagrams", "graphviz"),
    "html": ("pages", "report"),
}
SUFFIXES = {".mmd": "mermaid", ".dot": "graphviz", ".gv": "graphviz", ".html": "html"}


def show(tree: Tree, format: str = "tree", depth: int | None = None) -> str:
    format = SUFFIXES.get(f".{format}", format)
    if format not in FORMATS:
        raise Id3Error(f"There is no format {format!r}. {suggest(format, [*FORMATS, 'gains'])}")
    module, function = FORMATS[format]
    return str(getattr(import_module(f"{__name__}.{module}"), function)(tree, depth))
