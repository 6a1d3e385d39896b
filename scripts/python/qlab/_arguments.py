"""Turns what Python programs have into the JSON that tools take."""

from __future__ import annotations

import base64
import csv
import datetime
import io
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias


class ArrayLike(Protocol):
    """An array of NumPy, h5py, pandas or xarray."""

    def __array__(self) -> Any: ...


class QuantumCircuit(Protocol):
    @property
    def num_clbits(self) -> int: ...


class SparsePauliOp(Protocol):
    def to_sparse_list(self) -> Any: ...


class Columns(Protocol):
    """A dict of arrays, a DataFrame or an HDF5 group."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


FilePath: TypeAlias = os.PathLike[str]
Program: TypeAlias = str | FilePath | QuantumCircuit
Observable: TypeAlias = str | SparsePauliOp | list[Any]
Numbers: TypeAlias = Iterable[complex] | ArrayLike


def encode(tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in arguments.items() if value is not None}
    if tool == "fit_data":
        given = _with_data_as_text(given)
    return {name: _plain(value, name) for name, value in given.items()}


def _plain(value: Any, name: str) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{name} holds {value}, which is not a finite number")
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, complex):
        return _plain([value.real, value.imag], name)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, os.PathLike):
        return Path(value).read_text(encoding="utf-8-sig")
    if isinstance(value, datetime.datetime):
        return value.astimezone(datetime.timezone.utc).isoformat() if value.tzinfo else _plain(value.astimezone(), name)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): _plain(item, name) for key, item in value.items()}
    if hasattr(value, "num_clbits"):
        from .qiskit import to_qasm

        return to_qasm(value)
    if type(value).__module__.startswith("qiskit."):
        from .qiskit._observable import to_observable

        return to_observable(value)
    if hasattr(value, "__array__"):
        return _plain(value.__array__().tolist(), name)
    if isinstance(value, Iterable):
        return [_plain(item, name) for item in value]
    raise TypeError(f"{name} holds a {type(value).__name__}, which cannot be sent to a lab")


def _with_data_as_text(given: dict[str, Any]) -> dict[str, Any]:
    """Data that JSON cannot hold, complex or with gaps, goes as a table. A file goes as it is, for the lab to read."""
    if isinstance(given.get("csv"), os.PathLike) and "file" not in given:
        given["file"] = given.pop("csv")
    if isinstance(given.get("file"), os.PathLike):
        given["file"] = Path(given["file"]).read_bytes()
    if hasattr(given.get("csv"), "items"):
        given["csv"] = _table({str(name): _column(values, name) for name, values in given["csv"].items()})
    arrays = {name: _column(given[name], name) for name in ("x", "y", "errors") if name in given}
    if "csv" in given or all(isinstance(v, (int, float)) and math.isfinite(v) for values in arrays.values() for v in values):
        return given | arrays
    if "errors" in arrays:
        given["error_column"] = "errors"
    return {name: value for name, value in given.items() if name not in arrays} | {"csv": _table(arrays)}


def _column(values: Any, name: str) -> list[Any]:
    if not hasattr(values, "__array__"):
        return list(values)
    array = values.__array__()
    if array.squeeze().ndim > 1:
        raise ValueError(f"{name} has the shape {array.shape}: give one row, or the mean of the rows")
    return list(array.ravel().tolist())


def _table(columns: dict[str, list[Any]]) -> str:
    if len({len(values) for values in columns.values()}) > 1:
        raise ValueError("the columns differ in length: " + ", ".join(f"{name} has {len(values)}" for name, values in columns.items()))
    real: dict[str, list[Any]] = {}
    for name, values in columns.items():
        if any(isinstance(value, complex) for value in values):
            prefix = name + "_" if "I" in real else ""
            real[prefix + "I"], real[prefix + "Q"] = [value.real for value in values], [value.imag for value in values]
        else:
            real[name] = values
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(real), *zip(*real.values(), strict=True)])
    return text.getvalue()
