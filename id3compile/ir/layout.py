"""Order branches into chains of tests, so that code nests at most log2(leaves) + 1 deep.

The child with the most leaves goes last and needs no test, so its own tests can continue the
enclosing chain. Every other child has at most half of the leaves, which bounds the nesting.
"""

from collections.abc import Iterator
from typing import Literal

import msgspec

from id3compile.ir.conditions import Condition, OneOf
from id3compile.ir.program import Branch, Program, Rule


class Step(msgspec.Struct, frozen=True):
    """A line of generated code.

    `when` answers if its test holds. `open` starts a chain one level deeper if its test holds.
    `otherwise` answers, and ends the chain at its depth.
    """

    kind: Literal["when", "open", "otherwise"]
    depth: int
    test: Condition | None = None
    # The answer; None on `open`, and where the tree abstains.
    rule: Rule | None = None


def lay_out(program: Program) -> list[Step]:
    return list(_chain(program, 0, 0))


def _chain(program: Program, start: int, depth: int) -> Iterator[Step]:
    nodes = program.nodes

    def claim_to_be_last(branch: Branch) -> tuple[int, bool, bool]:
        # Among equals, spare the test that is longest to write and to run.
        leaves = 1 if branch.child is None else nodes[branch.child].leaves
        return leaves, isinstance(branch.test, OneOf) and branch.test.negated, branch.test.missing

    def rows(branch: Branch) -> int:
        return 0 if branch.child is None else nodes[branch.child].rows

    index: int | None = start
    while index is not None and (branches := nodes[index].branches):
        last = max(reversed(branches), key=claim_to_be_last)
        for branch in sorted((b for b in branches if b is not last), key=rows, reverse=True):
            if branch.child is None:
                yield Step("when", depth, branch.test)
            elif rule := nodes[branch.child].rule:
                yield Step("when", depth, branch.test, rule)
            else:
                yield Step("open", depth, branch.test)
                yield from _chain(program, branch.child, depth + 1)
        index = last.child
    yield Step("otherwise", depth, rule=None if index is None else nodes[index].rule)
