"""Replace files so that each is whole, old or new, whatever happens."""

import os
from collections.abc import Mapping
from pathlib import Path

from id3compile.errors import Id3Error


def write_files(texts: Mapping[Path, str]) -> None:
    """Write everything beside its place first, so that a full disk changes nothing."""
    staged: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            staged[path].write_bytes(text.encode())
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        raise Id3Error(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
