"""Name generated files."""

import keyword
import re
import sys
import unicodedata


def importable_name(stem: str) -> str:
    """A module name that `import` accepts and that hides nothing in the standard library."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", stem)).strip("_") or "rules"
    if not name.isidentifier():
        name = f"rules_{name}"
    if keyword.iskeyword(name) or name.lower() in sys.stdlib_module_names:
        name += "_rules"
    return name
