#!/usr/bin/env python3
"""Write the references that the calibration lab's tests compare with.

testdata/scipy_fits.json holds noisy curves and SciPy's fits of them, and
testdata/aer_relaxation.json holds Aer's thermal relaxation. Needs scipy,
qiskit and qiskit-aer.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
from qiskit_aer.noise import thermal_relaxation_error
from scipy.optimize import curve_fit

TESTDATA = Path(__file__).resolve().parent.parent / "testdata"

Array = NDArray[np.float64]


# Each model takes the results that qlab reports as its first parameters, so
# that SciPy's own covariance gives their errors.
def resonance(x: Array, centre: float, q: float, top: float, depth: float) -> Any:
    return np.sqrt(top - depth / (1 + (2 * q * (x - centre) / centre) ** 2))


def peak(x: Array, centre: float, megahertz: float, floor: float, height: float) -> Any:
    return floor + height / (1 + (2000 * (x - centre) / megahertz) ** 2)


def rabi(x: Array, pi: float, contrast: float, middle: float, phase: float) -> Any:
    return middle + contrast / 2 * np.cos(np.pi * x / pi + phase)


def ramsey(
    x: Array, t2: float, detuning: float, middle: float, size: float, phase: float
) -> Any:
    return middle + size * np.exp(-x / t2) * np.cos(
        2 * np.pi * (1 + detuning) * x + phase
    )


def decay(x: Array, lifetime: float, floor: float, height: float) -> Any:
    return floor + height * np.exp(-x / lifetime)


def survival(x: Array, error: float, floor: float, height: float) -> Any:
    return floor + height * (1 - 2 * error) ** x


@dataclass
class Curve:
    experiment: str
    heading: str
    x: Array
    model: Callable[..., Any]
    truth: list[float]
    results: list[str]
    params: dict[str, float] = field(default_factory=dict)


CURVES = [
    Curve(
        "resonator_spectroscopy",
        "f (GHz)",
        np.linspace(7.08, 7.12, 61),
        resonance,
        [7.103, 1800, 1, 0.9],
        ["resonator_freq", "q_factor"],
    ),
    Curve(
        "qubit_spectroscopy",
        "f (GHz)",
        np.linspace(4.8, 4.9, 61),
        peak,
        [4.843, 9, 0.03, 0.45],
        ["qubit_freq", "linewidth"],
    ),
    Curve(
        "rabi_oscillation",
        "amplitude",
        np.linspace(0, 1, 41),
        rabi,
        [0.31, 0.9, 0.5, 3.0],
        ["pi_amplitude", "contrast"],
    ),
    Curve(
        "rabi_oscillation",
        "amplitude",
        np.linspace(0, 1, 41),
        rabi,
        [0.8, 0.9, 0.5, 1.0],
        ["pi_amplitude", "contrast"],
    ),
    Curve(
        "ramsey_measurement",
        "t (us)",
        np.linspace(0, 16, 81),
        ramsey,
        [12, -0.3, 0.5, 0.45, 0.2],
        ["t2_star", "detuning"],
        {"artificial_detuning": 1},
    ),
    Curve(
        "t1_measurement",
        "t (us)",
        np.linspace(0, 200, 41),
        decay,
        [55, 0.04, 0.9],
        ["t1_time"],
    ),
    Curve(
        "hahn_echo",
        "t (us)",
        np.geomspace(1, 300, 31),
        decay,
        [70, 0.5, -0.45],
        ["t2_echo"],
    ),
    Curve(
        "randomized_benchmarking",
        "length",
        np.arange(1.0, 1500, 50),
        survival,
        [0.001, 0.5, 0.48],
        ["error_per_clifford"],
    ),
]


def fit(curve: Curve, weighted: bool, random: np.random.Generator) -> dict[str, Any]:
    x = curve.x.round(8)
    sigma = (
        random.uniform(0.006, 0.018, len(x)).round(4)
        if weighted
        else np.full(len(x), 0.01)
    )
    y = random.normal(curve.model(x, *curve.truth), sigma).round(5)
    best, covariance = curve_fit(
        curve.model,
        x,
        y,
        curve.truth,
        sigma=sigma,
        absolute_sigma=weighted,
        xtol=1e-13,
        ftol=1e-13,
    )
    columns = [x, y, sigma] if weighted else [x, y]
    lines = [",".join([curve.heading, "signal", "error"][: len(columns)])]
    lines += [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    case = {
        "experiment": curve.experiment,
        "params": curve.params,
        "results": {
            name: {"value": best[i], "stderr": np.sqrt(covariance[i, i])}
            for i, name in enumerate(curve.results)
        },
        "csv": "\n".join(lines),
    }
    if weighted:
        case["reduced_chi2"] = np.sum(((y - curve.model(x, *best)) / sigma) ** 2) / (
            len(x) - len(best)
        )
    return case


def relax(random: np.random.Generator) -> dict[str, float]:
    t1, ratio, time, before, after = random.uniform(
        [20, 0.2, 0, 0, -3], [100, 2, 60, 3, 3]
    ).round(3)
    circuit = QuantumCircuit(1)
    circuit.ry(before, 0)
    circuit.append(thermal_relaxation_error(t1, ratio * t1, time), [0])
    circuit.ry(after, 0)
    circuit.save_probabilities()
    excited = (
        AerSimulator(method="density_matrix")
        .run(circuit)
        .result()
        .data()["probabilities"][1]
    )
    return {
        "t1": t1,
        "t2": ratio * t1,
        "time": time,
        "before": before,
        "after": after,
        "excited": excited,
    }


def write(name: str, cases: list[Any]) -> None:
    (TESTDATA / name).write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")


def main() -> None:
    random = np.random.default_rng(1)
    write(
        "scipy_fits.json",
        [
            fit(curve, weighted, random)
            for curve in CURVES
            for weighted in (True, False)
        ],
    )
    write("aer_relaxation.json", [relax(random) for _ in range(12)])


if __name__ == "__main__":
    main()
