"""Learn from whatever the user calls data, and keep what they should hear about it."""

from typing import Any

from id3compile.data.table import Table, read_table
from id3compile.learner.memory import EncodedTable, MemorySource
from id3compile.learner.training import Training, train
from id3compile.model.tree import Tree
from id3compile.options import Options
from id3compile.report import Report

_CONTRADICTIONS_SHOWN = 5
_LINES_SHOWN = 6

# In a larger noisy table, rows that disagree are expected and not worth naming.
_HAND_KEPT_ROWS = 100


def fit(data: Any, options: Options) -> tuple[Tree, Report]:
    table = data if isinstance(data, Table) else read_table(data, options)
    training = train(MemorySource(table), options)
    notes = [*table.notes, *_contradictions(table, training)]
    ignored = table.ignored | training.ignored
    return training.tree, Report(training.method, training.reason, ignored, notes)


def _contradictions(table: Table, training: Training) -> list[str]:
    if training.method == "pruned" and len(table.targets) > _HAND_KEPT_ROWS:
        return []
    if all(len(leaf.counts) == 1 for leaf in training.tree.leaves.values()):
        return []
    assert isinstance(training.encoded, EncodedTable)
    groups = training.encoded.contradictions()
    notes = []
    for rows in groups[:_CONTRADICTIONS_SHOWN]:
        places = ", ".join(table.locate(rows[:_LINES_SHOWN]))
        more = f" and {len(rows) - _LINES_SHOWN:,} more" if len(rows) > _LINES_SHOWN else ""
        notes.append(f"Same inputs, different labels: {places}{more}.")
    if len(groups) > len(notes):
        notes.append(f"{len(groups) - len(notes):,} more sets of rows contradict each other.")
    return notes
