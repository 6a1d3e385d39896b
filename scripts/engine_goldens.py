#!/usr/bin/env python3
"""Write the golden files in testdata/aer, against which the engine is tested.

    scripts/engine_goldens.py

It needs qiskit and qiskit-aer. Every circuit is seeded, and every result in the
files is Aer's.
"""

import json
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import qiskit
import qiskit_aer
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import CircuitInstruction, Gate
from qiskit.circuit.library import (
    C3SXGate,
    C3XGate,
    C4XGate,
    RC3XGate,
    get_standard_gate_name_mapping,
)
from qiskit.quantum_info import Kraus, SparsePauliOp
from qiskit_aer import AerSimulator, noise

DIRECTORY = Path(__file__).resolve().parent.parent / "testdata" / "aer"
SHOTS = 200_000

# Qiskit's gates, by qlab's names.
GATES: dict[str, Any] = {
    name: gate
    for name, gate in get_standard_gate_name_mapping().items()
    if isinstance(gate, Gate) and name not in ("c3sx", "rcccx", "global_phase")
} | {"c3x": C3XGate(), "c4x": C4XGate(), "c3sqrtx": C3SXGate(), "rc3x": RC3XGate()}
NAMES = {gate.base_class: name for name, gate in GATES.items()}

Json = dict[str, Any]


def add(circuit: QuantumCircuit, name: str, rng: random.Random) -> None:
    """Append a gate with random angles on random qubits."""
    gate = GATES[name]
    angles = [round(rng.uniform(-math.pi, math.pi), 6) for _ in gate.params]
    circuit.append(gate.base_class(*angles), rng.sample(range(circuit.num_qubits), gate.num_qubits))


def layer(circuit: QuantumCircuit, rng: random.Random) -> None:
    """Turn every qubit, and entangle each with the next."""
    for q in range(circuit.num_qubits):
        circuit.u(*(round(rng.uniform(0.2, 2.9), 6) for _ in range(3)), q)
    for q in range(1, circuit.num_qubits):
        circuit.cx(q - 1, q)


def layered(qubits: int, bits: int, rng: random.Random) -> QuantumCircuit:
    circuit = QuantumCircuit(qubits, bits)
    layer(circuit, rng)
    return circuit


def unitary_circuits(rng: random.Random) -> Iterator[tuple[str, QuantumCircuit]]:
    every = layered(6, 0, rng)
    for name in sorted(GATES) * 2:
        add(every, name, rng)
    yield "every_gate", every

    for qubits, gates in (1, 20), (2, 40), (3, 60), (9, 200), (16, 400), (19, 300):
        circuit = layered(qubits, 0, rng)
        fitting = sorted(name for name, gate in GATES.items() if gate.num_qubits <= qubits)
        for _ in range(gates):
            add(circuit, rng.choice(fitting), rng)
        yield f"random_{qubits}", circuit

    qft = layered(17, 0, rng)
    for q in reversed(range(17)):
        qft.h(q)
        for lower in reversed(range(q)):
            qft.cp(math.pi / 2 ** (q - lower), lower, q)
    for q in range(8):
        qft.swap(q, 16 - q)
    yield "qft_17", qft

    qaoa = QuantumCircuit(18)
    qaoa.h(range(18))
    for _ in range(3):
        for _ in range(40):
            add(qaoa, "rzz", rng)
        qaoa.rx(round(rng.uniform(0, 3), 6), range(18))
    yield "qaoa_18", qaoa


def measuring_circuits(rng: random.Random) -> Iterator[tuple[str, QuantumCircuit]]:
    plain = layered(5, 5, rng)
    plain.measure(range(5), range(5))
    yield "all_qubits", plain

    some = layered(9, 5, rng)
    layer(some, rng)
    some.measure([7, 0, 4, 2], [0, 4, 1, 3])
    yield "some_qubits", some

    teleport = QuantumCircuit(3, 3)
    teleport.ry(1.1, 0)
    teleport.h(1)
    teleport.cx([1, 0], [2, 1])
    teleport.h(0)
    teleport.measure([0, 1], [0, 1])
    for bit, correct in (1, teleport.x), (0, teleport.z):
        with teleport.if_test((teleport.clbits[bit], 1)):
            correct(2)
    teleport.h(2)
    teleport.measure(2, 2)
    yield "teleport", teleport

    feedback = layered(6, 6, rng)
    for bit in range(3):
        feedback.measure(2 * bit, bit)
        with feedback.if_test((feedback.clbits[bit], 1)):
            feedback.ry(1.3, 2 * bit + 1)
        feedback.reset(bit)
        layer(feedback, rng)
    feedback.measure([1, 3, 5], [3, 4, 5])
    yield "feedback", feedback


