from __future__ import annotations

from typing import Any

from qiskit.quantum_info import Pauli, SparseObservable, SparsePauliOp


def to_observable(operator: Any) -> str:
    """Return a Pauli, a SparsePauliOp or a SparseObservable as the text that tools take, with numbered qubits."""
    if isinstance(operator, Pauli):
        operator = SparsePauliOp(operator)
    if isinstance(operator, SparseObservable):
        operator = operator.as_paulis()
    elif not isinstance(operator, SparsePauliOp):
        raise TypeError(f"a {type(operator).__name__} cannot be sent to a lab: give a QuantumCircuit or a SparsePauliOp")
    terms = []
    for letters, qubits, weight in operator.to_sparse_list():
        number = complex(weight)
        factors = " ".join(f"{letter}{qubit}" for letter, qubit in zip(letters, qubits, strict=True))
        terms.append(repr(number if number.imag else number.real) + (f"*{factors}" if factors else ""))
    return " + ".join(terms).replace("+ -", "- ") or "0"
