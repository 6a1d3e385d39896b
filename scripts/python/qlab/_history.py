"""Records as a DataFrame."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._connection import Connection

if TYPE_CHECKING:
    from pandas import DataFrame

_FIRST_COLUMNS = ["experiment_id", "timestamp", "kind", "type", "target", "status", "summary", "tags", "notes", "author"]
# These are keyed by data, so they would give a column for every outcome.
_UNSPREAD = ("results.counts", "results.outputs")
_IDS_PER_EXPORT = 200


def read_history(connection: Connection, filters: dict[str, Any], limit: int | None) -> DataFrame:
    import pandas as pd

    if limit is None:
        connection.call("history_list", filters | {"limit": 1}, None)  # it refuses a wrong filter by name
        queries = [[(name, str(value)) for name, value in filters.items()]]
    else:
        ids = [("id", each) for each in _newest_ids(connection, filters, limit)]
        queries = [ids[i : i + _IDS_PER_EXPORT] for i in range(0, len(ids), _IDS_PER_EXPORT)]
    lines = (line for query in queries for line in connection.export(None, [("format", "jsonl"), *query]).splitlines())
    frame = pd.DataFrame([dict(_spread(json.loads(line), "")) for line in lines])
    frame = frame.reindex(columns=list(dict.fromkeys([*_FIRST_COLUMNS, *frame.columns])))
    frame["timestamp"] = pd.to_datetime(frame["timestamp"], utc=True, format="ISO8601")
    return frame.sort_values("timestamp", ascending=False, ignore_index=True)


def _newest_ids(connection: Connection, filters: dict[str, Any], limit: int) -> list[str]:
    ids: list[str] = []
    request = filters | {"limit": min(limit, _IDS_PER_EXPORT)}
    while True:
        page = connection.call("history_list", request, None)
        ids += (record["experiment_id"] for record in page["records"])
        if len(ids) >= limit or not page.get("next_cursor"):
            return ids[:limit]
        request["cursor"] = page["next_cursor"]


def _spread(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict) and prefix + name not in _UNSPREAD:
            yield from _spread(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
