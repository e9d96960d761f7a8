"""Records as TypedDicts: msgspec decodes them fast, and `conform` does so forgivingly.

A shape's type variable stands for bulk. msgspec leaves that as raw bytes until `unpack`
asks for it, and the standard parser has already decoded it.
"""

from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints, is_typeddict

from recorder.core import json_text

Bulk = TypeVar("Bulk")
MISFIT = object()
MOST_TOKENS = 1 << 40


def conform(value: Any, shape: Any) -> Any:
    """`value` without the fields and items that the shape lacks or types otherwise."""
    if shape is Any or isinstance(shape, TypeVar):
        return value
    kind = get_origin(shape) or shape
    if is_typeddict(kind):
        return _conform_fields(value, kind) if isinstance(value, dict) else MISFIT
    if kind is list:
        if not isinstance(value, list):
            return MISFIT
        items = (conform(item, get_args(shape)[0]) for item in value)
        return [item for item in items if item is not MISFIT]
    if kind is UnionType or not isinstance(kind, type):
        options = (conform(value, option) for option in get_args(shape))
        return next((option for option in options if option is not MISFIT), MISFIT)
    return value if type(value) is kind else MISFIT


def unpack(bulk: Any) -> Any:
    if isinstance(bulk, (str, list, dict, int, float, NoneType)):
        return bulk
    try:
        return json_text.loads(bytes(bulk))
    except ValueError:
        return None


def count(number: int | None) -> int:
    """A number of tokens that a database can hold and add up."""
    return number if number and 0 < number < MOST_TOKENS else 0


_fields = cache(get_type_hints)


def _conform_fields(value: dict[str, Any], shape: Any) -> dict[str, Any]:
    fields = _fields(shape)
    known = ((key, conform(value[key], fields[key])) for key in value if key in fields)
    return {key: item for key, item in known if item is not MISFIT}
