"""Writes a QuantumCircuit as OpenQASM 3.

Qiskit's own exporter drops global phases, approximates matrices, and has no arrays of
inputs. This one keeps the circuit's order of qubits and bits, whatever its registers.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from qiskit import circuit as qc
from qiskit.circuit import QuantumCircuit
from qiskit.circuit.classical import expr
from qiskit.circuit.library import UGate, UnitaryGate, get_standard_gate_name_mapping
from qiskit.transpiler.passes import HighLevelSynthesis

from . import _expression

_GATES = {name: gate for name, gate in get_standard_gate_name_mapping().items() if isinstance(gate, qc.Gate)}
# In OpenQASM 3, u3 and u2 have another global phase than in Qiskit.
_RENAMED = {"global_phase": "gphase", "c3sx": "c3sqrtx", "rcccx": "rc3x", "u3": "u", "u2": "u"}
_MAX_MATRIX_QUBITS = 7

_RESERVED = """OPENQASM include qubit qreg creg bit measure reset barrier gate opaque if else for in while switch case default
    break continue return end def let const input output delay box bool int uint float angle complex array duration stretch
    ctrl negctrl inv pow true false readonly mutable void im durationof extern cal defcal defcalgrammar pragma nop gphase
    pi tau euler π τ ℇ sin cos tan arcsin arccos arctan exp log ln sqrt floor ceiling abs mod real imag popcount rotl rotr sizeof"""


def to_qasm(circuit: QuantumCircuit) -> str:
    """Return a circuit as OpenQASM 3. Its parameters become inputs, and a ParameterVector an array."""
    return Program(circuit).source


def has_plain_registers(circuit: QuantumCircuit) -> bool:
    """Report whether the classical registers, one after another, are the circuit's bits."""
    return [bit for register in circuit.cregs for bit in register] == list(circuit.clbits)


@dataclass
class _Scope:
    """The program's operands for the qubits and bits of a circuit, a block or a definition."""

    qubits: dict[qc.Qubit, str]
    bits: dict[qc.Clbit, str]


