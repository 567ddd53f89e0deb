"""Anything that a user may call data, as a raw table."""

import os
from pathlib import Path
from typing import Any

from id3compile.data.raw import RawTable
from id3compile.errors import DataError
from id3compile.options import ReadOptions


def read_raw(data: Any, options: ReadOptions) -> RawTable:
    if not isinstance(data, str | os.PathLike):
        from id3compile.data.objects import read_object

        return read_object(data, options.columns)
    path = Path(data)
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            from id3compile.data.yaml_file import read_yaml

            return read_yaml(path)
        from id3compile.data.csv_file import read_csv

        return read_csv(path)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeError:
        raise DataError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
