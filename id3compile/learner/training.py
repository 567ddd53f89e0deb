"""From a source of counts to a tree."""

from functools import cache
from typing import Any, NamedTuple

import msgspec

from id3compile.learner.auto import choose_method
from id3compile.learner.finish import finish
from id3compile.learner.search import Found, Search
from id3compile.learner.selection import unusable_columns
from id3compile.learner.source import Encoded, Source
from id3compile.learner.textbook import record_gains
from id3compile.model.tree import Tree
from id3compile.options import Method, Options
from id3compile.phrases import listed

# These shape the tree, and the model file records them.
_RECORDED = ("numeric", "max_depth", "max_leaves", "min_leaf", "effort", "weight", "class_weight")
_CLASSES_SHOWN = 5


class Training(NamedTuple):
    tree: Tree
    method: Method
    # Why `auto` chose the method; empty if the user did.
    reason: str
    # Columns left out, with the reason.
    ignored: dict[str, str]
    # Anything else that the user should hear about.
    notes: list[str]


def train(source: Source, options: Options) -> Training:
    profiles = source.profiles()
    ignored = unusable_columns(profiles, options, len(source.classes))
    profiles = [profile for profile in profiles if profile.column.name not in ignored]
    names = [profile.column.name for profile in profiles]

    @cache
    def encode(leftmost_first: bool) -> Encoded:
        """Ties go to the first feature, so sorting by name makes column order irrelevant."""
        return source.encode(names if leftmost_first else sorted(names), options)

    @cache
    def fit(method: Method) -> Found:
        settings = msgspec.structs.replace(options, method=method)
        return Search(source, encode(method == "id3"), settings).run()

    method, reason = options.method, ""
    if method == "auto":
        method, reason = choose_method(source, encode(False), profiles, lambda m: fit(m).draft)
    encoded, (draft, for_ranking, notes) = encode(method == "id3"), fit(method)
    if method == "id3":
        record_gains(draft, encoded, source, options)
    learned = {"method": method, **_changed(options)}
    tree = finish(draft, encoded, source, options, learned, merge=not for_ranking)
    return Training(tree, method, reason, ignored, [*notes, *_unpredicted(tree, method, options)])


def _changed(options: Options) -> dict[str, Any]:
    changed = {k: v for k in _RECORDED if (v := getattr(options, k)) != getattr(Options(), k)}
    return {key: list(v) if isinstance(v, tuple) else v for key, v in changed.items()}


def _unpredicted(tree: Tree, method: Method, options: Options) -> list[str]:
    predicted = {leaf.label for leaf in tree.leaves.values()}
    never = [label for label in tree.classes if label not in predicted]
    if not never or method != "pruned":
        return []
    shown = listed([repr(label) for label in never[:_CLASSES_SHOWN]], len(never))
    subject = f"Class {shown} is" if len(never) == 1 else f"Classes {shown} are"
    if options.max_leaves and options.max_leaves < len(tree.classes):
        advice = "Raise --max-leaves to give each class a rule."
    elif options.class_weight:
        advice = "To give a class more say, use --class-weight CLASS=N."
    else:
        advice = "To give rare classes more say, use --class-weight balanced."
    return [f"{subject} never predicted. {advice}"]
