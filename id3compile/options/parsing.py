"""Check options that arrive as keyword arguments."""

import os
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from id3compile.errors import Id3Error, suggest
from id3compile.options.learning import Options

Settings = TypeVar("Settings", bound=msgspec.Struct)


def parse(kind: type[Settings], given: Mapping[str, Any]) -> Settings:
    """None means the default, and one name may stand for a list."""
    defaults = msgspec.structs.asdict(kind())
    values = {}
    for name, value in given.items():
        if name not in defaults:
            raise Id3Error(f"There is no option {name!r}. {suggest(name, defaults)}")
        if value is not None:
            values[name] = _plain(value, several=isinstance(defaults[name], tuple))
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise Id3Error(f"Bad option: {str(error).replace('$.', '')}.") from None


def parse_options(**given: Any) -> Options:
    return parse(Options, given)


def _plain(value: Any, several: bool) -> Any:
    if several and isinstance(value, Mapping):
        return tuple(f"{key}={item}" for key, item in value.items())
    if several:
        return (value,) if isinstance(value, str) else tuple(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if getattr(value, "ndim", None) == 0 else value
