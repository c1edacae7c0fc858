"""Checking a report against the served OpenAPI document, which must name its every key."""

import re

KINDS = {
    "object": [dict],
    "array": [list],
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
    "null": [type(None)],
}


def resolve(document, node):
    if "$ref" not in node:
        return node
    for key in node["$ref"].split("/")[1:]:
        document = document[key]
    return document


def faults(document, schema, value, where="report"):
    schema = resolve(document, schema)
    kinds = schema.get("type", list(KINDS))
    kinds = [kinds] if isinstance(kinds, str) else kinds
    fits = [not faults(document, choice, value) for choice in schema.get("oneOf", [])]
    if (
        not any(type(value) in KINDS[kind] for kind in kinds)
        or value not in schema.get("enum", [schema.get("const", value)])
        or ("pattern" in schema and not re.search(schema["pattern"], value))
        or (fits and sum(fits) != 1)
    ):
        return [f"{where} is {value!r}"]
    found = []
    if isinstance(value, list):
        for item in value:
            found += faults(document, schema.get("items", {}), item, f"{where}[]")
    if isinstance(value, dict) and "properties" in schema:
        found += [f"{where} lacks {key}" for key in schema.get("required", []) if key not in value]
        for key, item in value.items():
            described = schema["properties"].get(key, {"enum": []})
            found += faults(document, described, item, f"{where}.{key}")
    return found
