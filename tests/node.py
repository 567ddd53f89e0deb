"""A fixture that runs JavaScript and JsonLogic under Node.js."""

import fcntl
import json
import math
import subprocess

import pytest

from tests.running import ERROR
from tests.support import ROOT

TESTS = ROOT / "tests"


def _sendable(value):
    infinite = isinstance(value, float) and not math.isfinite(value)
    return {"$number": json.dumps(value)} if infinite else value


@pytest.fixture(scope="session")
def node():
    """`node(records, logic=text)` runs json-logic-js; `node(records, module=text)`, a module."""
    with (TESTS / "package.json").open() as manifest:
        fcntl.flock(manifest, fcntl.LOCK_EX)
        if not (TESTS / "node_modules" / "json-logic-js").exists():
            install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
            subprocess.run(install, cwd=TESTS, check=True, timeout=300)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", TESTS / "node.js"], **pipes) as process:

        def ask(records, messages=False, **code):
            sent = [{name: _sendable(value) for name, value in r.items()} for r in records]
            process.stdin.write(json.dumps({"records": sent, **code}).encode() + b"\n")
            process.stdin.flush()
            answers = json.loads(process.stdout.readline())
            return [ERROR if isinstance(a, dict) and not messages else a for a in answers]

        yield ask
