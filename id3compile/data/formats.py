"""What a file's name says about it."""

from pathlib import Path

from id3compile.options.reading import Format

STANDARD_INPUT = Path("-")

_FORMATS: dict[str, Format] = {
    ".yaml": "yaml",
    ".yml": "yaml",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xls": "xlsx",
    ".ods": "xlsx",
}


def format_of(path: Path) -> Format:
    return _FORMATS.get(_unzipped(path).suffix.lower(), "csv")


def data_stem(path: Path) -> str:
    """The default name of a model that is learned from this file."""
    return "rules" if path == STANDARD_INPUT else _unzipped(path).stem


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
