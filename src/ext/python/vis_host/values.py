"""Python's values as JSON."""

import dataclasses
import enum
import math
import sys
from collections.abc import Iterator, Mapping, Set
from typing import Any

MAX_DEPTH = 40


def plain(value: Any) -> Any:
    """An object becomes the map of its public fields."""
    return _encode(value, False, 0)


def typed(value: Any) -> Any:
    """An object keeps its class's name and its text, in the form that the SDK reads back."""
    return _encode(value, True, 0)


def _encode(value: Any, is_typed: bool, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError(f"a value is nested more than {MAX_DEPTH} deep, or holds itself")
    if isinstance(value, enum.Enum):
        return _encode(value.value, is_typed, depth + 1)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return {str(key): _encode(item, is_typed, depth + 1) for key, item in value.items()}
    fields = _fields(value)
    if fields is None:
        if isinstance(value, list | tuple | Set | Iterator | range):
            return [_encode(item, is_typed, depth + 1) for item in value]
        return value.isoformat() if hasattr(value, "isoformat") else str(value)
    encoded = _encode(fields, is_typed, depth)
    if not is_typed:
        return encoded
    marks = {
        "__vis_sequence_field__": getattr(type(value), "__vis_sequence_field__", None),
        "__vis_text__": sys.modules["blockether.vis.extension"]._derived_text(value),
    }
    known = {key: mark for key, mark in marks.items() if mark is not None}
    return {"__vis_object__": type(value).__name__, "__vis_attrs__": encoded, **known}


def _fields(value: Any) -> dict[str, Any] | None:
    """None for what is no record. The standard library's objects, such as paths, are best told by their text."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        derived = sys.modules["blockether.vis.extension"]._derived_names(type(value))
        names = [*(field.name for field in dataclasses.fields(value)), *derived]
    elif type(value).__module__.partition(".")[0] in sys.stdlib_module_names and type(value).__module__ != "types":
        return None
    elif isinstance(value, list | tuple | Set | Iterator):
        names = list(getattr(value, "_fields", ()))
    else:
        names = list(getattr(value, "__dict__", ()))
    return {name: getattr(value, name) for name in names if not name.startswith("_")} if names else None
