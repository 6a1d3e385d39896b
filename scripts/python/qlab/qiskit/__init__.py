"""A lab as a backend, a sampler and an estimator of Qiskit."""

from ._backend import Backend
from ._estimator import Estimator
from ._qasm import to_qasm
from ._sampler import Sampler

__all__ = ["Backend", "Estimator", "Sampler", "to_qasm"]
