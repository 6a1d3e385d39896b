from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from qiskit.primitives import BaseSamplerV2, BitArray, DataBin, SamplerPubResult
from qiskit.primitives.containers.sampler_pub import SamplerPub

from .._lab import Lab
from ._job import PrimitiveJob
from ._runner import Runner, check_options, points_of, select_bits


class Sampler(BaseSamplerV2):  # type: ignore[misc]
    """Samples circuits in a lab. They need no transpiling, and may be dynamic.

    Args:
        seed: Makes each call of run repeatable.
        options: Arguments of run_circuit: backend, noise, inputs, max_bond, precision, notes and tags.
    """

    def __init__(self, lab: Lab, *, default_shots: int = 1024, seed: int | np.random.Generator | None = None, **options: Any) -> None:
        check_options(options)
        self.lab, self.default_shots, self.seed, self.options = lab, default_shots, seed, options

    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> PrimitiveJob:
        coerced = [SamplerPub.coerce(pub, self.default_shots if shots is None else shots) for pub in pubs]
        if any(not pub.circuit.cregs for pub in coerced):
            warnings.warn("a circuit has no classical register, so its result is empty: add measurements", stacklevel=2)
        random = np.random.default_rng(self.seed)
        return PrimitiveJob([self._sample(pub, random) for pub in coerced])

    def _sample(self, pub: SamplerPub, random: np.random.Generator) -> SamplerPubResult:
        circuit = pub.circuit
        runner = Runner(self.lab, circuit, self.options, random)
        packed = runner.sample(points_of(pub.parameter_values, circuit), pub.shots)
        packed = packed.reshape(*pub.shape, *packed.shape[1:])
        registers = {
            register.name: BitArray(select_bits(packed, [circuit.find_bit(bit).index for bit in register]), register.size)
            for register in circuit.cregs
        }
        metadata = {"shots": pub.shots, "circuit_metadata": circuit.metadata} | runner.metadata
        return SamplerPubResult(DataBin(**registers, shape=pub.shape), metadata)
