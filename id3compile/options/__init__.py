"""What a user may ask for. Each field is a keyword, a command-line flag and a project-file key."""

from id3compile.options.learning import MOST_BINS, Method, Options, Unknown
from id3compile.options.output import Output
from id3compile.options.parsing import parse, parse_options
from id3compile.options.reading import ReadOptions

__all__ = [
    "MOST_BINS",
    "Method",
    "Options",
    "Output",
    "ReadOptions",
    "Unknown",
    "parse",
    "parse_options",
]
