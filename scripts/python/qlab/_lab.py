from __future__ import annotations

import io
import os
import ssl
import time
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _whole
from ._arguments import encode
from ._connection import Connection, Progress
from ._errors import Refusal, TruncatedWarning, Unavailable
from ._history import read_history
from ._http import Server
from ._process import Process
from ._reply import Plot, Reply
from ._tools import Tools

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import DataFrame
    from typing_extensions import Self

_UNFINISHED = ("awaiting_approval", "queued", "running")


class Lab(Tools):
    """A lab, with a method for each of its tools. Several threads may share one.

    Args:
        url: A server. The default is $QCA_BASE_URL; without either, the lab runs in a qlab process of its own.
        token: For the server. The default is $QLAB_TOKEN.
        timeout: How long the server may send nothing, in seconds. It does not limit a run.
        ssl_context: For a server whose certificate the system does not trust.
        binary: The program to run, in place of the qlab on PATH.
        data_dir: That process's data directory, in place of the user's.
        flags: Its further flags, such as ["--max-qubits", "30"].
        progress: Is told the progress of each long call, from 0 to 1.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 60,
        ssl_context: ssl.SSLContext | None = None,
        binary: str | os.PathLike[str] | None = None,
        data_dir: str | os.PathLike[str] | None = None,
        flags: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> None:
        is_local = binary is not None or data_dir is not None or bool(flags)
        if url is not None and is_local:
            raise ValueError("binary, data_dir and flags are for a lab without a url")
        if url is None and not is_local:
            url = os.environ.get("QCA_BASE_URL") or None
        self.url = url
        self.progress = progress
        self._connection: Connection | None
        if url is None:
            directory = [] if data_dir is None else ["--data-dir", os.path.expanduser(data_dir)]
            self._connection = Process(os.fspath(binary or "qlab"), [*directory, *flags])
        else:
            self._connection = Server(url, token or os.environ.get("QLAB_TOKEN"), timeout, ssl_context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<qlab.Lab: {'closed' if self._connection is None else self.url or 'local'}>"

    def __deepcopy__(self, _: object) -> Self:
        return self  # Qiskit copies backends and primitives, which hold a lab

    def close(self) -> None:
        """End the lab's own process, if it has one. Its background runs return to the queue."""
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Call any tool by its name. Unless limit is given, the reply is whole."""
        connection, given = self._connected(), encode(tool, arguments)
        if "limit" in given:
            return Reply(connection.call(tool, given, self.progress), self)
        reply = connection.call(tool, _whole.options(tool) | given, self.progress)
        _whole.complete(connection, tool, given, reply)
        if reply.get("truncated"):
            warnings.warn(f"the reply of {tool} is not whole: {reply.get('more')}", TruncatedWarning, stacklevel=3)
        return Reply(reply, self)

    def wait(self, experiment_id: str, timeout: float | None = None) -> Reply:
        """Return a record once it has finished. Raise Refusal if it failed to run or was stopped, or TimeoutError."""
        start, pause = time.monotonic(), 0.01
        while (record := self.qca_history_show(experiment_id, limit=0)).status in _UNFINISHED:
            if timeout is not None and time.monotonic() - start >= timeout:
                raise TimeoutError(f"record {experiment_id} is still {record.status} after {timeout:g} s")
            if self.progress:
                self.progress(record.get("progress") or 0.0)
            time.sleep(pause)
            pause = min(pause * 1.5, 0.5)
        if failure := record.get("failure"):
            raise Refusal(failure["message"], failure["code"], record.experiment_id)
        return self.qca_history_show(experiment_id)

    def array(self, experiment_id: str, name: str) -> NDArray[Any]:
        """Return one of a record's arrays for NumPy, bit for bit. The array shots comes packed, with bit 0 lowest in the first byte."""
        import numpy as np

        values: NDArray[Any] = np.load(io.BytesIO(self.export(experiment_id, "npy", array=name)))
        return values

    def history(self, *, limit: int | None = None, **filters: Any) -> DataFrame:
        """Return a row for each record that passes the filters of history_list, newest first. It needs pandas."""
        return read_history(self._connected(), encode("history_list", filters), limit)

    def plot(self, experiment_id: str) -> Plot:
        """Return a record's plot."""
        return Plot(self.export(experiment_id, "png"))

    def export(self, experiment_id: str, format: str = "json", *, array: str | None = None) -> bytes:
        """Return a record, or one of its arrays, in one of the formats of qlab export."""
        if not experiment_id:
            raise ValueError("experiment_id is empty")
        return self._connected().export(experiment_id, [("format", format)] + ([("array", array)] if array else []))

    def _connected(self) -> Connection:
        if self._connection is None:
            raise Unavailable("this Lab is closed: open another, or use it inside its with block")
        return self._connection
