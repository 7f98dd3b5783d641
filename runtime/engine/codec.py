"""Values as JSON and raw buffers. Unlike a pickle, reading one can build nothing but textspec's own records."""

from __future__ import annotations

import dataclasses
import datetime
import functools
import importlib
import io
import sys
from collections.abc import Callable, Sequence
from typing import Any

_PACKAGE = __name__.partition(".")[0] + "."
_SCALARS = (str, bool, int, float, type(None))
_OBJECT_BYTES = 64


class Encoder:
    """`tree` is the JSON. It points into `bulk`, the arrays and frames, which `buffer_of` turns into bytes."""

    def __init__(self, value: object) -> None:
        self.bulk: list[Any] = []
        self.size = 0
        self.tree = self._encode(value)

    def _encode(self, value: Any) -> Any:
        self.size += _OBJECT_BYTES
        if type(value) in _SCALARS:
            return value
        if type(value) in (list, tuple, frozenset):
            return {type(value).__name__: [self._encode(item) for item in value]}
        if type(value) is dict:
            return {"dict": [[self._encode(key), self._encode(item)] for key, item in value.items()]}
        if isinstance(value, datetime.date):
            return {type(value).__name__: value.isoformat()}
        cls = type(value)
        if (cls.__module__, cls.__name__) == (_PACKAGE + "runtime.data.table", "Table"):
            return {"table": [self._encode(value.frame), value.text]}
        if cls.__module__.startswith(_PACKAGE):
            fields = {name: self._encode(getattr(value, name)) for name in _field_names(cls.__module__, cls.__name__)}
            return {"record": [cls.__module__, cls.__name__, fields]}
        return self._encode_numerical(value, cls.__module__.partition(".")[0])

    def _encode_numerical(self, value: Any, library: str) -> Any:
        if library == "numpy" and isinstance(value, sys.modules["numpy"].generic):
            return value.item()
        if library == "scipy" and value.format in ("csr", "csc"):
            parts = [self._encode(part) for part in (value.data, value.indices, value.indptr)]
            return {"sparse": [value.format, type(value).__name__.endswith("array"), list(value.shape), *parts]}
        self.bulk.append(value)
        if library == "numpy" and not value.dtype.hasobject:
            self.size += value.nbytes
            return {"array": [len(self.bulk) - 1, value.dtype.str, list(value.shape), _order(value)]}
        if library == "polars":
            self.size += value.estimated_size()
            return {"frame" if hasattr(value, "columns") else "series": len(self.bulk) - 1}
        raise TypeError(f"a step's value cannot hold {type(value)}")


def _order(array: Any) -> str:
    return "F" if array.flags.f_contiguous and array.ndim > 1 else "C"


def buffer_of(bulk: Any) -> memoryview:
    if hasattr(bulk, "flags") and hasattr(bulk, "ravel"):
        return memoryview(bulk.ravel(_order(bulk)).view("u1"))
    file = io.BytesIO()
    (bulk if hasattr(bulk, "columns") else bulk.to_frame()).write_ipc(file)
    return file.getbuffer()


def decode(tree: Any, buffers: Sequence[bytearray], make_table: Callable[[Any, str | None], Any]) -> Any:
    if not isinstance(tree, dict):
        return tree
    ((tag, body),) = tree.items()
    # A closure that called itself would be a cycle, and hold the buffers until the next collection of garbage.
    inner = functools.partial(decode, buffers=buffers, make_table=make_table)
    match tag:
        case "list" | "tuple" | "frozenset":
            return {"list": list, "tuple": tuple, "frozenset": frozenset}[tag](map(inner, body))
        case "dict":
            return {inner(key): inner(item) for key, item in body}
        case "date" | "datetime":
            return getattr(datetime, tag).fromisoformat(body)
        case "table":
            return make_table(inner(body[0]), body[1])
        case "record":
            return _record_type(body[0], body[1])(**{name: inner(item) for name, item in body[2].items()})
        case "sparse":
            from scipy import sparse

            make = getattr(sparse, ("csr" if body[0] == "csr" else "csc") + ("_array" if body[1] else "_matrix"))
            return make(tuple(map(inner, body[3:])), shape=tuple(body[2]))
        case "array":
            import numpy as np

            return np.frombuffer(buffers[body[0]], dtype=body[1]).reshape(body[2], order=body[3])
    import polars as pl

    frame = pl.read_ipc(io.BytesIO(buffers[body]))
    return frame if tag == "frame" else frame.to_series()


@functools.cache
def _field_names(module: str, name: str) -> Sequence[str]:
    cls = _record_type(module, name)
    return getattr(cls, "_fields", None) or [field.name for field in dataclasses.fields(cls) if field.init]


@functools.cache
def _record_type(module: str, name: str) -> Any:
    cls = getattr(importlib.import_module(module), name) if module.startswith(_PACKAGE) else None
    if not (dataclasses.is_dataclass(cls) or hasattr(cls, "_fields")) or not cls.__module__.startswith(_PACKAGE):
        raise ValueError(f"{module}.{name} is not one of textspec's records")
    return cls
