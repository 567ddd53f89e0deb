"""The library's calls. Heavy imports wait until a call needs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from id3compile import showing
from id3compile.errors import Id3Error
from id3compile.files import write_files
from id3compile.model import nested, storage
from id3compile.model.column import Label
from id3compile.model.interpreter import Interpreter, Record
from id3compile.model.tree import Tree
from id3compile.options import Output, ReadOptions, parse, parse_options
from id3compile.report import Report

if TYPE_CHECKING:
    import polars as pl

    from id3compile.behaviour.difference import Difference
    from id3compile.ir.program import Rule
    from id3compile.scoring.batch import Scorer
    from id3compile.scoring.evaluation import Evaluation


class Model:
    """A decision tree. Get one from `learn`, `load` or `from_dict`."""

    def __init__(self, tree: Tree, report: Report | None = None) -> None:
        self.tree = tree
        # The method, ignored columns and notes of a model that was just learned.
        self.report = report

    def __repr__(self) -> str:
        return f"<Model of {self.label!r}, {len(self.tree.leaves):,} rules>"

    def __str__(self) -> str:
        return self.show().rstrip("\n")

    def _repr_html_(self) -> str:
        from id3compile.showing.pages import notebook

        return notebook(self.tree)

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

    @cached_property
    def _scorer(self) -> Scorer:
        from id3compile.scoring.batch import Scorer

        return Scorer(self.tree)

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
        reading = parse(ReadOptions, options)
        is_path = isinstance(data, str | PathLike)
        is_list = isinstance(data, list | tuple) and not reading.missing
        if is_list and all(isinstance(row, Mapping) for row in data):
            return list(map(self._interpreter.predict, data))
        from id3compile.data.conform import conform
        from id3compile.data.reading import read_batches
        from id3compile.scoring.reading import read_large_batches

        labels: list[Label | None] = []
        for batch in (read_large_batches if is_path else read_batches)(data, reading):
            if is_path or reading.missing:
                batch = conform(batch, self.tree.columns.values(), reading)
            found = self._scorer.labels.take(self._scorer.find_leaves(batch)).tolist()
            if labels:
                labels += found
            else:  # Copying a million labels takes a tenth as long as finding them.
                labels = found
        return labels

    def to_polars(
        self, name: str = "prediction", *, rule: bool = False, probabilities: bool = False
    ) -> pl.Expr:
        """An expression for the label; or, with a rule or probabilities, for a struct of them."""
        from id3compile.scoring.answers import Answers, expression

        return expression(Answers(self.tree, rule, probabilities, name))

    def evaluate(self, data: Any, label: str | None = None, **options: Any) -> Evaluation:
        """Compare the model's answers with a table's labels."""
        from id3compile.data.reading import read_raw
        from id3compile.scoring.testing import evaluate_tree

        reading = parse(ReadOptions, options)
        return evaluate_tree(self.tree, read_raw(data, reading), label, reading)

    def importance(self) -> dict[str, float]:
        """Each column's share of the information that the splits gain, largest first."""
        from id3compile.showing.outline import importance

        return importance(self.tree)

    def show(
        self, format: str = "tree", depth: int | None = None, data: Any = None, **options: Any
    ) -> str:
        """Text: tree, rules, gains, mermaid, graphviz or html. Gains may need the `data`."""
        if depth is not None and depth < 0:
            raise Id3Error("The depth cannot be negative.")
        if format == "gains":
            from id3compile.showing.gains import show_gains

            return show_gains(self.tree, depth, data, options)
        if data is not None:
            raise Id3Error("Only the gains are worked out from data. Add --gains, or leave it out.")
        return showing.show(self.tree, format, depth)

    def emit(self, target: str = "python", **options: Any) -> str:
        """Generated code, run against the interpreter first where this process can run it."""
        from id3compile.compiler import compile_tree

        return compile_tree(self.tree, [parse(Output, {"target": target, **options})])[0].text

    def to_dict(self) -> Any:
        """The textbook form, `{column: {value: subtree or label}}`."""
        return nested.to_nested(self.tree)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """A file that is not one of ours is replaced only with `force`."""
        write_files({Path(path): storage.dumps(self.tree)}, force)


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


def from_sklearn(
    estimator: Any, feature_names: Sequence[str] | None = None, label: str = "label"
) -> Model:
    """Import a fitted `DecisionTreeClassifier`. It gives the same label for every row."""
    from id3compile.sklearn_trees import import_tree

    return Model(import_tree(estimator, feature_names, label))


def cross_validate(
    data: Any, label: str | None = None, *, folds: int = 5, seed: int = 0, **options: Any
) -> Evaluation:
    """How well `learn`, with these options, predicts rows that it has not seen."""
    from id3compile.data.table import read_table
    from id3compile.scoring import testing

    settings = parse_options(label=label, **options)
    if settings.database or settings.names_rows:
        raise Id3Error("Cross-validation needs the rows themselves. Export a sample to a file.")
    return testing.cross_validate(read_table(data, settings), settings, folds, seed)


def diff(
    old: Model | str | PathLike[str],
    new: Model | str | PathLike[str],
    data: Any = None,
    exhaustive: bool = False,
    **options: Any,
) -> Difference:
    """Where two models answer differently; with `data`, also how many of its rows change."""
    from id3compile.behaviour.comparison import compare

    before, after = (m.tree if isinstance(m, Model) else load(m).tree for m in (old, new))
    reading = parse(ReadOptions, options)
    if data is None:
        return compare(before, after, None, exhaustive)
    from id3compile.data.reading import read_raw

    return compare(before, after, read_raw(data, reading), exhaustive)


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
