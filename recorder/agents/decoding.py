"""Records as TypedDicts: msgspec decodes them fast, and `conform` does so forgivingly.

A shape's type variable stands for bulk. msgspec leaves that as raw bytes until `unpack`
asks for it, and the standard parser has already decoded it.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Any,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from recorder.agents import jsonl
from recorder.text import json_text

if TYPE_CHECKING:
    from recorder.agents.transcript import Transcript

Bulk = TypeVar("Bulk")
MISFIT = object()
_fields = cache(get_type_hints)


def decoded(
    lines: Iterable[bytes], shape: Any, transcript: "Transcript"
) -> Iterator[Any]:
    """Yield each whole record in `shape`, and count the damage in `transcript`."""
    # A hook that only conforms one turn should not wait for this.
    import msgspec

    decode = msgspec.json.Decoder(shape[msgspec.Raw]).decode
    for line in lines:
        try:
            whole = [decode(line)]
        except (msgspec.MsgspecError, ValueError, RecursionError):
            salvaged, damaged = jsonl.parse(line)
            transcript.damaged_records += damaged
            whole = [conform(record, shape) for record in salvaged]
        yield from whole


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


def _conform_fields(value: dict[str, Any], shape: Any) -> dict[str, Any]:
    fields = _fields(shape)
    known = ((key, conform(value[key], fields[key])) for key in value if key in fields)
    return {key: item for key, item in known if item is not MISFIT}


def unpack(bulk: Any) -> Any:
    if isinstance(bulk, (str, list, dict, int, float, NoneType)):
        return bulk
    try:
        return json_text.loads_record(bytes(bulk))
    except ValueError:
        return None
