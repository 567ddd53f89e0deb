"""The terminal. Whatever is printed to one, users' text cannot steer it or fail to encode."""

import codecs
import io
import os
import re
import sys
from contextvars import ContextVar
from typing import Any, TextIO

import typer

quiet: ContextVar[bool] = ContextVar("quiet", default=False)

# Control codes, but for tabs and line ends; and the marks that reorder a line.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
_STAND_INS = {"├": "|", "│": "|", "└": "`", "─": "-", "━": "="}
_UNENCODABLE = "id3compile.stand-in"


def say(text: str) -> None:
    """Print a summary, unless asked to be quiet."""
    if not quiet.get():
        typer.echo(escape(text))


def note(text: str) -> None:
    """The same, to standard error, where it stays out of piped results."""
    if not quiet.get():
        typer.echo(escape(text), err=True)


def escape(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def colour_stream() -> TextIO | None:
    """Standard output with no guard, if it takes colour. Escape users' text before using it."""
    return sys.__stdout__ if is_terminal(sys.stdout) and not os.environ.get("NO_COLOR") else None


def guard_streams() -> None:
    """Piped results stay byte for byte. Messages are escaped anywhere, as logs get replayed."""
    codecs.register_error(_UNENCODABLE, _stand_in)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The shell closed it.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_UNENCODABLE)
            if name == "stderr" or stream.isatty():
                guard = io.TextIOWrapper(
                    _Guard(stream), "utf-8", "backslashreplace", newline="\n", write_through=True
                )
                setattr(sys, name, guard)


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    characters = error.object[error.start : error.end]
    return "".join(_STAND_INS.get(c) or ascii(c)[1:-1] for c in characters), error.end


class _Guard(io.RawIOBase):
    """It sits below the text layer, so that it also sees what is written as UTF-8 bytes."""

    name = "<terminal>"

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, data: Any) -> int:
        self._stream.write(escape(self._decoder.decode(data)))
        self._stream.flush()
        return len(data)
