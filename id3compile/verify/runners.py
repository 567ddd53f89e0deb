"""Run generated text on rows. Each runner sees the text alone, never the model."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from id3compile.verify.witnesses import Row


class Refusal(NamedTuple):
    """Stands for an answer where the code raised an error."""

    message: str


# Rows by what to ask of them: label, rule, explanation, probabilities, or refusal (a label,
# which should raise). A runner leaves out of its answers what the text does not offer.
Questions = Mapping[str, Iterable[Row]]
Answers = dict[str, list[Any]]


def ask_each(function: Callable[[Row], Any], rows: Iterable[Row]) -> list[Any]:
    answers = []
    for row in rows:
        try:
            answers.append(function(row))
        except Exception as error:
            answers.append(Refusal(str(error) if isinstance(error, ValueError) else repr(error)))
    return answers


def run_python(source: str, questions: Questions) -> Answers:
    module: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, "<generated>", "exec", dont_inherit=True), module)
    explain = module.get("explain")
    functions = {
        "label": module.get("predict"),
        "refusal": module.get("predict"),
        "rule": explain and (lambda row: (rule := explain(row)) and rule["rule"]),
        "explanation": explain,
        "probabilities": module.get("predict_proba"),
    }
    return {
        asked: ask_each(function, rows)
        for asked, rows in questions.items()
        if (function := functions[asked])
    }


def run_javascript(source: str, questions: Questions) -> Answers | None:
    """None if Node.js is not installed."""
    import shutil
    import subprocess
    from importlib.resources import files
    from tempfile import TemporaryDirectory

    if not (node := shutil.which("node")):
        return None
    asked = {name: [*map(_for_json, rows)] for name, rows in questions.items()}
    with TemporaryDirectory() as folder:
        Path(folder, "rules.mjs").write_bytes(source.encode())
        Path(folder, "run.mjs").write_bytes((files("id3compile_templates") / "run.js").read_bytes())
        done = subprocess.run(
            [node, "run.mjs"], cwd=folder, input=json.dumps(asked).encode(), capture_output=True
        )
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines()
            raise RuntimeError(next((line for line in lines if "Error" in line), "node failed"))
        answers: Answers = json.loads(Path(folder, "answers.json").read_bytes())
    return {
        name: [Refusal(*answer) if isinstance(answer, list) else answer for answer in found]
        for name, found in answers.items()
    }


def _for_json(row: Row) -> Row:
    """JSON has no NaN or infinity, so each travels as its name in a list."""
    return {
        name: [json.dumps(value)]
        if isinstance(value, float) and not math.isfinite(value)
        else value
        for name, value in row.items()
    }
