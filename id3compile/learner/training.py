"""From a source of counts to a tree."""

from functools import cache
from typing import NamedTuple

import msgspec

from id3compile.learner.auto import choose_method
from id3compile.learner.draft import Draft
from id3compile.learner.finish import finish
from id3compile.learner.grow import grow
from id3compile.learner.prune import limit_leaves, prune
from id3compile.learner.selection import unusable_columns
from id3compile.learner.source import Encoded, Source
from id3compile.model.tree import Tree
from id3compile.options import Method, Options

# These shape the tree, and the model file records them.
_RECORDED = ("numeric", "max_depth", "max_leaves", "min_leaf")


class Training(NamedTuple):
    tree: Tree
    method: Method
    # Why `auto` chose the method; empty if the user did.
    reason: str
    # Columns left out, with the reason.
    ignored: dict[str, str]
    encoded: Encoded
    # Anything else that the user should hear about.
    notes: list[str]


def train(source: Source, options: Options) -> Training:
    profiles = source.profiles()
    ignored = unusable_columns(profiles, options)
    profiles = [profile for profile in profiles if profile.column.name not in ignored]
    names = [profile.column.name for profile in profiles]

    @cache
    def encode(leftmost_first: bool) -> Encoded:
        """Ties go to the first feature, so sorting by name makes column order irrelevant."""
        return source.encode(names if leftmost_first else sorted(names), options)

    @cache
    def fit(method: Method) -> Draft:
        settings = msgspec.structs.replace(options, method=method)
        draft = grow(encode(method == "id3"), source.class_counts, settings)
        if method == "pruned":
            prune(draft)
        if options.max_leaves:
            limit_leaves(draft, options.max_leaves)
        return draft

    method, reason = options.method, ""
    if method == "auto":
        rows = int(source.class_counts.sum())
        method, reason = choose_method(encode(False), profiles, rows, lambda: fit("pruned"))
    changed = {k: v for k in _RECORDED if (v := getattr(options, k)) != getattr(Options(), k)}
    tree = finish(fit(method), source, options, {"method": method, **changed})
    return Training(tree, method, reason, ignored, encode(method == "id3"), [])
