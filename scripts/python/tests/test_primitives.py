"""The backend, the sampler and the estimator, compared with Qiskit's own."""

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Clbit, Parameter, ParameterVector
from qiskit.circuit.classical import expr, types
from qiskit.circuit.library import efficient_su2
from qiskit.circuit.random import random_circuit
from qiskit.primitives import BackendEstimatorV2, BackendSamplerV2, StatevectorEstimator, StatevectorSampler
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.quantum_info import SparseObservable, SparsePauliOp, random_pauli_list
from qiskit.transpiler import CouplingMap
from scipy import stats

import qlab
from qlab.qiskit import Backend, Estimator, Sampler


def assert_same_distribution(ours, theirs):
    keys = sorted({*ours, *theirs})
    table = np.array([[counts.get(key, 0) for key in keys] for counts in (ours, theirs)])
    rare = table.sum(axis=0) < 20
    table = np.column_stack([table[:, ~rare], table[:, rare].sum(axis=1) + 10])
    assert stats.chi2_contingency(table).pvalue > 1e-6, (ours, theirs)


def with_parameters(seed):
    circuit = random_circuit(2 + seed % 4, 3, seed=seed)
    vector, single = ParameterVector("θ", 11), Parameter("a")
    for i, parameter in enumerate(vector):
        circuit.ry(parameter + single / 2, i % circuit.num_qubits)
    return circuit.compose(random_circuit(circuit.num_qubits, 2, seed=seed + 1000))


def measure_into_registers(circuit, seed):
    """Some bits stay unmeasured, and a register starts in the middle of a byte."""
    circuit.add_register(ClassicalRegister(3, "in"), ClassicalRegister(9, "x"))
    for qubit, bit in enumerate(np.random.default_rng(seed).permutation(12)[: circuit.num_qubits]):
        circuit.measure(qubit, int(bit))
    return circuit


@pytest.mark.parametrize("seed", range(12))
def test_the_backend(local, seed):
    circuit, backend, theirs = measure_into_registers(random_circuit(2 + seed % 4, 5, seed=seed), seed), Backend(local), BasicSimulator()
    transpiled = transpile(circuit, backend, optimization_level=seed % 4)
    assert transpiled.num_qubits == circuit.num_qubits
    result = backend.run([transpiled, circuit], shots=4000, seed_simulator=seed, memory=True).result()
    expected = theirs.run(transpile(circuit, basis_gates=["u", "cx"]), shots=4000, seed_simulator=seed).result().get_counts()
    for counts in result.get_counts():
        assert_same_distribution(counts, expected)
    assert len(result.get_memory(0)) == 4000 and set(result.get_memory(0)) == set(result.get_counts(0))


def test_qiskits_primitives_over_the_backend(lab):
    bell = QuantumCircuit(2)
    bell.h(0)
    bell.cx(0, 1)
    assert BackendEstimatorV2(backend=Backend(lab)).run([(bell, ["XX", "YY"])]).result()[0].data.evs.tolist() == [1, -1]
    bell.measure_all()
    assert set(BackendSamplerV2(backend=Backend(lab)).run([bell]).result()[0].data.meas.get_counts()) == {"00", "11"}
    assert set(Backend(lab, "device").run(bell, shots=5000).result().get_counts()) == {"00", "01", "10", "11"}


@pytest.mark.parametrize("seed", range(8))
def test_the_sampler(local, seed):
    circuit = measure_into_registers(with_parameters(seed), seed)
    pub = circuit, np.random.default_rng(seed).uniform(-3, 3, [(), (1,), (3,), (2, 2)][seed % 4] + (12,))
    ours, theirs = (s.run([pub], shots=3000).result()[0] for s in (Sampler(local, seed=seed), StatevectorSampler(seed=seed)))
    assert ours.data.shape == theirs.data.shape and list(ours.data) == list(theirs.data)
    for index in np.ndindex(ours.data.shape):
        assert_same_distribution(ours.join_data().get_counts(index), theirs.join_data().get_counts(index))


