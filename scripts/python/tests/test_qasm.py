"""What to_qasm writes, compared with Qiskit's own matrices."""

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Gate, Parameter, ParameterVector, library
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import SparsePauliOp, Statevector, random_clifford, random_statevector, random_unitary

from qlab.qiskit import to_qasm
from qlab.qiskit._qasm import Program


def assert_same_state(lab, circuit, values=()):
    """The global phase counts too."""
    whole = QuantumCircuit(circuit.num_qubits)
    for q, angles in enumerate(np.random.default_rng(0).uniform(0, 3, (circuit.num_qubits, 3))):
        whole.u(*angles, q)
    whole.compose(circuit, inplace=True)
    reply = lab.run_circuit(whole, inputs=Program(whole).inputs(values), shots=1, return_statevector=True)
    expected = Statevector(whole.assign_parameters(values)).data
    np.testing.assert_allclose(np.array(reply.statevector) @ [1, 1j], expected, atol=1e-10, err_msg=to_qasm(whole))


def alone(operation):
    circuit = QuantumCircuit(operation.num_qubits + 1)
    circuit.append(operation, np.random.default_rng(1).permutation(circuit.num_qubits)[1:].tolist())
    return circuit


@pytest.mark.parametrize("gate", [g for g in library.get_standard_gate_name_mapping().values() if isinstance(g, Gate)], ids=lambda g: g.name)
def test_standard_gates_and_their_controls(local, gate):
    values = [0.3, -1.1, 2.3, 0.7][: len(gate.params)]
    assert_same_state(local, alone(gate), values)
    bound = gate.base_class(*values)
    for operation in bound.control(1, annotated=False), bound.control(2, ctrl_state=1, annotated=False), bound.control(2, annotated=True):
        assert_same_state(local, alone(operation))


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_other_operations(local):
    named_h = QuantumCircuit(1, name="h", global_phase=0.4)
    named_h.ry(0.2, 0)
    for operation in [
        named_h.to_gate(),
        named_h.to_gate().control(2, annotated=False),
        library.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
        library.MCXGate(6, ctrl_state=0b101100),
        library.MCPhaseGate(0.3, 3),
        library.MCMTGate(library.HGate(), 2, 2),
        library.UnitaryGate(random_unitary(2, seed=1)),
        library.UnitaryGate(random_unitary(8, seed=1)),
        library.RXXGate(1e-5).power(0.5),
        library.QFTGate(4),
        library.PermutationGate([2, 0, 1]),
        library.LinearFunction([[1, 1], [0, 1]]),
        library.DiagonalGate(np.exp(1j * np.arange(4))),
        library.PauliGate("XYZ"),
        library.PauliEvolutionGate(SparsePauliOp(["ZZI", "XXZ"], [0.3, 0.8]), 0.7),
        library.StatePreparation(random_statevector(8, seed=2)),
        library.SGate().inverse(annotated=True),
    ]:
        assert_same_state(local, alone(operation))


def test_a_clifford_as_an_operation(local):
    clifford = random_clifford(3, seed=1)
    assert local.check_equivalence(alone(clifford), alone(clifford.to_instruction())).equivalent


def test_random_circuits(local):
    for seed in range(30):
        assert_same_state(local, random_circuit(2 + seed % 5, 6, seed=seed))


def test_formulas_and_odd_names(local):
    names = ["t", "x", "pi", "sin", "a b", "a_b", "2", "$0$", "θ[7]", "gate", "λ²", "q", "1e3", "", 'x"; //\n']
    parameters = [Parameter(name) for name in names] + ParameterVector("θ", 12)[1::5]
    formulas = [
        lambda a, b: a / 2 - (b - 1) / 3,
        lambda a, b: -(a**2) + (-b) ** 2 + 2**a,
        lambda a, b: (a**b) ** 2 / (a * b),
        lambda a, b: a.arcsin() * b.arccos() + a.arctan() + abs(-b) + a.conjugate(),
        lambda a, b: a.sin() * b.cos() - a.tan() + b.exp() * a.log() + 1e-7 * b,
        lambda a, b: a - a + b,
    ]
    circuit = QuantumCircuit(2, global_phase=parameters[0] / 2)
    for i, (a, b) in enumerate(zip(parameters, parameters[1:] + parameters[:1], strict=True)):
        circuit.rx(formulas[i % len(formulas)](a, b), 0)
        circuit.cry(a, 0, 1)
        circuit.t(0)
        circuit.x(1)
    assert_same_state(local, circuit, np.random.default_rng(1).uniform(0.1, 0.9, len(parameters)).tolist())


def test_what_has_no_form_is_named():
    with pytest.raises(ValueError, match="cannot run 'mystery'"):
        to_qasm(alone(Gate("mystery", 1, [])))
    with pytest.raises(ValueError, match=r"sign\(a\) has no form"):
        to_qasm(alone(library.RXGate(Parameter("a").sign())))
