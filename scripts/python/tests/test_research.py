"""Gradients, optimization and equivalence, compared with Qiskit and SciPy."""

import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import RXGate, RYGate, RZGate, real_amplitudes
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, SparsePauliOp, Statevector
from scipy.optimize import minimize

H2 = SparsePauliOp(
    ["II", "IZ", "ZI", "ZZ", "XX"], [-1.052373245772859, 0.39793742484318045, -0.39793742484318045, -0.01128010425623538, 0.18093119978423156]
)
BASES = [["rz", "sx", "x", "cx"], ["u", "cz"], ["rz", "sx", "x", "ecr"], ["rx", "ry", "rxx"]]


@pytest.mark.parametrize("initial", [None, {"θ": np.zeros(4)}])
def test_hydrogen(local, initial):
    found = local.optimize_circuit(real_amplitudes(2, reps=1), H2, initial=initial)
    assert found.converged and found.value == pytest.approx(-1.8572750302, abs=1e-8)
    assert found.array("parameters").shape == (found.evaluations, 4)


def test_maxcut_is_solved_as_well_as_by_scipy(local):
    random = np.random.default_rng(1)
    edges = [(i, (i + 1) % 12) for i in range(12)] + random.permutation(12).reshape(6, 2).tolist()
    cut = SparsePauliOp.from_sparse_list([("ZZ", edge, -0.5) for edge in edges] + [("", [], len(edges) / 2)], 12)
    angles, circuit = ParameterVector("angles", 4), QuantumCircuit(12)
    circuit.h(range(12))
    for gamma, beta in angles[:2], angles[2:]:
        for edge in edges:
            circuit.rzz(gamma, *edge)
        circuit.rx(2 * beta, range(12))

    def value(x):
        return Statevector(circuit.assign_parameters(x)).expectation_value(cut).real

    best = max(-minimize(lambda x: -value(x), start, method="L-BFGS-B").fun for start in random.uniform(-1, 1, (5, 4)))
    for initial in None, {"angles": [0] * 4}:
        found = local.optimize_circuit(circuit, cut, maximize=True, initial=initial, seed=1)
        assert found.value >= best - 1e-7 and found.value == pytest.approx(value(found.inputs["angles"]), abs=1e-10)


def test_transpiled_circuits_are_equivalent_until_a_gate_changes(local):
    for seed in range(200):
        random = np.random.default_rng(seed)
        circuit = random_circuit(2 + seed % 11, 5, seed=seed)
        # From level 2 Qiskit moves swaps into the layout, which is routing of a kind, unless there is no routing stage.
        transpiled = transpile(circuit, basis_gates=BASES[seed % 4], optimization_level=seed // 4 % 4, routing_method="none", seed_transpiler=1)
        same = local.check_equivalence(circuit, transpiled)
        assert same.equivalent, (seed, same)
        if circuit.num_qubits < 6:
            assert np.exp(1j * same.global_phase) == pytest.approx(Statevector(transpiled).inner(Statevector(circuit)))

        place = random.choice([i for i, item in enumerate(transpiled.data) if len(item.qubits) == 1])
        old = transpiled.data[place]
        new = [RXGate, RYGate, RZGate][seed % 3](random.uniform(0.1, 6))
        if old.params:
            new = old.operation.base_class(old.params[0] + 10 ** random.uniform(-6, 0), *old.params[1:])
        assert not Operator(new).equiv(old.operation, rtol=0, atol=1e-7)
        transpiled.data[place] = old.replace(operation=new)
        changed = local.check_equivalence(circuit, transpiled)
        assert changed.equivalent is False and changed.counterexample, (seed, changed)
