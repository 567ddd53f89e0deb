"""The targets by name. Each is a module whose `context` feeds a template."""

from importlib import import_module
from typing import NamedTuple

from id3compile.errors import Id3Error, suggest
from id3compile.ir.program import Program
from id3compile.options import Output
from id3compile.targets.environment import render


class Target(NamedTuple):
    module: str
    template: str
    suffix: str


TARGETS = {
    "python": Target("python", "python.py.j2", ".py"),
    "sql": Target("sql", "sql.sql.j2", ".sql"),
    "json": Target("json_rules", "rules.json.j2", ".rules.json"),
}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise Id3Error(f"There is no target {name!r}. {suggest(name, [*TARGETS, 'dict'])}")
    return TARGETS[name]


def generate(program: Program, output: Output) -> str:
    target = find_target(output.target)
    module = import_module(f"id3compile.targets.{target.module}")
    return render(target.template, module.context(program, output))
