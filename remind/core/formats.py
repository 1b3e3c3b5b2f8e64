"""Validate parsed JSON or TOML against Python types, and check the version of a stored format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, overload

from remind.core.errors import UsageError
from remind.core.text import one_line

T = TypeVar("T")
MESSAGE_LIMIT = 300


class NewerFormatError(UsageError):
    """A file is in a format that only a later release of remind can read."""


def check_version(found: object, supported: int, source: object) -> None:
    """Raise UsageError unless `found` is a format version from 1 to `supported`."""
    if type(found) is not int or found < 1:
        raise UsageError(f"{source}: version should be a whole number, such as {supported}")
    if found > supported:
        raise NewerFormatError(
            f"{source} was written by a newer remind (format version {found}). "
            "Upgrade remind to open it."
        )


@overload
def convert(
    data: object, target: type[T], source: object, *, forbid_unknown: bool = ..., strict: bool = ...
) -> T: ...
@overload
def convert(
    data: object, target: Any, source: object, *, forbid_unknown: bool = ..., strict: bool = ...
) -> Any: ...
def convert(
    data: object, target: Any, source: object, *, forbid_unknown: bool = False, strict: bool = True
) -> Any:
    """Return `data` as a `target`: a dataclass, or any other type that msgspec supports.

    Raises a one-line UsageError that names `source` and the invalid field. Keys that are not
    fields of their dataclass are ignored, unless `forbid_unknown` is set. Without `strict`, a
    number or a boolean may be given as text.
    """
    import msgspec  # Imported on use, so that `check_version` costs a hook nothing.

    try:
        value = msgspec.convert(data, target, strict=strict)
        problem = next(_unknown_keys(data, value, path=""), "") if forbid_unknown else ""
    except msgspec.ValidationError as error:
        problem = _explain(str(error), target)
    except UnicodeError:
        problem = "a name contains invalid Unicode"
    except RecursionError:
        problem = "nested too deeply"
    if problem:
        raise UsageError(f"{source}: {one_line(problem, MESSAGE_LIMIT)}")
    return value


def describe_type(target: Any) -> str:
    """Return the values that `target` allows, in words that complete "should be …"."""
    from msgspec import inspect

    return _describe(inspect.type_info(target))


def _unknown_keys(data: Any, value: Any, path: str) -> Iterator[str]:
    """Yield a message for each key of `data` that was dropped in converting it to `value`."""
    children: Iterable[tuple[str, Any, Any]] = ()
    if isinstance(data, dict) and is_dataclass(value):
        known = [field.name for field in fields(value)]
        for key in data:
            if key not in known:
                name = f"{path}.{key}".removeprefix(".")
                yield f"{name} is an unknown key. Use one of: {', '.join(known)}"
        children = ((f".{key}", data[key], getattr(value, key)) for key in known if key in data)
    elif isinstance(data, dict) and isinstance(value, dict):
        children = ((f".{key}", data[key], value[key]) for key in data if key in value)
    elif isinstance(data, list) and isinstance(value, list | tuple):
        children = ((f"[{index}]", item, value[index]) for index, item in enumerate(data))
    for step, child_data, child_value in children:
        yield from _unknown_keys(child_data, child_value, path + step)


def _explain(message: str, target: Any) -> str:
    """Reword an error of msgspec, such as "Expected `int`, got `str` - at `$.limits.steps`"."""
    from msgspec import inspect

    problem, _, location = message.partition(" - at `$")
    path = location.removesuffix("`")
    name = path.removeprefix(".")
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return f"{path}.{missing[1]} is missing".removeprefix(".")
    expected = _type_at(inspect.type_info(target), path)
    if problem.startswith(("Expected", "Invalid enum value")) and (allowed := _describe(expected)):
        return f"{name or 'the data'} should be {allowed}"
    return f"{name}: {problem}" if name else problem


def _type_at(info: Any, path: str) -> Any:
    """Follow a path such as `.steps[0].name` through msgspec's type information, or return None."""
    for field_name in re.findall(r"\.(\w+)|\[[^\]]*\]", path):
        options = getattr(_without_metadata(info), "types", [info])
        parts = (_part_of(_without_metadata(option), field_name) for option in options)
        info = next(filter(None, parts), None)
    return info


def _part_of(info: Any, field_name: str) -> Any:
    """Return the type of the named field or, without a name, of a collection's items."""
    if field_name:
        named = (field for field in getattr(info, "fields", ()) if field.name == field_name)
        return next((field.type for field in named), None)
    return getattr(info, "item_type", None) or getattr(info, "value_type", None)


def _without_metadata(info: Any) -> Any:
    from msgspec import inspect

    return info.type if isinstance(info, inspect.Metadata) else info


def _describe(info: Any) -> str:
    """Describe a type from `msgspec.inspect`, or return "" if there are no plain words for it."""
    from msgspec import inspect

    match info := _without_metadata(info):
        case inspect.UnionType():
            options = [_describe(option) for option in info.types]
            return " or ".join(options) if all(options) else ""
        case inspect.LiteralType():
            return "one of " + ", ".join(f'"{value}"' for value in info.values)
        case inspect.IntType(gt=None, lt=None):
            return f"a whole number{_describe_range(info.ge, info.le)}"
        case inspect.FloatType(gt=None, lt=None):
            return f"a number{_describe_range(info.ge, info.le)}"
        case inspect.StrType(min_length=None, max_length=None, pattern=None):
            return "text"
        case inspect.CollectionType(min_length=None, max_length=None):
            return "a list"
    names = {
        inspect.BoolType: "true or false",
        inspect.NoneType: "null",
        inspect.DictType: "a table",
        inspect.DataclassType: "a table",
    }
    return names.get(type(info), "")


def _describe_range(low: float | None, high: float | None) -> str:
    if low is None:
        return "" if high is None else f" of at most {high:,}"
    return f" of at least {low:,}" if high is None else f" from {low:,} to {high:,}"
