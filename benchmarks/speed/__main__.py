"""Time id3compile beside its peers, and print a table of ratios.

Usage: python benchmarks/speed [SECTION ...]
"""

import argparse
import tempfile
from pathlib import Path

import growth
import races
from harness import HERE, Harness

SECTIONS = {
    "python": races.generated_python,
    "sql": races.generated_sql,
    "learn": races.learn,
    "build": races.build,
    "small": races.small,
    "predict": races.predict,
    "startup": races.startup,
    "shapes": races.shapes,
    "rows": growth.rows,
    "leaves": growth.leaves,
    "yaml": growth.yaml,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"Default: all of {', '.join(SECTIONS)}.")
parser.add_argument(
    "--tools",
    type=Path,
    default=HERE.parents[2] / "shared" / "tools",
    help="The folder with make_table.py and peer_fit.py.",
)
parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "id3compile-speed")
parser.add_argument("--peers", type=Path, help="A Python with peers.txt. Default: install one.")
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()
if unknown := set(arguments.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")

harness = Harness(arguments.work, arguments.tools, arguments.peers, arguments.repeats)
print("| Work | Ours | Beside | Ratio | Goal | Met |\n|---|---|---|---|---|---|")
for section in arguments.sections or SECTIONS:
    for row in SECTIONS[section](harness):
        print(f"| {' | '.join(row)} |", flush=True)
