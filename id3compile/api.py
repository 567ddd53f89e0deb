"""The library's calls. Heavy imports wait until a call needs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from id3compile.files import write_files
from id3compile.model import nested, storage
from id3compile.model.column import Label
from id3compile.model.interpreter import Interpreter, Record
from id3compile.model.tree import Tree
from id3compile.options import Output, ReadOptions, parse, parse_options
from id3compile.report import Report

if TYPE_CHECKING:
    from id3compile.ir.program import Rule


class Model:
    """A decision tree. Get one from `learn`, `load` or `from_dict`."""

    def __init__(self, tree: Tree, report: Report | None = None) -> None:
        self.tree = tree
        # The method, ignored columns and notes of a model that was just learned.
        self.report = report

    def __repr__(self) -> str:
        return f"<Model of {self.label!r}, {len(self.tree.leaves):,} rules>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_text, (storage.dumps(self.tree), self.report)

    @property
    def label(self) -> str:
        return self.tree.label

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.tree.classes

    @cached_property
    def rules(self) -> list[Rule]:
        """One rule for each leaf. They are disjoint, and cover every input unless it abstains."""
        from id3compile.ir.program import flatten

        return flatten(self.tree).rules

    @cached_property
    def _interpreter(self) -> Interpreter:
        return Interpreter(self.tree)

    def predict(self, record: Record) -> Label | None:
        """The label for one record, or None where the model abstains."""
        return self._interpreter.predict(record)

    def predict_proba(self, record: Record) -> dict[Label, float] | None:
        return self._interpreter.predict_proba(record)

    def explain(self, record: Record) -> Rule | None:
        """The rule that fires."""
        leaf = self._interpreter.find_leaf(record)
        return None if leaf is None else self.rules[self.tree.rule_numbers[leaf] - 1]

    def predict_table(self, data: Any, **options: Any) -> list[Label | None]:
        """A label for each row of anything that `learn` takes."""
        if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
            return list(map(self._interpreter.predict, data))
        from id3compile.data.reading import read_raw
        from id3compile.scoring.batch import Scorer

        s = Scorer(self.tree)
        return s.labels.take(s.find_leaves(read_raw(data, parse(ReadOptions, options)))).tolist()

    def emit(self, target: str = "python", **options: Any) -> str:
        """Generated code, run against the interpreter first where this process can run it."""
        if target == "dict":
            from pprint import pformat

            return pformat(self.to_dict(), sort_dicts=False) + "\n"
        from id3compile.compiler import compile_tree

        return compile_tree(self.tree, [parse(Output, {"target": target, **options})])[0].text

    def to_dict(self) -> Any:
        """The textbook form, `{column: {value: subtree or label}}`."""
        return nested.to_nested(self.tree)

    def save(self, path: str | PathLike[str]) -> None:
        write_files({Path(path): storage.dumps(self.tree)})


def _from_text(text: str, report: Report | None) -> Model:
    return Model(storage.loads(text), report)


def learn(data: Any, label: str | None = None, **options: Any) -> Model:
    """Learn a tree from a path, a list of dicts, rows with `columns=`, or a frame.

    The label defaults to the last column. Options are named as on the command line.
    """
    from id3compile.fitting import fit

    return Model(*fit(data, parse_options(label=label, **options)))


def load(path: str | PathLike[str]) -> Model:
    return Model(storage.read_model(Path(path)))


def from_dict(tree: Any, label: str = "label") -> Model:
    """Import the textbook form. It has no counts, so it abstains on unseen values."""
    return Model(nested.from_nested(tree, label))


def entropy(data: Any, label: str | None = None, **options: Any) -> float:
    """The entropy of the label, in bits."""
    from id3compile.data.table import read_table
    from id3compile.learner import memory, textbook

    table = read_table(data, parse_options(label=label, **options))
    return textbook.entropy(memory.MemorySource(table))


def gains(data: Any, label: str | None = None, **options: Any) -> dict[str, float]:
    """Each column's information gain about the label, in bits."""
    from id3compile.data.table import read_table
    from id3compile.learner import memory, textbook

    settings = parse_options(label=label, **options)
    return textbook.gains(memory.MemorySource(read_table(data, settings)), settings)
