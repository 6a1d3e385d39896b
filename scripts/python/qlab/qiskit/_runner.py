"""Runs one circuit at many values of its parameters."""

from __future__ import annotations

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import QuantumCircuit

from .._errors import Refusal
from .._lab import Lab
from .._reply import Reply
from ._qasm import Program

MAX_SHOTS = 100_000
_MAX_OBSERVABLES = 1024
_MAX_POINTS = 100_000
# These keep a sweep's request under the lab's limit, and its arrays modest.
_MAX_POINT_BYTES = 4 << 20
_MAX_VALUES = 1 << 23

# The compiler's warnings are about the text that we wrote, which the user never sees.
_COMPILER_WARNING = re.compile(r"line \d+, column \d+: ")


class Runner:
    """options are further arguments of run_circuit. metadata says what ran, for a result."""

    def __init__(self, lab: Lab, circuit: QuantumCircuit, options: Mapping[str, Any], random: np.random.Generator) -> None:
        self._lab, self._circuit, self._options, self._random = lab, circuit, options, random
        self.metadata: dict[str, Any] = {"experiment_ids": [], "backends": [], "warnings": []}

    def sample(self, points: NDArray[np.float64], shots: int) -> NDArray[np.uint8]:
        """Return each point's shots, with the circuit's bit 0 lowest in the first byte."""
        program, width = Program(self._circuit, always_measure=True), (self._circuit.num_clbits + 7) // 8
        packed = np.zeros((len(points), shots, width), dtype=np.uint8)
        for first in range(0, shots, MAX_SHOTS):
            count = min(shots - first, MAX_SHOTS)
            for rows, reply in self._run(program, points, count * (width + 1), {"shots": count, "store_shots": True}):
                packed[rows, first : first + count] = reply.array("shots")[..., :width]
        return packed

    def estimate(self, points: NDArray[np.float64], observables: Sequence[str], shots: int) -> NDArray[np.float64]:
        """Return the values and their standard errors, with a row for each point and a column for each observable."""
        program, found = Program(self._circuit), np.zeros((2, len(points), len(observables)))
        for first in range(0, len(observables), _MAX_OBSERVABLES):
            columns = slice(first, first + _MAX_OBSERVABLES)
            arguments = {"shots": shots, "observables": observables[columns]}
            for rows, reply in self._run(program, points, len(observables[columns]) + shots, arguments):
                if "points" in reply:
                    found[:, rows, columns] = [
                        self._lab.qca_get_array(reply.experiment_id, name).data for name in ("expectations", "expectation_errors")
                    ]
                else:
                    found[:, rows.start, columns] = reply.expectation_values, reply.expectation_errors
        return found

    def _run(self, program: Program, points: NDArray[np.float64], values_per_point: int, own: dict[str, Any]) -> Iterator[tuple[slice, Reply]]:
        """Yield the replies, each with its points: a run for one point, and a sweep for more."""
        arguments = {"store_statevector": False, **self._options, **own, "circuit": program.source}
        # Points without parameters still differ in their shots, but a sweep needs an input.
        point_bytes = len(json.dumps(program.inputs([-np.pi * 1e-100] * points.shape[1])))
        step = max(1, min(_MAX_POINTS, _MAX_POINT_BYTES // point_bytes, _MAX_VALUES // values_per_point)) if points.shape[1] else 1
        for first in range(0, len(points), step):
            inputs = [program.inputs(values) for values in points[first : first + step].tolist()]
            seed = int(self._random.integers(1 << 53))
            if len(inputs) == 1:
                # Observables are read from the reply, and shots from the record.
                limit = 0 if own.get("store_shots") else None
                reply = self._lab.run_circuit(**arguments | {"inputs": arguments.get("inputs", {}) | inputs[0]}, seed=seed, limit=limit)
            else:
                reply = self._lab.run_sweep("run_circuit", arguments, points=inputs, seed=seed, limit=0)
            self._note(reply, first)
            yield slice(first, first + len(inputs)), reply

    def _note(self, reply: Reply, first_point: int) -> None:
        if reply.get("failed"):
            failure = self._lab.qca_history_show(reply.experiment_id, limit=100).results["failures"][0]
            raise Refusal(f"at parameter set {first_point + failure['point']}: {failure['message']}", failure["code"], reply.experiment_id)
        self.metadata["experiment_ids"].append(reply.experiment_id)
        self.metadata["backends"] = sorted({*self.metadata["backends"], *(reply.get("backends") or [reply.backend])})
        for text in reply.get("warnings", []):
            if not _COMPILER_WARNING.match(text) and text not in self.metadata["warnings"]:
                self.metadata["warnings"].append(text)
                warnings.warn(text, stacklevel=6)


def check_options(options: Mapping[str, Any]) -> None:
    allowed = ("backend", "noise", "inputs", "max_bond", "precision", "notes", "tags")
    for name in options:
        if name not in allowed:
            raise TypeError(f"unknown option {name!r}: the options of a run are {', '.join(allowed)}")


def points_of(bindings: Any, circuit: QuantumCircuit) -> NDArray[np.float64]:
    """Return a BindingsArray with a row for each point, in the order of the circuit's parameters."""
    points: NDArray[np.float64] = bindings.as_array(circuit.parameters).reshape(bindings.size, circuit.num_parameters)
    return points


def select_bits(packed: NDArray[np.uint8], indices: Sequence[int]) -> NDArray[np.uint8]:
    """Return some of each shot's bits as Qiskit packs them, with the first lowest in the last byte."""
    selected = np.zeros((*packed.shape[:-1], (len(indices) + 7) // 8), dtype=np.uint8)
    start = indices[0] if indices else 0
    if start % 8 == 0 and list(indices) == list(range(start, start + len(indices))):
        selected[...] = packed[..., start // 8 : start // 8 + selected.shape[-1]]
        selected[..., -1:] &= 0xFF >> -len(indices) % 8
    else:
        for i, index in enumerate(indices):
            selected[..., i // 8] |= (packed[..., index // 8] >> index % 8 & 1) << i % 8
    return np.ascontiguousarray(selected[..., ::-1])
