from __future__ import annotations

from typing import Any


class Error(Exception):
    """The base of this package's exceptions."""


class Unavailable(Error, ConnectionError):
    """The lab cannot be reached, or stopped before it answered."""


class Refusal(Error):
    """The lab refused a call, or the run failed."""

    def __init__(self, message: str, code: str, experiment_id: str | None = None, diagnostics: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message, code, experiment_id, diagnostics)
        self.message = message
        self.code = code
        self.experiment_id = experiment_id
        self.diagnostics = diagnostics or []

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class TruncatedWarning(UserWarning):
    """A reply is not whole, although the call gave no limit."""


def read_refusal(fields: dict[str, Any]) -> Refusal:
    return Refusal(fields["error"], fields["code"], fields.get("experiment_id"), fields.get("diagnostics"))