@pytest.mark.parametrize("seed", range(12))
def test_the_estimator(lab, seed):
    circuit, random = with_parameters(seed), np.random.default_rng(seed)
    values_shape, shape = [((), ()), ((), (3,)), ((4,), ()), ((3,), (3,)), ((3, 1), (2,)), ((2, 1, 3), (2, 1))][seed % 6]
    observables = np.empty(shape, dtype=object)
    for index in np.ndindex(shape):
        observables[index] = SparsePauliOp(random_pauli_list(circuit.num_qubits, 4, seed=random, phase=False), random.normal(size=4))
    pub = circuit, observables.tolist(), random.uniform(-3, 3, (*values_shape, 12))
    ours, theirs = (estimator.run([pub]).result()[0].data for estimator in (Estimator(lab), StatevectorEstimator()))
    np.testing.assert_allclose(ours.evs, theirs.evs, atol=1e-10, strict=True)
    assert ours.stds.shape == theirs.stds.shape and not ours.stds.any()


def test_a_layout_on_a_wide_device(local):
    circuit, observable = efficient_su2(5, reps=1, entanglement="full"), SparsePauliOp(["XYZIZ", "IIZZI", "IIIII"], [1, -0.5, 2])
    routed = transpile(circuit, coupling_map=CouplingMap.from_heavy_hex(7), basis_gates=["rz", "sx", "ecr"], seed_transpiler=1)
    values = np.random.default_rng(1).uniform(-3, 3, (2, circuit.num_parameters))
    ours = Estimator(local).run([(routed, observable.apply_layout(routed.layout), values)]).result()[0].data.evs
    assert routed.num_qubits > 100
    np.testing.assert_allclose(ours, StatevectorEstimator().run([(circuit, observable, values)]).result()[0].data.evs, atol=1e-9)


def test_wide_circuits(lab):
    ghz = QuantumCircuit(301, global_phase=0.3)
    ghz.h(0)
    ghz.cx(range(300), range(1, 301))
    ghz.x(0)
    evs = Estimator(lab).run([(ghz, ["X" * 301, "Z" + "I" * 299 + "Z", SparseObservable("1" + "I" * 299 + "0")])]).result()[0].data.evs
    assert evs == pytest.approx([1, -1, 0.5])
    ghz.measure_all()
    outcomes = {"0" * 300 + "1", "1" * 300 + "0"}
    assert set(Sampler(lab).run([ghz]).result()[0].data.meas.get_counts()) == outcomes
    assert set(Backend(lab).run(transpile(ghz, Backend(lab))).result().get_counts()) == outcomes


def sample(lab, circuit):
    data = Sampler(lab).run([circuit], shots=200).result()[0].data
    return {name: set(bits.get_counts()) for name, bits in data.items()}


def test_control_flow(local):
    flag, loop, out = ClassicalRegister(2, "h"), ClassicalRegister(1, "my loop"), ClassicalRegister(4, "out")
    circuit = QuantumCircuit(QuantumRegister(3, "h0"), QuantumRegister(4), flag, loop, out)
    circuit.h([0, 1])
    circuit.measure([0, 1], flag)
    with circuit.switch(flag) as case:
        with case(1, 3):
            circuit.x(0)
        with case(case.DEFAULT):
            circuit.id(0)
    with circuit.if_test((flag[1], 1)) as otherwise:
        circuit.cx(1, 3)
    with otherwise:
        circuit.x(3)
    with circuit.while_loop((loop, 0)):
        circuit.reset(2)
        circuit.h(2)
        circuit.measure(2, loop[0])
    with circuit.for_loop(range(1, 100, 2)) as i:
        circuit.rx(np.pi / i, 4)
        with circuit.if_test((loop, 1)):
            circuit.break_loop()
    with circuit.for_loop([1, 4, 1]) as i, circuit.box():
        circuit.rx(np.pi * i / 6, 5)
        circuit.delay(20, 5, unit="ns")
    circuit.measure([0, 3, 4, 5], out)
    expected = {"h": {"00", "01", "10", "11"}, "my loop": {"1"}, "out": {"1110"}}
    assert sample(local, circuit) == sample(local, transpile(circuit, Backend(local))) == expected


