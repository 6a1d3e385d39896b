"""Completes the replies that a lab shortens for agents."""

from __future__ import annotations

import json
from typing import Any

from ._connection import Connection
from ._tools import LIMITED

# Up to this many values, one reply is quicker than reading the record afterwards.
_LIMIT = 1 << 14
_MAX_LIMIT = 1 << 20


def options(tool: str) -> dict[str, Any]:
    """Return the arguments that ask a tool for as much as it gives."""
    if tool == "qca_history_show":
        return {"limit": _LIMIT, "full_text": True}
    if tool in LIMITED:
        return {"limit": _LIMIT if tool in _COMPLETIONS else _MAX_LIMIT}
    return {}


def complete(connection: Connection, tool: str, arguments: dict[str, Any], reply: dict[str, Any]) -> None:
    """Fill in what a reply leaves out, if its record has that."""
    if tool in _COMPLETIONS and (reply.get("truncated") or tool == "qca_history_show"):
        _COMPLETIONS[tool](connection, arguments, reply)
        reply["truncated"] = False
        reply.pop("more", None)


def _read_array(connection: Connection, experiment_id: str, name: str) -> Any:
    return json.loads(connection.export(experiment_id, [("format", "json"), ("array", name)]))["arrays"][name]


def _read_record(connection: Connection, experiment_id: str) -> Any:
    return json.loads(connection.export(experiment_id, [("format", "jsonl")]))


def _read_counts(connection: Connection, experiment_id: str) -> dict[str, int]:
    return dict(zip(_read_array(connection, experiment_id, "outcomes"), _read_array(connection, experiment_id, "counts"), strict=True))


def _complete_array(connection: Connection, arguments: dict[str, Any], reply: dict[str, Any]) -> None:
    while reply["next_start"] is not None:
        page = connection.call("qca_get_array", arguments | {"start": reply["next_start"], "limit": 4 * _LIMIT}, None)
        reply["data"] += page["data"]
        reply["length"], reply["next_start"] = len(reply["data"]), page["next_start"]


def _complete_results(connection: Connection, _: dict[str, Any], reply: dict[str, Any]) -> None:
    results = _read_record(connection, reply["experiment_id"])["results"]
    reply.update({name: value for name, value in results.items() if name in reply or name == "expectation_keys"})
    if results.get("counts_truncated"):
        reply["counts"] = _read_counts(connection, reply["experiment_id"])
    if reply.get("statevector") is not None:
        reply["statevector"] = _read_array(connection, reply["experiment_id"], "statevector")


def _complete_record(connection: Connection, _: dict[str, Any], reply: dict[str, Any]) -> None:
    experiment_id, arrays = reply["experiment_id"], reply["arrays"]
    if reply["truncated"]:
        record = _read_record(connection, experiment_id)
        reply["params"] = record["params"]
        # The export has an experiment's fit and warnings among its results, and the reply has them beside those.
        reply["results"] = {name: value for name, value in record["results"].items() if name in reply["results"] or name not in reply}
    for name in (info["name"] for info in reply["array_info"] if info["name"] not in arrays):
        arrays[name] = _read_array(connection, experiment_id, name)
    if "counts" in arrays and (reply["results"] or {}).pop("counts_truncated", False):
        reply["results"]["counts"] = dict(zip(arrays["outcomes"], arrays["counts"], strict=True))


_COMPLETIONS = {
    "qca_get_array": _complete_array,
    "qca_history_show": _complete_record,
    "run_circuit": _complete_results,
    "quantum_simulate": _complete_results,
    "quantum_measure": _complete_results,
    "validate_circuit": _complete_results,
    "check_equivalence": _complete_results,
}
