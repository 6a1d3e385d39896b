from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

VERSION = "1.0.0"
CLIENT = "qlab-python"

Progress = Callable[[float], object]
Query = list[tuple[str, str]]


class Connection(Protocol):
    """A way to a lab. Several threads may use it at once."""

    def call(self, tool: str, arguments: dict[str, Any], progress: Progress | None) -> dict[str, Any]:
        """Return the tool's reply, with any picture in plot_png."""

    def export(self, experiment_id: str | None, query: Query) -> bytes:
        """Return an export. The query has the keys of the HTTP route."""

    def close(self) -> None: ...
