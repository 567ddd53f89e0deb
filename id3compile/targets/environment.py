"""The one Jinja2 environment."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from id3compile.files import NOTICE


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("id3compile_templates", "."),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, context: dict[str, Any]) -> str:
    return _environment().get_template(template).render(notice=NOTICE, **context)
