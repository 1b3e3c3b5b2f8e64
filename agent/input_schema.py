"""Derive the JSON schema of a tool's input from its dataclass."""

from functools import cache
from typing import Any

Schema = dict[str, Any]
OMITTED_KEYWORDS = ("$defs", "title", "default")


def input_schema(input_type: type) -> Schema:
    """Return a schema without references or nullable types, which some model servers reject.

    The dataclass may contain lists and other dataclasses, but not itself.
    """
    import msgspec  # Imported on use, to keep it out of the app's start-up.

    schema = msgspec.json.schema(input_type)
    return _simplify(schema, schema["$defs"])


@cache
def structured_fields(input_type: type) -> tuple[str, ...]:
    """Return the names of the fields that hold a list or an object."""
    fields = input_schema(input_type).get("properties", {})
    return tuple(name for name, field in fields.items() if field.get("type") in ("array", "object"))


def _simplify(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    result = {key: value for key, value in schema.items() if key not in OMITTED_KEYWORDS}
    if reference := result.pop("$ref", None):
        return _simplify(definitions[reference.rpartition("/")[2]] | result, definitions)
    if options := result.pop("anyOf", None):
        options = [
            _simplify(option, definitions) for option in options if option != {"type": "null"}
        ]
        return (options[0] if len(options) == 1 else {"anyOf": options}) | result
    if properties := result.get("properties"):
        result["properties"] = {
            name: _simplify(field, definitions) for name, field in properties.items()
        }
    for keyword in ("items", "additionalProperties"):
        if isinstance(result.get(keyword), dict):
            result[keyword] = _simplify(result[keyword], definitions)
    return result
