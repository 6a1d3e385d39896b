"""The connection to a running server."""

from __future__ import annotations

import http.client
import json
import ssl
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._connection import CLIENT, VERSION, Progress, Query
from ._errors import Error, Unavailable, read_refusal


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Following a redirect would send the token to another host."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Server:
    def __init__(self, url: str, token: str | None, timeout: float, ssl_context: ssl.SSLContext | None) -> None:
        parts = urllib.parse.urlsplit(url if "://" in url else "http://" + url)
        if parts.username is not None:
            raise ValueError("a lab's URL takes no user or password: give token, or set QLAB_TOKEN")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{url!r} is not a server's URL, such as http://127.0.0.1:8000")
        self._url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/mcp')}"
        self._timeout = timeout
        self._headers = {"User-Agent": f"{CLIENT}/{VERSION}"}
        if token := (token or "").strip():
            if not (token.isascii() and token.isprintable()):
                raise ValueError("the token has a character that no token has: copy it again")
            self._headers["Authorization"] = "Bearer " + token
        proxies = urllib.request.ProxyHandler({} if parts.hostname in ("localhost", "127.0.0.1", "::1") else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects, urllib.request.HTTPSHandler(context=ssl_context))

    def call(self, tool: str, arguments: dict[str, Any], progress: Progress | None) -> dict[str, Any]:
        for event, data in self._events(tool, json.dumps(arguments).encode()):
            if event == "reply":
                return self._read_object(data)
            if event == "refusal":
                raise read_refusal(self._read_object(data))
            if event == "progress" and progress:
                progress(float(data))
        raise Unavailable(f"the server at {self._url} stopped before it answered")

    def _events(self, tool: str, body: bytes) -> Iterator[tuple[str, bytes]]:
        # A slow call sends progress twice a second, so the timeout does not limit a run.
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream, application/json"}
        with self._open(urllib.parse.quote(tool, safe=""), body, headers) as response:
            if response.headers.get_content_type() != "text/event-stream":
                yield "reply", response.read()
                return
            event = ""
            for line in response:
                field, _, value = line.partition(b": ")
                if field == b"event":
                    event = value.decode().strip()
                elif field == b"data" and value.endswith(b"\n"):
                    yield event, value

    def export(self, experiment_id: str | None, query: Query) -> bytes:
        path = "export" if experiment_id is None else "export/" + urllib.parse.quote(experiment_id, safe="")
        with self._open(f"{path}?{urllib.parse.urlencode(query)}", None, {}) as response:
            return response.read()

    def close(self) -> None:
        """Each call has a socket of its own, so none is left open."""

    @contextmanager
    def _open(self, path: str, body: bytes | None, headers: dict[str, str]) -> Iterator[http.client.HTTPResponse]:
        request = urllib.request.Request(f"{self._url}/api/v1/{path}", body, self._headers | headers)
        try:
            try:
                response = self._opener.open(request, timeout=self._timeout)
            except urllib.error.HTTPError as answer:
                with answer:
                    raise self._read_failure(answer) from None
            with response:
                yield response
        except Error:
            raise
        except urllib.error.URLError as error:
            advice = "give ssl_context" if isinstance(error.reason, ssl.SSLCertVerificationError) else "is qlab serve running there?"
            raise Unavailable(f"cannot reach the server at {self._url} ({error.reason}): {advice}") from None
        except TimeoutError:
            raise Unavailable(f"the server at {self._url} has sent nothing for {self._timeout:g} s") from None
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"the server at {self._url} stopped before it answered ({error!r})") from None

    def _read_failure(self, answer: urllib.error.HTTPError) -> Error:
        try:
            return read_refusal(json.load(answer))
        except (ValueError, TypeError, KeyError):
            moved = answer.headers.get("Location")
            cause = f"it redirects to {moved}, so give that address" if moved else "it is not qlab, or qlab is down behind it"
            return Unavailable(f"the server at {self._url} answered with status {answer.code}: {cause}")

    def _read_object(self, data: bytes) -> dict[str, Any]:
        try:
            fields = json.loads(data)
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            raise Unavailable(f"the server at {self._url} is not qlab: it answered {data[:60]!r}")
        return fields
