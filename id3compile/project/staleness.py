"""Compare a build with the files on disk, by content. Line ends do not count."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

# A diff is a hint of what differs, so only so many lines from the first change are compared.
_LINES_COMPARED = 400
_LINES_SHOWN, _LINES_OF_A_MISSING_FILE = 30, 6
_CONTEXT, _WIDTH = 2, 200


class StaleFile(NamedTuple):
    path: Path
    # None if the file is missing.
    found: str | None
    wanted: str

    def diff(self) -> list[str]:
        """The start of a unified diff from the file to what a build would write."""
        from difflib import SequenceMatcher

        old, new = (text.splitlines(keepends=True) for text in (self.found or "", self.wanted))
        same = zip(old, new, strict=False)
        first = next((n for n, (a, b) in enumerate(same) if a != b), min(len(old), len(new)))
        start = max(first - _CONTEXT, 0)
        stop = start + _LINES_COMPARED
        cut = old[stop:] != new[stop:]
        old, new, lines = old[start:stop], new[start:stop], []
        for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
            lines.append(f"@@ line {start + hunk[0][1] + 1} @@")
            for tag, a, b, c, d in hunk:
                lines += [_mark(" " if tag == "equal" else "-", line) for line in old[a:b]]
                lines += [_mark("+", line) for line in new[c:d] if tag != "equal"]
        shown = _LINES_OF_A_MISSING_FILE if self.found is None else _LINES_SHOWN
        return [*lines[:shown], *["..."] * (cut or len(lines) > shown)]


def find_stale(texts: Mapping[Path, str]) -> list[StaleFile]:
    files = (StaleFile(path, read_text(path), text) for path, text in texts.items())
    return [file for file in files if file.found != file.wanted.replace("\r\n", "\n")]


def read_text(path: Path) -> str | None:
    return as_text(path.read_bytes()) if path.is_file() else None


def as_text(content: bytes) -> str:
    return content.decode(errors="replace").replace("\r\n", "\n")


def _mark(sign: str, line: str) -> str:
    text = line.rstrip("\n") if line.endswith("\n") else f"{line} (no line end)"
    return sign + (text if len(text) <= _WIDTH else f"{text[:_WIDTH]}...")
