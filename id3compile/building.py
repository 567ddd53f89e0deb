"""A whole build, in memory: data to tree to verified text. Nothing here writes a file."""

from pathlib import Path
from typing import Any, NamedTuple

from id3compile.compiler import Compiled, compile_tree
from id3compile.fitting import fit
from id3compile.model.storage import dumps
from id3compile.model.tree import Tree
from id3compile.options import Options, Output
from id3compile.report import Report
from id3compile.targets.registry import TARGETS


class Build(NamedTuple):
    tree: Tree
    report: Report
    model_path: Path
    compiled: dict[Path, Compiled]

    @property
    def texts(self) -> dict[Path, str]:
        generated = {path: compiled.text for path, compiled in self.compiled.items()}
        return {self.model_path: dumps(self.tree), **generated}


def default_outputs(stem: Path, dialect: str) -> dict[Path, Output]:
    return {
        stem.with_suffix(TARGETS[target].suffix): Output(target=target, dialect=dialect)
        for target in ("python", "sql", "json")
    }


def build_model(
    data: Any, options: Options, model_path: Path, outputs: dict[Path, Output]
) -> Build:
    tree, report = fit(data, options)
    compiled = compile_tree(tree, list(outputs.values()))
    return Build(tree, report, model_path, dict(zip(outputs, compiled, strict=True)))