def noisy_circuits(rng: random.Random) -> Iterator[tuple[str, QuantumCircuit]]:
    turn = np.array([[math.cos(0.2), -math.sin(0.2)], [math.sin(0.2), math.cos(0.2)]])
    channels = {
        "amplitude_damping": noise.amplitude_damping_error(0.25, 0.1),
        "phase_damping": noise.phase_damping_error(0.3),
        "thermal_relaxation": noise.thermal_relaxation_error(50, 70, 8),
        "depolarizing": noise.depolarizing_error(0.2, 1),
        "depolarizing_pair": noise.depolarizing_error(0.3, 2),
        "unequal_pair": noise.amplitude_damping_error(0.3).tensor(noise.coherent_unitary_error(turn)),
    }
    for name, channel in channels.items():
        circuit = layered(5, 0, rng)
        for _ in range(2):
            for _ in range(3):
                circuit.append(Kraus(channel).to_instruction(), rng.sample(range(5), channel.num_qubits))
            layer(circuit, rng)
        yield name, circuit


def pairs(numbers: Any) -> list[list[float]]:
    return [[round(z.real, 15), round(z.imag, 15)] for z in np.ravel(numbers).astype(complex).tolist()]


def describe_op(circuit: QuantumCircuit, instruction: CircuitInstruction) -> Json:
    op = instruction.operation
    qubits = [circuit.find_bit(q).index for q in instruction.qubits]
    if op.name == "measure":
        return {"name": "measure", "qubits": qubits, "bit": circuit.find_bit(instruction.clbits[0]).index}
    if op.name == "kraus":
        return {"name": "kraus", "qubits": qubits, "kraus": [pairs(k) for k in op.params]}
    if op.name == "if_else":
        body = [describe_op(circuit, inner) for inner in op.blocks[0].data]
        return {"name": "if", "bit": circuit.find_bit(op.condition[0]).index, "body": body}
    return {"name": NAMES.get(op.base_class, op.name), "qubits": qubits, "params": [float(p) for p in op.params]}


def describe(name: str, circuit: QuantumCircuit) -> Json:
    ops = [describe_op(circuit, instruction) for instruction in circuit.data]
    return {"name": name, "qubits": circuit.num_qubits, "bits": circuit.num_clbits, "ops": ops}


def run(circuit: QuantumCircuit, method: str, shots: int = 1) -> Any:
    aer = AerSimulator(method=method, seed_simulator=1)
    return aer.run(transpile(circuit, aer, optimization_level=0), shots=shots).result()


def save_expectations(circuit: QuantumCircuit, rng: random.Random) -> list[str]:
    """Have Aer work out some Pauli strings, of one to four letters besides I."""
    n, paulis = circuit.num_qubits, set()
    for weight in (1, 1, 2, 2, 3, 4):
        chosen = rng.sample(range(n), min(weight, n))
        paulis.add("".join(rng.choice("XYZ") if q in chosen else "I" for q in range(n)))
    for pauli in paulis:
        circuit.save_expectation_value(SparsePauliOp(pauli), range(n), label=pauli)
    return sorted(paulis)


def state_golden(name: str, circuit: QuantumCircuit, rng: random.Random) -> Json:
    """Of a large state, keep the largest amplitude and a sample of the rest."""
    golden = describe(name, circuit)
    paulis = save_expectations(circuit, rng)
    circuit.save_statevector()
    data = run(circuit, "statevector").data()
    state = np.asarray(data["statevector"])
    indices = sorted({int(np.argmax(abs(state))), *rng.sample(range(len(state)), min(len(state), 128))})
    return golden | {"indices": indices, "amplitudes": pairs(state[indices]), "expectations": {p: data[p] for p in paulis}}


def counts_golden(name: str, circuit: QuantumCircuit) -> Json:
    counts = run(circuit, "statevector", SHOTS).get_counts()
    return describe(name, circuit) | {"counts": dict(sorted(counts.items()))}


def noise_golden(name: str, circuit: QuantumCircuit, rng: random.Random) -> Json:
    golden = describe(name, circuit)
    paulis = save_expectations(circuit, rng)
    circuit.save_probabilities()
    data = run(circuit, "density_matrix").data()
    probabilities = {f"{i:0{circuit.num_qubits}b}": p for i, p in enumerate(data["probabilities"].tolist())}
    return golden | {"probabilities": probabilities, "expectations": {p: data[p] for p in paulis}}


def write(name: str, cases: list[Json]) -> None:
    source = json.dumps(f"qiskit {qiskit.__version__}, qiskit-aer {qiskit_aer.__version__}")
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    (DIRECTORY / f"{name}.json").write_text(f'{{"source":{source},"cases":[\n{lines}\n]}}\n')


def main() -> None:
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    rng = random.Random(1)
    write("states", [state_golden(name, circuit, rng) for name, circuit in unitary_circuits(rng)])
    write("counts", [counts_golden(name, circuit) for name, circuit in measuring_circuits(rng)])
    write("noise", [noise_golden(name, circuit, rng) for name, circuit in noisy_circuits(rng)])


if __name__ == "__main__":
    main()
