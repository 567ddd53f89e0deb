"""Paths, and the command line as a user runs it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests" / "cases"


def cli(*arguments, **options):
    command = [sys.executable, "-m", "id3compile", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
