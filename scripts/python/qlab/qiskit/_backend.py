from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from qiskit.circuit import Barrier, QuantumCircuit, get_control_flow_name_mapping
from qiskit.circuit.controlflow import BreakLoopOp, ContinueLoopOp
from qiskit.circuit.library import MCPhaseGate, MCXGate, UnitaryGate, get_standard_gate_name_mapping
from qiskit.providers import BackendV2, Options
from qiskit.transpiler import Target

from .._connection import VERSION
from .._lab import Lab
from ._job import BackendJob
from ._qasm import has_plain_registers
from ._runner import Runner, check_options, select_bits

# These take any number of qubits.
_VARIADIC = {"mcx": MCXGate, "mcphase": MCPhaseGate, "unitary": UnitaryGate, "barrier": Barrier}
_LOOP_EXITS = {"break_loop": BreakLoopOp, "continue_loop": ContinueLoopOp}


class Backend(BackendV2):  # type: ignore[misc]
    """One of a lab's backends, with every standard gate between any qubits, and control flow.

    Args:
        backend: A name from list_backends.
        options: The defaults for run: shots, memory, seed_simulator, and run_circuit's noise, inputs, max_bond, precision, notes and tags.
    """

    def __init__(self, lab: Lab, backend: str = "auto", **options: Any) -> None:
        known = {entry["name"]: entry for entry in lab.list_backends().backends}
        if backend not in known:
            raise ValueError(f"unknown backend {backend!r}: the lab has {', '.join(known)}")
        super().__init__(name="qlab_" + backend, description=known[backend]["description"], backend_version=VERSION, **options)
        self.lab, self._backend = lab, backend
        self._target = Target(num_qubits=known[backend]["max_qubits"])
        for gate in get_standard_gate_name_mapping().values():
            self._target.add_instruction(gate)
        for name, kind in (_VARIADIC | _LOOP_EXITS | get_control_flow_name_mapping()).items():
            self._target.add_instruction(kind, name=name)

    @classmethod
    def _default_options(cls) -> Options:
        return Options(shots=1024, memory=False, seed_simulator=None, noise=None, inputs=None, max_bond=None, precision=None, notes=None, tags=None)

    @property
    def target(self) -> Target:
        return self._target

    @property
    def max_circuits(self) -> None:
        return None

    def run(self, run_input: QuantumCircuit | Iterable[QuantumCircuit], **options: Any) -> BackendJob:
        """Run circuits whose parameters have values. They need no transpiling."""
        settings = {name: value for name, value in (dict(self.options) | options).items() if value is not None}
        shots, memory = settings.pop("shots", 1024), settings.pop("memory", False)
        random = np.random.default_rng(settings.pop("seed_simulator", None))
        check_options(settings)
        circuits = [run_input] if isinstance(run_input, QuantumCircuit) else list(run_input)
        if not isinstance(shots, (int, np.integer)) or shots < 1:
            raise ValueError(f"shots must be a positive integer, not {shots!r}")
        for circuit in circuits:
            if circuit.parameters:
                raise ValueError(f"circuit {circuit.name!r} has parameters without values: assign them, or use the Sampler")
        runners = [Runner(self.lab, circuit, {"backend": self._backend} | settings, random) for circuit in circuits]
        return BackendJob(self, [_run(runner, circuit, int(shots), memory) for runner, circuit in zip(runners, circuits, strict=True)])


def _run(runner: Runner, circuit: QuantumCircuit, shots: int, memory: bool) -> dict[str, Any]:
    packed = select_bits(runner.sample(np.zeros((1, 0)), shots)[0], range(circuit.num_clbits))
    outcomes = [hex(int.from_bytes(shot.tobytes(), "big")) for shot in packed]
    data: dict[str, Any] = {"counts": dict(Counter(outcomes))} if circuit.num_clbits else {}
    if memory:
        data["memory"] = outcomes
    header = {"name": circuit.name, "metadata": circuit.metadata, "n_qubits": circuit.num_qubits, "memory_slots": circuit.num_clbits}
    # Qiskit would split a key wrongly if registers share bits, or leave some out.
    if has_plain_registers(circuit):
        header["creg_sizes"] = [[register.name, register.size] for register in circuit.cregs if register.size]
    return {"shots": shots, "success": True, "status": "DONE", "data": data, "header": header, "metadata": runner.metadata}
