"""Rows of the printed table."""


def seconds(value):
    for scale, unit in ((1e-6, "ns"), (1e-3, "µs"), (1, "ms")):
        if value < scale:
            return f"{value / scale * 1000:.3g} {unit}"
    return f"{value:.3g} s"


def megabytes(value):
    return f"{value:,.0f} MB"


def at_least(goal, work, ours, peer, theirs, unit=seconds):
    """The peer's cost over ours. A row with no goal is there to be seen."""
    ratio = theirs / ours
    verdict = [f"{goal:g}x", "yes" if ratio >= goal else "no"] if goal else ["", ""]
    return [work, unit(ours), f"{peer}, {unit(theirs)}", f"{ratio:.2f}x", *verdict]


def at_most(goal, work, ours, base, reference, unit=seconds):
    """Our cost over a reference."""
    ratio = ours / reference
    verdict = [f"at most {goal:g}x", "yes" if ratio <= goal else "no"]
    return [work, unit(ours), f"{base}, {unit(reference)}", f"{ratio:.2f}x", *verdict]
