"""Entropy and information gain as a textbook works them, for checking by hand."""

import msgspec

from id3compile.learner.candidates import Bins
from id3compile.learner.choice import Chooser
from id3compile.learner.draft import Draft
from id3compile.learner.grow import ask
from id3compile.learner.information import information
from id3compile.learner.source import Source
from id3compile.options import Options


def entropy(source: Source) -> float:
    return float(information(source.class_counts[:, None])[0] / source.class_counts.sum())


def gains(source: Source, options: Options) -> dict[str, float]:
    """The gain, in bits per row, of the split that `id3` would make on each column."""
    rows = source.class_counts.sum()
    options = msgspec.structs.replace(options, method="id3")
    found = {}
    for profile in source.profiles():
        encoded = source.encode([profile.column.name], options)
        counter = encoded.counter(Draft(encoded.features, source.class_counts))
        question = ask([0], counter, Chooser(Bins(encoded.features), options, rows)).get(0)
        found[profile.column.name] = max(float(question.gain / rows), 0.0) if question else 0.0
    return found
