"""What `build` tells the user."""

from id3compile.building import Build
from id3compile.compiler import Compiled


def summarise(built: Build) -> str:
    tree, report = built.tree, built.report
    leaves = tree.leaves.values()
    rows = sum(sum(leaf.counts.values()) for leaf in leaves)
    right = sum(leaf.counts.get(leaf.label, 0) for leaf in leaves)
    classes = f"{len(tree.classes):,} {'class' if len(tree.classes) == 1 else 'classes'}"
    size = f"{len(leaves):,} {'leaf' if len(leaves) == 1 else 'leaves'}"
    lines = [
        ("Label", f"{tree.label} ({classes})"),
        ("Method", f"{report.method} ({report.reason})" if report.reason else report.method),
        *(("Ignored", f"{name} ({reason})") for name, reason in report.ignored.items()),
        *(("Note", note) for note in report.notes),
        ("Tree", f"{size}, reproducing {right:,} of {rows:,} training rows"),
        ("Model", str(built.model_path)),
        *(("Output", f"{path} ({_assurance(c)})") for path, c in built.compiled.items()),
    ]
    return "\n".join(f"{heading:<8}{text}" for heading, text in lines)


def _assurance(compiled: Compiled) -> str:
    dialect = f"{compiled.output.dialect}, " if compiled.output.target == "sql" else ""
    if compiled.witnesses:
        return f"{dialect}verified on {compiled.witnesses:,} witness rows"
    return f"{dialect}not run here"
