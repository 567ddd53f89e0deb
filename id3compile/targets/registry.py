"""The targets by name. Each is a template, most with a module whose `context` feeds it."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from id3compile.errors import Id3Error, suggest
from id3compile.ir.program import Program
from id3compile.options import Output
from id3compile.targets.context import TemplateModel
from id3compile.targets.environment import render


class Target(NamedTuple):
    module: str | None
    template: str
    suffix: str


TARGETS = {
    "python": Target("python", "python.py.j2", ".py"),
    "sql": Target("sql", "sql.sql.j2", ".sql"),
    "json": Target("json_rules", "rules.json.j2", ".rules.json"),
    "jsonlogic": Target("jsonlogic", "jsonlogic.json.j2", ".logic.json"),
    "javascript": Target(None, "javascript.js.j2", ".mjs"),
    "dbt": Target("sql_dbt", "dbt.sql.j2", ".sql"),
    "dict": Target("nested_dict", "dict.py.j2", ".dict.py"),
}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise Id3Error(f"There is no target {name!r}. {suggest(name, TARGETS)}")
    return TARGETS[name]


def target_of(output: Output) -> str | None:
    """The target that the text must behave as, or None for a template in a language of its own.

    As python is the default target, a template counts as Python only if its name says so.
    """
    find_target(output.target)
    if not output.template or output.target != "python":
        return output.target
    path = Path(output.template)
    named = (name for name, target in TARGETS.items() if target.template == path.name)
    return next(named, "python" if ".py" in path.suffixes else None)


def generate(program: Program, output: Output) -> str:
    """The text, not yet verified."""
    name = target_of(output)
    target = TARGETS[name] if name else Target(None, "", "")
    context = {}
    if target.module:
        context = import_module(f"id3compile.targets.{target.module}").context(program, output)
    return render(target.template, {**context, "model": TemplateModel(program)}, output)
