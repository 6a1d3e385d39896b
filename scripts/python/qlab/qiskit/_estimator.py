from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from qiskit.primitives import BaseEstimatorV2, DataBin, PubResult
from qiskit.primitives.containers.estimator_pub import EstimatorPub

from .._lab import Lab
from ._job import PrimitiveJob
from ._observable import to_observable
from ._runner import MAX_SHOTS, Runner, check_options, points_of


class Estimator(BaseEstimatorV2):  # type: ignore[misc]
    """Computes expectation values in a lab. They are exact wherever stds is 0.

    Args:
        default_precision: Where values cannot be exact, they take 1/precision² shots, or 1,024 if this is 0.
        seed: Makes each call of run repeatable.
        options: Arguments of run_circuit: backend, noise, inputs, max_bond, precision, notes and tags.
    """

    def __init__(self, lab: Lab, *, default_precision: float = 0.0, seed: int | np.random.Generator | None = None, **options: Any) -> None:
        check_options(options)
        self.lab, self.default_precision, self.seed, self.options = lab, default_precision, seed, options

    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> PrimitiveJob:
        coerced = [EstimatorPub.coerce(pub, self.default_precision if precision is None else precision) for pub in pubs]
        random = np.random.default_rng(self.seed)
        return PrimitiveJob([self._estimate(pub, random) for pub in coerced])

    def _estimate(self, pub: EstimatorPub, random: np.random.Generator) -> PubResult:
        runner = Runner(self.lab, pub.circuit, self.options, random)
        points = points_of(pub.parameter_values, pub.circuit)
        operators = pub.observables.sparse_observables_array()
        texts = np.array([to_observable(operator) for operator in operators.flat], dtype=object).reshape(operators.shape)
        rows = np.arange(len(points)).reshape(pub.parameter_values.shape)
        pairs = list(zip(np.broadcast_to(rows, pub.shape).flat, np.broadcast_to(texts, pub.shape).flat, strict=True))
        shots = max(round(max(pub.precision, MAX_SHOTS**-0.5) ** -2), 2) if pub.precision else 0
        found = {}
        for observables, group in _group_points(pairs).items():
            values, errors = runner.estimate(points[group], observables, shots)
            found.update({(row, text): (values[i, j], errors[i, j]) for i, row in enumerate(group) for j, text in enumerate(observables)})
        evs, stds = (np.array([found[pair][part] for pair in pairs], dtype=float).reshape(pub.shape) for part in (0, 1))
        metadata = {"target_precision": pub.precision, "circuit_metadata": pub.circuit.metadata} | runner.metadata
        return PubResult(DataBin(evs=evs, stds=stds, shape=pub.shape), metadata)


def _group_points(pairs: list[tuple[int, str]]) -> dict[tuple[str, ...], list[int]]:
    """Group the points that have the same observables, so that each group is one sweep."""
    observables: dict[int, dict[str, None]] = defaultdict(dict)
    for point, text in pairs:
        observables[point][text] = None
    groups = defaultdict(list)
    for point, texts in observables.items():
        groups[tuple(texts)].append(point)
    return groups
