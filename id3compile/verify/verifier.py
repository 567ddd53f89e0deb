"""Compare generated code with the interpreter."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from id3compile.errors import VerificationError
from id3compile.model.column import Label
from id3compile.model.interpreter import Interpreter
from id3compile.model.tree import Tree
from id3compile.options import Output
from id3compile.verify.json_rules import run_json_rules
from id3compile.verify.runners import run_python, run_sqlite
from id3compile.verify.witnesses import Row, make_witnesses

Runner = Callable[[str, Sequence[Row]], list[Any]]


def _runner(output: Output) -> Runner | None:
    if output.target == "sql":
        return run_sqlite if output.dialect == "sqlite" else None
    return {"python": run_python, "json": run_json_rules}.get(output.target)


class Verifier:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def rows(self) -> list[Row]:
        return make_witnesses(self.tree)

    @cached_property
    def expected(self) -> list[Label | None]:
        return list(map(Interpreter(self.tree).predict, self.rows))

    def check(self, output: Output, text: str) -> bool:
        """Raise on any disagreement. False means that nothing here can run this output."""
        run = _runner(output)
        if run is None:
            return False
        try:
            answers = run(text, self.rows)
        except Exception as error:
            raise VerificationError(
                f"The generated {output.target} failed when it was run: {error}"
            ) from error
        for row, expected, answer in zip(self.rows, self.expected, answers, strict=True):
            if answer != expected:
                raise VerificationError(
                    f"The generated {output.target} answers {answer!r} and the model "
                    f"{expected!r} for {row}."
                )
        return True
