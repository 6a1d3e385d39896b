"""Qiskit's angles and classical expressions in OpenQASM 3."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from qiskit.circuit import Parameter, ParameterExpression
from qiskit.circuit.classical import expr, types

_FUNCTIONS = {name: name for name in ("sin", "cos", "tan", "exp", "log", "abs")} | {
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "conj": "",
}
_TOKEN = re.compile(r"\$(?P<parameter>\d+)\$|(?P<number>[\d.]+(e[-+]?\d+)?)|(?P<word>[A-Za-z]+)")

_OPERATORS = {
    "LOGIC_NOT": "!", "BIT_NOT": "~", "NEGATE": "-",
    "LOGIC_AND": "&&", "LOGIC_OR": "||", "BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^", "SHIFT_LEFT": "<<", "SHIFT_RIGHT": ">>",
    "EQUAL": "==", "NOT_EQUAL": "!=", "LESS": "<", "LESS_EQUAL": "<=", "GREATER": ">", "GREATER_EQUAL": ">=",
    "ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/",
}  # fmt: skip
_BOOLEAN_OPERATORS = _OPERATORS | {"BIT_NOT": "!", "BIT_AND": "&&", "BIT_OR": "||", "BIT_XOR": "!="}

# Gives the text of a parameter, a variable, a bit or a register.
Lookup = Callable[[Any], str]


@cache
def _placeholder(index: int) -> Parameter:
    return Parameter(f"${index}$")


def angle(value: Any, lookup: Lookup) -> str:
    """Write every number as a float, since OpenQASM divides integers without a fraction."""
    if isinstance(value, Parameter):
        return lookup(value)
    if not isinstance(value, ParameterExpression) or not value.parameters:
        if not math.isfinite(value := float(value)):
            raise ValueError(f"the circuit has the angle {value}, which is not a finite number")
        return repr(value)

    def translate(token: re.Match[str]) -> str:
        if token["parameter"]:
            return lookup(parameters[int(token["parameter"])])
        if token["number"]:
            return repr(float(token["number"]))
        if token["word"] not in _FUNCTIONS:
            raise ValueError(f"the angle {value} has no form in OpenQASM: assign its parameters first")
        return _FUNCTIONS[token["word"]]

    # A parameter's own name may look like any part of a formula.
    parameters = sorted(value.parameters, key=str)
    return _TOKEN.sub(translate, str(value.subs({parameter: _placeholder(i) for i, parameter in enumerate(parameters)})))


def type_name(kind: types.Type) -> str:
    return f"uint[{kind.width}]" if kind.kind is types.Uint else kind.kind.__name__.lower()


def value(node: expr.Expr, lookup: Lookup) -> str:
    """Cast each result to its type, so that integers wrap around as Qiskit's do."""
    if isinstance(node, expr.Stretch):
        return "0ns"
    if isinstance(node, expr.Value):
        if node.type.kind is types.Duration:
            return duration(node.value.value(), node.value.unit(), lookup)
        text = repr(node.value).lower()
    elif isinstance(node, expr.Var):
        text = lookup(node if node.standalone else node.var)
    elif isinstance(node, expr.Cast):
        text = value(node.operand, lookup)
    elif isinstance(node, expr.Index):
        text = f"({value(node.target, lookup)} >> {value(node.index, lookup)}) & 1"
    else:
        operator = (_BOOLEAN_OPERATORS if node.type.kind is types.Bool else _OPERATORS)[node.op.name]
        if isinstance(node, expr.Unary):
            text = operator + value(node.operand, lookup)
        else:
            text = f"{value(node.left, lookup)} {operator} {value(node.right, lookup)}"
    return f"({text})" if node.type.kind is types.Duration else f"{type_name(node.type)}({text})"


def duration(length: Any, unit: str, lookup: Lookup) -> str:
    if unit == "expr":
        return value(length, lookup)
    return f"({angle(length, lookup)}) * " + ("0.001ns" if unit == "ps" else "1" + unit)


def assignment(target: expr.Expr, source: expr.Expr, lookup: Lookup) -> str:
    if isinstance(target, expr.Index):
        whole = target.target
        return f"{lookup(whole if whole.standalone else whole.var)}[{value(target.index, lookup)}] = bit({value(source, lookup)});"
    if target.standalone:
        return f"{lookup(target)} = {value(source, lookup)};"
    bits = "bit" if target.type.kind is types.Bool else f"bit[{target.type.width}]"
    return f"{lookup(target.var)} = {bits}({value(source, lookup)});"