class Program:
    def __init__(self, circuit: QuantumCircuit, *, always_measure: bool = False) -> None:
        """With always_measure, qlab does not measure all the qubits of a circuit that measures none."""
        if not isinstance(circuit, QuantumCircuit):
            raise TypeError(f"expected a QuantumCircuit, not {type(circuit).__name__}")
        self._taken = set(_RESERVED.split())
        self._names: dict[Any, str] = {}
        # The name for each sequence of bits that is read as a number: a register, or an alias.
        self._registers: dict[tuple[str, ...], str] = {}
        self._aliases: list[str] = []
        # The name and any index of each of the circuit's parameters, and the size of each array.
        self._inputs: list[tuple[str, int | None]] = []
        self._sizes: dict[str, int] = {}
        lines = ["OPENQASM 3.0;", 'include "stdgates.inc";', *self._declare_inputs(circuit), *self._declare_bits(circuit)]
        qubits = self._new_name("q")
        lines.append(f"qubit[{circuit.num_qubits}] {qubits};")
        bits = [bit for register in self._registers for bit in register]
        body = list(self._body(circuit, [f"{qubits}[{i}]" for i in range(circuit.num_qubits)], bits))
        lines += self._aliases + body
        if always_measure and "measure" not in circuit.count_ops():
            lines.append(f"bit {self._new_name('unused')} = measure {qubits}[0];")
        self.source = "\n".join(lines) + "\n"

    def inputs(self, values: Iterable[float]) -> dict[str, Any]:
        """Return the inputs for values in the order of the circuit's parameters."""
        inputs: dict[str, Any] = {name: [0.0] * size for name, size in self._sizes.items()}
        for (name, index), value in zip(self._inputs, values, strict=True):
            if index is None:
                inputs[name] = value
            else:
                inputs[name][index] = value
        return inputs

    def _new_name(self, wanted: str) -> str:
        name = "".join(c if c.isalpha() or c in "0123456789" else "_" for c in wanted)
        if not name or name[0].isdigit():
            name = "_" + name
        candidate, number = name, 0
        while candidate in self._taken:
            number += 1
            candidate = f"{name}_{number}"
        self._taken.add(candidate)
        return candidate

    def _declare_inputs(self, circuit: QuantumCircuit) -> Iterator[str]:
        arrays: dict[str, str] = {}
        for parameter in circuit.parameters:
            if isinstance(parameter, qc.ParameterVectorElement):
                vector, index = parameter.vector.name, parameter.index
                name = arrays[vector] = arrays.get(vector) or self._new_name(vector)
                self._sizes[name] = max(self._sizes.get(name, 0), index + 1)
                self._names[parameter] = f"{name}[{index}]"
            else:
                name, index = self._new_name(parameter.name), None
                self._names[parameter] = name
                yield f"input float {name};"
            self._inputs.append((name, index))
        yield from (f"input array[float, {size}] {name};" for name, size in self._sizes.items())
        yield from (f"input {self._declare(variable)};" for variable in circuit.iter_input_vars())

    def _declare_bits(self, circuit: QuantumCircuit) -> Iterator[str]:
        registers = [(register.name, register.size) for register in circuit.cregs]
        if not has_plain_registers(circuit):
            registers = [("c", circuit.num_clbits)]
        for wanted, size in registers:
            if size:
                name = self._new_name(wanted)
                self._registers[tuple(f"{name}[{i}]" for i in range(size))] = name
                yield f"bit[{size}] {name};"

    def _declare(self, variable: expr.Var) -> str:
        self._names[variable] = self._new_name(variable.name)
        return f"{_expression.type_name(variable.type)} {self._names[variable]}"

    def _lookup(self, scope: _Scope) -> _expression.Lookup:
        def lookup(key: Any) -> str:
            if isinstance(key, qc.Clbit):
                return scope.bits[key]
            if not isinstance(key, qc.ClassicalRegister):
                return self._names[key]
            bits = tuple(scope.bits[bit] for bit in key)
            if bits not in self._registers:
                self._registers[bits] = self._new_name(key.name)
                self._aliases.append(f"let {self._registers[bits]} = {' ++ '.join(bits)};")
            return self._registers[bits]

        return lookup

    def _body(self, circuit: QuantumCircuit, qubits: Sequence[str], bits: Sequence[str]) -> Iterator[str]:
        scope = _Scope(dict(zip(circuit.qubits, qubits, strict=True)), dict(zip(circuit.clbits, bits, strict=True)))
        lookup = self._lookup(scope)
        yield from (self._declare(variable) + ";" for variable in circuit.iter_declared_vars())
        if circuit.global_phase != 0:
            yield f"gphase({_expression.angle(circuit.global_phase, lookup)});"
        for item in circuit.data:
            yield from self._operation(item.operation, [scope.qubits[q] for q in item.qubits], [scope.bits[b] for b in item.clbits], lookup)

    def _operation(self, op: Any, qubits: list[str], bits: list[str], lookup: _expression.Lookup) -> Iterator[str]:
        operands = ", ".join(qubits)
        if gate := _built_in(op, lookup):
            yield f"{gate} {operands}".rstrip() + ";"
        elif isinstance(op, qc.Measure):
            yield f"{bits[0]} = measure {operands};"
        elif isinstance(op, (qc.Reset, qc.Barrier)):
            yield f"{op.name} {operands};"
        elif isinstance(op, qc.Delay):
            yield f"delay[{_expression.duration(op.params[0], op.unit, lookup)}] {operands};"
        elif isinstance(op, qc.Store):
            yield _expression.assignment(op.lvalue, op.rvalue, lookup)
        elif isinstance(op, (qc.BreakLoopOp, qc.ContinueLoopOp)):
            yield op.name.removesuffix("_loop") + ";"
        elif isinstance(op, qc.ControlFlowOp):
            for heading, block in self._blocks(op, lookup):
                yield heading + " {" if block is not None else heading
                if block is not None:
                    yield from ("  " + line for line in self._body(block, qubits, bits))
                    yield "}"
        elif _needs_matrix(op):
            rows = ("[" + ", ".join(f"{z.real!r}{z.imag:+}im" for z in row) + "]" for row in op.to_matrix().astype(complex).tolist())
            yield f"#pragma braket unitary([{', '.join(rows)}]) {', '.join(reversed(qubits))}"
        else:
            yield from self._body(_definition(op), qubits, bits)

    def _blocks(self, op: qc.ControlFlowOp, lookup: _expression.Lookup) -> Iterator[tuple[str, QuantumCircuit | None]]:
        """Yield each block with its heading, and the lines that have no block."""
        if isinstance(op, qc.IfElseOp):
            yield from zip([f"if ({_condition(op.condition, lookup)})", "else"], op.blocks, strict=False)
        elif isinstance(op, qc.WhileLoopOp):
            yield f"while ({_condition(op.condition, lookup)})", op.blocks[0]
        elif isinstance(op, qc.ForLoopOp):
            indices, variable, body = op.params
            name = self._new_name("i" if variable is None else variable.name)
            self._names[variable] = f"float({name})" if isinstance(variable, qc.Parameter) else name
            if isinstance(indices, range) and indices:
                yield f"for int {name} in [{indices[0]}:{indices.step}:{indices[-1]}]", body
            elif indices:
                yield f"for int {name} in {{{', '.join(str(i) for i in indices)}}}", body
        elif isinstance(op, qc.SwitchCaseOp):
            target = expr.lift(op.target)
            yield f"switch (uint[{getattr(target.type, 'width', 1)}]({_expression.value(target, lookup)})) {{", None
            for labels, block in op.cases_specifier():
                yield "default" if qc.CASE_DEFAULT in labels else "case " + ", ".join(str(int(label)) for label in labels), block
            yield "}", None
        else:
            yield "box", op.blocks[0]


