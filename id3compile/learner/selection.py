"""Leave out columns that could only memorise rows."""

from id3compile.learner.source import Profile
from id3compile.options import Options

# Up to this many values, a column is never taken for an identifier.
FEW_VALUES = 20


def unusable_columns(profiles: list[Profile], options: Options, classes: int = 1) -> dict[str, str]:
    """Names with reasons. A lookup keeps its key, where nothing else could give the label."""
    empty = {p.column.name: "always blank" for p in profiles if not p.present}
    identifiers = {}
    for profile in profiles:
        name = profile.column.name
        if name in options.keep or name in options.categorical or profile.distinct <= FEW_VALUES:
            continue
        if profile.counts_rows:
            identifiers[name] = "an identifier: it counts the rows"
        elif profile.column.kind == "text" and 2 * profile.distinct > profile.present:
            identifiers[name] = (
                f"an identifier or free text: {profile.distinct:,} values "
                f"in {profile.present:,} cells"
            )
    if any(p.distinct > 1 and p.column.name not in identifiers for p in profiles):
        return empty | identifiers
    return empty