def test_classical_expressions(local):
    a, b = ClassicalRegister(3, "a"), ClassicalRegister(3, "b")
    total = expr.Var.new("total", types.Uint(3))
    cases = [
        (expr.equal(total, 0), True),
        (expr.equal(expr.bit_not(a), 2), True),
        (expr.equal(expr.shift_left(a, 1), 2), True),
        (expr.equal(expr.sub(b, a), 6), True),
        (expr.equal(expr.div(a, b), 1), True),
        (expr.less(expr.bit_xor(a, b), expr.bit_and(a, b)), False),
        (expr.bit_xor(a[0], a[2]), False),
        (expr.logic_and(expr.bit_not(a[1]), b), True),
        (expr.index(a, expr.shift_right(b, 1)), False),
        (expr.greater(expr.cast(a, types.Float()), 4.5), True),
    ]
    out = ClassicalRegister(len(cases), "out")
    circuit = QuantumCircuit(QuantumRegister(3), a, b, out)
    circuit.x([0, 2])
    circuit.measure([0, 1, 2], a)
    circuit.store(b, 1)
    circuit.store(expr.index(b, 1), a[0])
    circuit.add_var(total, expr.add(a, b))
    for bit, (condition, _) in zip(out, cases, strict=True):
        with circuit.if_test(condition):
            circuit.store(bit, True)
    assert sample(local, circuit) == {"a": {"101"}, "b": {"011"}, "out": {"".join(str(int(holds)) for _, holds in reversed(cases))}}


def test_registers_that_share_bits(local):
    bits = [Clbit() for _ in range(4)]
    back, one = ClassicalRegister(bits=bits[2::-1], name="back"), ClassicalRegister(bits=bits[2:3], name="one")
    circuit = QuantumCircuit(QuantumRegister(2), bits, back, one, ClassicalRegister(0, "empty"))
    circuit.x(0)
    circuit.measure(0, bits[0])
    with circuit.if_test((back, 4)), circuit.if_test((one, 0)):
        circuit.measure(0, bits[1])
    data = Sampler(local).run([circuit], shots=5).result()[0].data
    assert (data.back.get_counts(), data.one.get_counts(), data.empty.num_bits) == ({"110": 5}, {"0": 5}, 0)
    assert Backend(local).run(circuit, shots=5).result().get_counts() == {"0011": 5}


def test_bits_that_are_never_measured_stay_zero(local):
    circuit = QuantumCircuit(2, 3)
    circuit.x([0, 1])
    assert sample(local, circuit) == {"c": {"000"}}


def test_seeds_and_many_shots(local):
    circuit = QuantumCircuit(1)
    circuit.h(0)
    circuit.measure_all()
    first, again = ([r.data.meas.array for r in Sampler(local, seed=1).run([circuit] * 2, shots=200_000).result()] for _ in range(2))
    assert np.array_equal(first, again) and not np.array_equal(*first)
    assert first[0].shape == (200_000, 1) and not np.array_equal(first[0][:100_000], first[0][100_000:])
    assert first[0].mean() == pytest.approx(0.5, abs=0.01)


def test_noise_and_estimates(local):
    circuit = QuantumCircuit(1)
    circuit.rx(Parameter("a"), 0)
    noisy = Estimator(local, noise="depolarizing p=rate gates=rx", inputs={"rate": 0.1})
    for values in [[1.0]], [[1.0], [2.0]]:
        assert noisy.run([(circuit, "Z", values)]).result()[0].data.evs == pytest.approx(0.9 * np.cos(values).ravel())
    with pytest.warns(UserWarning, match="matches no operation"):
        Estimator(local, noise="bit_flip p=0.1 gates=cx").run([(circuit, "Z", [1])])
    wide = efficient_su2(13, reps=2, entanglement="circular")
    with pytest.warns(UserWarning, match="shots"):
        result = Estimator(local, noise="amplitude_damping p=0.01").run([(wide, "Z" * 13, np.full(78, 0.2))], precision=0.2).result()
    assert 0 < result[0].data.stds < 0.3


def test_mistakes(local):
    circuit = QuantumCircuit(1, 1)
    circuit.rx(Parameter("a").log(), 0)
    with pytest.raises(ValueError, match="without values"):
        Backend(local).run(circuit)
    with pytest.raises(TypeError, match="unknown option 'nois'"):
        Sampler(local, nois="bit_flip p=0.1")
    with pytest.raises(qlab.Refusal, match="-1"):
        Estimator(local).run([(circuit, "Z", [[1], [-1]])])
    with pytest.raises(qlab.Refusal, match="Clifford"):
        Sampler(local, backend="stabilizer").run([(circuit, [2])])