def _condition(condition: Any, lookup: _expression.Lookup) -> str:
    if isinstance(condition, expr.Expr):
        return _expression.value(condition, lookup)
    target, wanted = condition
    return f"{lookup(target)} == {int(wanted)}"


def _built_in(op: Any, lookup: _expression.Lookup) -> str | None:
    """Return a standard gate with its angles and modifiers, or None for any other operation."""
    standard = _GATES.get(op.name)
    if standard is not None and getattr(op, "base_class", None) is standard.base_class:
        angles = ["pi/2"] * (op.name == "u2") + [_expression.angle(value, lookup) for value in op.params]
        name: str = _RENAMED.get(op.name, op.name)
        return f"{name}({', '.join(angles)})" if angles else name
    # The base of a cu lacks its phase, and some controlled gates have ancillas or several targets.
    is_plain = isinstance(op, qc.ControlledGate) and op.num_qubits == op.num_ctrl_qubits + op.base_gate.num_qubits
    if is_plain and not isinstance(op.base_gate, UGate) and (base := _built_in(op.base_gate, lookup)):
        return "".join("ctrl @ " if op.ctrl_state >> i & 1 else "negctrl @ " for i in range(op.num_ctrl_qubits)) + base
    return None


def _needs_matrix(op: Any) -> bool:
    """Synthesis of a matrix is only approximate."""
    is_matrix = isinstance(op, UnitaryGate) or isinstance(op, qc.Gate) and hasattr(op, "__array__") and op.definition is None
    return is_matrix and op.num_qubits <= _MAX_MATRIX_QUBITS


def _definition(op: Any) -> QuantumCircuit:
    if not isinstance(op, qc.Instruction):  # such as a Clifford, or an annotated operation
        alone = QuantumCircuit(op.num_qubits, op.num_clbits)
        alone.append(op, alone.qubits, alone.clbits)
        synthesized = HighLevelSynthesis(qubits_initially_zero=False)(alone)
        if all(item.operation.name != op.name for item in synthesized.data):
            return synthesized
    elif op.definition is not None:
        return op.definition
    raise ValueError(f"qlab cannot run {op.name!r}: it is not a standard operation, and has no definition or matrix")
