"""Jobs that have finished. run does its work before it returns, so that Ctrl-C cancels it."""

from __future__ import annotations

import uuid
from typing import Any

from qiskit.primitives import BasePrimitiveJob, PrimitiveResult
from qiskit.providers import BackendV2, JobStatus, JobV1
from qiskit.result import Result


class _Finished:
    _result: Any

    def result(self, timeout: float | None = None) -> Any:
        return self._result

    def status(self) -> JobStatus:
        return JobStatus.DONE

    def done(self) -> bool:
        return True

    def in_final_state(self) -> bool:
        return True

    def running(self) -> bool:
        return False

    def cancelled(self) -> bool:
        return False

    def cancel(self) -> bool:
        return False


class PrimitiveJob(_Finished, BasePrimitiveJob):  # type: ignore[misc]
    def __init__(self, pub_results: list[Any]) -> None:
        super().__init__(str(uuid.uuid4()))
        self._result = PrimitiveResult(pub_results, metadata={"version": 2})


class BackendJob(_Finished, JobV1):  # type: ignore[misc]
    _async = False

    def __init__(self, backend: BackendV2, results: list[dict[str, Any]]) -> None:
        super().__init__(backend, str(uuid.uuid4()))
        fields = {"backend_name": backend.name, "backend_version": backend.backend_version, "job_id": self.job_id()}
        self._result = Result.from_dict(fields | {"success": True, "status": "COMPLETED", "results": results})

    def submit(self) -> None:
        raise RuntimeError("the job has run already")
