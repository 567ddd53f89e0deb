"""Accuracy and size of the learned trees, beside other learners. docs/learning.md has the method.

    python benchmarks/accuracy.py [SHARED] [--only tables|limits|jobs|rules] [--seed N]

SHARED holds data/tables, data/peers.csv and tools/make_table.py.
"""

import argparse
import csv
import random
import runpy
from pathlib import Path
from statistics import geometric_mean, mean

import accuracy_jobs
import numpy as np
import polars as pl

import id3compile

FOLDS = 5
SETTINGS = {
    "pruned": {"method": "pruned"},
    "auto": {},
    "effort high": {"method": "pruned", "effort": "high"},
}


def tables(shared, seed):
    """Each table's figures, then the summary. The peers' figures are for seed 0."""
    results = {name: {} for name in SETTINGS}
    print(f"{'':16}", *(f"{name:>16}" for name in SETTINGS))
    for path in _table_paths(shared):
        for name, options in SETTINGS.items():
            results[name][path.stem] = _cross_validate(path, seed, _ours, **options)
        print(f"{path.stem:16}", *(_pair(*found[path.stem]) for found in results.values()))
    peers = {}
    with open(shared / "data" / "peers.csv", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            figures = float(row["accuracy"]), float(row["leaves"])
            peers.setdefault(row["peer"], {})[row["table"]] = figures
    print(f"\n{'':16} accuracy  leaves")
    for name, found in (peers | results).items():
        print(f"{name:16}", _summary(found.values()))


def limits(shared, seed):
    print(f"{'max_leaves':16} {'id3compile':>16} {'scikit-learn':>16}")
    for most in (4, 8, 16, 32):
        found = [
            [_cross_validate(path, seed, learner, max_leaves=most) for path in _table_paths(shared)]
            for learner in (_ours, _scikit_learn)
        ]
        print(f"{most:<16}", *map(_summary, found))


def jobs(shared, seed):
    """Default options on generated tables."""
    seeds = range(100 * seed, 100 * seed + 10)
    for name in ("rate_card", "routing", "eligibility", "log"):
        sizes = (2000, 20_000) if name == "log" else (120, 600, 5000)
        frames = [getattr(accuracy_jobs, name)(rows, s) for rows in sizes for s in seeds]
        missed = sum(len(frame) - _right(id3compile.learn(frame), frame) for frame in frames)
        print(f"{name}: {missed} rows missed in {len(frames)} tables")
    surveys = [accuracy_jobs.survey(60 + n % 10 * 10, 1000 * seed + n) for n in range(200)]
    pruned = sum(id3compile.learn(survey).report.method == "pruned" for survey in surveys)
    print(f"survey: {pruned} of {len(surveys)} pruned")
    train, test = (accuracy_jobs.postcodes(50_000, 2 * seed + n) for n in (1, 2))
    print(f"postcodes: {_right(id3compile.learn(train), test) / len(test):.1%} right")
    train, test = (accuracy_jobs.fraud(50_000, 2 * seed + n) for n in (1, 2))
    for class_weight in (None, "balanced"):
        print(f"fraud, class_weight {class_weight}:", _fraud_figures(train, test, class_weight))


def rules(shared, seed):
    """A hidden tree of 256 leaves, with noise that caps accuracy at 93.3%."""
    make_table = runpy.run_path(shared / "tools" / "make_table.py")["make_table"]
    train, test = (make_table(rows, seed, 10, 10, 8, 3, 0.1, 0) for rows in (1_000_000, 200_000))
    for effort in ("low", "normal", "high"):
        model = id3compile.learn(train, effort=effort)
        print(f"effort {effort:9}", _pair(100 * _right(model, test) / len(test), len(model.rules)))


def _table_paths(shared):
    return sorted((shared / "data" / "tables").glob("*.csv"))


def _cross_validate(path, seed, learner, **options):
    frame = pl.read_csv(path, infer_schema_length=None)
    order = list(range(len(frame)))
    random.Random(seed).shuffle(order)
    fold_of = np.argsort(order) % FOLDS
    found = [learner(frame, fold_of == fold, **options) for fold in range(FOLDS)]
    return 100 * sum(right for right, _ in found) / len(frame), mean(size for _, size in found)


def _ours(frame, held_out, **options):
    model = id3compile.learn(frame.filter(~held_out), **options)
    return _right(model, frame.filter(held_out)), len(model.rules)


def _scikit_learn(frame, held_out, max_leaves):
    """One-hot columns, and entropy as in peers.csv."""
    from sklearn.tree import DecisionTreeClassifier

    inputs, labels = frame[:, :-1], frame[:, -1].to_numpy()
    text = [name for name, kind in inputs.schema.items() if kind == pl.String]
    inputs = (inputs.to_dummies(text) if text else inputs).cast(pl.Float32).to_numpy()
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=max_leaves, random_state=0)
    tree.fit(inputs[~held_out], labels[~held_out])
    return np.sum(tree.predict(inputs[held_out]) == labels[held_out]), int(tree.get_n_leaves())


def _fraud_figures(train, test, class_weight):
    from sklearn.metrics import recall_score, roc_auc_score

    model = id3compile.learn(train, class_weight=class_weight)
    scores = [model.predict_proba(row)[True] for row in test.iter_rows(named=True)]
    recall = recall_score(test["label"], list(model.predict_table(test)))
    area = roc_auc_score(test["label"], scores)
    return f"{len(model.rules)} leaves, AUC {area:.2f}, recall {recall:.0%}"


def _right(model, frame):
    answers = zip(model.predict_table(frame), frame[:, -1], strict=True)
    return sum(str(ours).lower() == str(actual).lower() for ours, actual in answers)


def _summary(figures):
    accuracies, leaves = zip(*figures, strict=True)
    return _pair(mean(accuracies), geometric_mean(leaves))


def _pair(accuracy, leaves):
    return f"{accuracy:8.2f}{leaves:8.1f}"


if __name__ == "__main__":
    sections = {section.__name__: section for section in (tables, limits, jobs, rules)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "shared", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared"
    )
    parser.add_argument("--only", choices=sections)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not _table_paths(arguments.shared):
        parser.error(f"{arguments.shared} has no data/tables/*.csv")
    for name in [arguments.only] if arguments.only else sections:
        print(f"\n== {name}")
        sections[name](arguments.shared, arguments.seed)
