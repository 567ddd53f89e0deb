"""The project file's JSON Schema, for editors."""

import json
from typing import Any

import msgspec

from id3compile.project.spec import Project


def schema_text() -> str:
    schema = msgspec.json.schema(Project)
    for struct in schema["$defs"].values():
        struct["properties"] = {k: v for k, v in struct["properties"].items() if "description" in v}
    # Where text is meant, the loader takes any scalar as it is typed. A YAML editor does not.
    waiting: list[Any] = [schema]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict):
            if part.get("type") == "string":
                part["type"] = ["string", "number", "boolean"]
            if "$ref" in part or "items" in part:
                part.pop("default", None)
            waiting += part.values()
        elif isinstance(part, list):
            waiting += part
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2, sort_keys=True) + "\n"
