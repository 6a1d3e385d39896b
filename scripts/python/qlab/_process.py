"""The connection to a `qlab mcp` of our own.

It opens no port, and it ends with its standard input, however Python ends.
"""

from __future__ import annotations

import itertools
import json
import os
import queue
import shutil
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, cast

from ._connection import CLIENT, VERSION, Progress, Query
from ._errors import Refusal, Unavailable, read_refusal

_MAX_REQUEST_BYTES = 16 << 20
_INVALID_PARAMS = -32602

# Each request under way has a queue of its messages. None says that qlab has ended.
_Inboxes = dict[int, "queue.SimpleQueue[dict[str, Any] | None]"]


class Process:
    def __init__(self, binary: str, flags: Sequence[str]) -> None:
        path = shutil.which(binary)
        if path is None:
            raise Unavailable(f"cannot find the program {binary!r}: put qlab on PATH, or give Lab its binary or a server's url")
        self._command = [os.path.abspath(path), *flags]
        self._directory = os.getcwd()
        self._environment = {name: value for name, value in os.environ.items() if name != "QCA_BASE_URL"}
        # In a session of its own, qlab does not get the Ctrl-C that is meant for one call.
        self._process = subprocess.Popen(
            [*self._command, "mcp"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=self._environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._owner = os.getpid()
        self._ids = itertools.count(1)
        self._inboxes: _Inboxes = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._ended = threading.Event()
        self._log: deque[bytes] = deque(maxlen=10)
        # The threads do not refer to self, so that a lab that is dropped is closed.
        self._logger = _start(_keep_log, self._process.stderr, self._log)
        _start(_deliver, self._process.stdout, self._inboxes, self._ended)
        _start(_write, self._process.stdin, self._outbox)
        self._stop = weakref.finalize(self, _stop, self._process, self._outbox, self._owner)
        client = {"name": CLIENT, "version": VERSION}
        self._request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}, None)
        self._send({"method": "notifications/initialized"})

    def call(self, tool: str, arguments: dict[str, Any], progress: Progress | None) -> dict[str, Any]:
        result = self._request("tools/call", {"name": tool, "arguments": arguments}, progress)
        text, *images = result["content"]
        reply: dict[str, Any] = result.get("structuredContent") or json.loads(text["text"])
        if result.get("isError"):
            raise read_refusal(reply)
        if images:
            reply["plot_png"] = images[0]["data"]
        return reply

    def export(self, experiment_id: str | None, query: Query) -> bytes:
        ids = [value for key, value in query if key == "id"] if experiment_id is None else [experiment_id]
        flags = [f"--{key.removesuffix('_id')}={value}" for key, value in query if key != "id"]
        command = [*self._command, "export", *flags, "--", *ids]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, cwd=self._directory, env=self._environment, check=False)
        if done.returncode == 0:
            return done.stdout
        # The command gives no code. The tools do, for a record or an array that is missing.
        if array := dict(query).get("array"):
            self.call("qca_get_array", {"experiment_id": experiment_id, "array_name": array, "end": 0}, None)
        elif experiment_id:
            self.call("qca_list_arrays", {"experiment_id": experiment_id}, None)
        message = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("qlab: ")
        raise Refusal(message, "INVALID_ARGUMENT" if done.returncode == 2 else "EXPORT_FAILED")

    def close(self) -> None:
        self._stop()

    def _request(self, method: str, params: dict[str, Any], progress: Progress | None) -> Any:
        if os.getpid() != self._owner:
            raise Unavailable("this Lab belongs to the parent process: open another after a fork")
        number = next(self._ids)
        inbox = self._inboxes[number] = queue.SimpleQueue()
        if progress:
            params["_meta"] = {"progressToken": number}
        try:
            self._send({"id": number, "method": method, "params": params})
            message = None if self._ended.is_set() else inbox.get()
            while message is not None and "method" in message:
                cast(Progress, progress)(message["params"]["progress"] / message["params"].get("total", 1))
                message = inbox.get()
        except BaseException:
            self._send({"method": "notifications/cancelled", "params": {"requestId": number}})
            raise
        finally:
            del self._inboxes[number]
        if message is None:
            raise self._explain_end()
        if error := message.get("error"):
            code = "UNKNOWN_TOOL" if error["code"] == _INVALID_PARAMS else "INTERNAL_ERROR"
            raise read_refusal(error.get("data") or {"error": error["message"], "code": code})
        return message["result"]

    def _send(self, message: dict[str, Any]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode()
        if len(line) > _MAX_REQUEST_BYTES:  # qlab's own refusal could not name the request
            raise Refusal(f"the request exceeds the limit of {_MAX_REQUEST_BYTES >> 20} MiB", "REQUEST_TOO_LARGE")
        self._outbox.put(line + b"\n")

    def _explain_end(self) -> Unavailable:
        self._stop()
        self._logger.join(timeout=1)
        log = b"".join(self._log).decode(errors="replace").strip()
        return Unavailable(f"{self._command[0]} has stopped, with status {self._process.wait()}" + (f": {log}" if log else ""))


def _start(work: Any, *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _keep_log(stderr: IO[bytes], log: deque[bytes]) -> None:
    with stderr:
        log.extend(stderr)


def _deliver(stdout: IO[bytes], inboxes: _Inboxes, ended: threading.Event) -> None:
    with stdout, suppress(ValueError):  # a line that was cut short is the last
        for line in stdout:
            message = json.loads(line)
            if inbox := inboxes.get(message.get("id") or message.get("params", {}).get("progressToken")):
                inbox.put(message)
    ended.set()
    for inbox in list(inboxes.values()):
        inbox.put(None)


def _write(stdin: IO[bytes], outbox: queue.SimpleQueue[bytes | None]) -> None:
    """Writing on a thread keeps Ctrl-C from leaving half a message."""
    with suppress(OSError), stdin:
        while line := outbox.get():
            stdin.write(line)
            stdin.flush()


def _stop(process: subprocess.Popen[bytes], outbox: queue.SimpleQueue[bytes | None], owner: int) -> None:
    if os.getpid() != owner:
        return
    outbox.put(None)
    # A forked child may hold the pipe open, and a call on another thread would keep qlab waiting.
    for end, seconds in (process.terminate, 1), (process.kill, 15):
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            end()
    process.wait()
