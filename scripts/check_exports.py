#!/usr/bin/env python3
"""Check that NumPy, pandas and PyArrow read every export and find the stored values.

    scripts/check_exports.py [QLAB]

QLAB is the binary to check, by default the one on PATH. The values to find are
taken from the tools' replies, which share no code with the exports.
"""

import contextlib
import io
import json
import os
import sqlite3
import struct
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet
from numpy.typing import NDArray

Object = dict[str, Any]

HEADER = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'
CIRCUIT = HEADER + "qubit[5] q;\nry(0.3) q[0];\nh q[1];\nrz(-1.1) q[1];\ncx q[1], q[2];\n"
NOTES = ['=HYPERLINK("x")', "-1.5", 'two\nlines, "quoted" π 实验', "@home", "007"]
ALL = 10**6


class Lab:
    """A qlab binary on a data directory."""

    def __init__(self, binary: str, directory: Path) -> None:
        self.binary, self.directory = binary, directory
        self.env = os.environ | {"QCA_DATA_DIR": str(directory), "QCA_BASE_URL": ""}

    def run(self, *args: str, check: bool = True, stdin: bytes = b"") -> bytes:
        return subprocess.run([self.binary, *args], env=self.env, check=check, input=stdin, stdout=subprocess.PIPE).stdout

    def call(self, tool: str, /, **arguments: object) -> Object:
        reply: Object = json.loads(self.run("call", tool, json.dumps(arguments), check=False))
        return reply

    def export(self, *args: str) -> io.BytesIO:
        return io.BytesIO(self.run("export", *args))


def fill(lab: Lab) -> list[Object]:
    """Leave records of every kind, and return them as the tools show them."""
    replies = [lab.call("run_circuit", circuit=CIRCUIT, notes=note, tags=["+a", "b,c"]) for note in NOTES]
    replies += [
        lab.call("run_circuit", circuit=CIRCUIT, precision="f32", observables=["Z0"]),
        lab.call("run_circuit", circuit=HEADER + "qubit q; nonsense q;"),
        lab.call("validate_circuit", circuit=CIRCUIT),
        lab.call("qca_run_dry_run", experiment_name="resonator_spectroscopy", params={"power": -25}),
        lab.call("qca_run_dry_run", experiment_name="cz_chevron"),
        lab.call("check_exercise", exercise_id="1-1-a", circuit=HEADER + "qubit q; x q;"),
        lab.call(
            "run_sweep",
            tool="run_circuit",
            arguments={"circuit": HEADER + "input float t; qubit[2] q; ry(t) q[0];"},
            sweep={"t": [0, 0.5, -2]},
        ),
    ]
    records = [lab.call("qca_history_show", experiment_id=r["experiment_id"], limit=ALL, full_text=True) for r in replies]
    assert [r["status"] for r in records].count("success") == len(records) - 1, "only one is meant to fail"
    return records


def leaves(path: str, value: object) -> Iterator[tuple[str, object]]:
    """The columns that a value spreads into."""
    if isinstance(value, dict) and all(key.isidentifier() for key in value):
        for key, inner in value.items():
            yield from leaves(f"{path}.{key}", inner)
    elif value is not None and value != "":
        yield path, value


def columns(record: Object) -> Object:
    want = {key: record[key] for key in ("experiment_id", "kind", "type", "target", "status", "notes", "source", "seed", "tags")}
    want |= {"params": record["params"], "results": record["results"], "error": record.get("failure", {}).get("message")}
    if "fit" in record:
        want["results"] = record["results"] | {"fit": record["fit"]}
    return dict(leaf for key, value in want.items() for leaf in leaves(key, value))


def check_rows(reader: str, rows: list[Object], records: list[Object]) -> None:
    assert len(rows) == len(records), f"{reader} read {len(rows)} rows"
    for row, record in zip(rows, records, strict=True):
        assert pd.Timestamp(row["timestamp"]) == pd.Timestamp(record["timestamp"]), reader
        for name, want in columns(record).items():
            got = row[name]
            if isinstance(got, np.ndarray):
                got = list(got)
            elif isinstance(want, list | dict) and isinstance(got, str):
                got = json.loads(got)
            elif "csv" in reader and name == "notes" and record["notes"][0] in "=@":
                want = f"'{want}"
            assert got == want, f"{reader}: {name} is {got!r}, not {want!r}"
    print(f"ok: {reader}")


def check_tables(lab: Lab, records: list[Object]) -> None:
    parquet = pyarrow.parquet.read_table(lab.export("--format", "parquet"))
    assert parquet.schema.field("seed").type == pa.int64() and parquet.schema.field("tags").type.value_type == pa.string()
    newlines = pyarrow.csv.ParseOptions(newlines_in_values=True)
    for reader, rows in {
        "PyArrow parquet": parquet.to_pylist(),
        "pandas parquet": pd.read_parquet(lab.export("--format", "parquet")).to_dict("records"),
        "PyArrow csv": pyarrow.csv.read_csv(lab.export("--format", "csv"), parse_options=newlines).to_pylist(),
        "pandas csv": pd.read_csv(lab.export("--format", "csv"), float_precision="round_trip").to_dict("records"),
        "pandas jsonl": flattened(pd.read_json(lab.export("--format", "jsonl"), lines=True, precise_float=True).to_dict("records")),
    }.items():
        check_rows(reader, rows, records)
    ids = pyarrow.json.read_json(lab.export("--format", "jsonl"))["experiment_id"].to_pylist()
    assert ids == [r["experiment_id"] for r in records]
    print("ok: PyArrow jsonl")


def flattened(rows: list[Object]) -> list[Object]:
    return [dict(leaf for key, value in row.items() for leaf in leaves(key, value)) for row in rows]


def as_array(values: list[Any], dtype: str) -> NDArray[Any]:
    if dtype.startswith("complex"):
        return np.array(values, dtype=float).view(complex)[..., 0].astype(dtype)
    return np.array(values, dtype=str if dtype == "string" else dtype)


def check_arrays(lab: Lab, record: Object) -> None:
    name_of = record["experiment_id"]
    npz, whole = np.load(lab.export(name_of, "--format", "npz")), json.load(lab.export(name_of, "--format", "json"))
    assert list(npz) == list(whole["arrays"]) == [info["name"] for info in record["array_info"]]
    for info in record["array_info"]:
        name, dtype = info["name"], info["dtype"]
        want = as_array(record["arrays"][name], dtype)
        for got in npz[name], np.load(lab.export(name_of, "--array", name)), as_array(whole["arrays"][name], dtype):
            assert (got.dtype, list(got.shape), got.tobytes()) == (want.dtype, info["shape"], want.tobytes()), f"{name} differs"
        text = {"dtype": str, "keep_default_na": False} if dtype == "string" else {"float_precision": "round_trip"}
        cells = pd.read_csv(lab.export(name_of, "--array", name, "--format", "csv"), **text).to_numpy()
        if dtype.startswith("complex"):
            cells = cells[:, 0::2] + 1j * cells[:, 1::2]
        np.testing.assert_array_equal(cells.reshape(want.shape), want)


def check_record_files(lab: Lab, record: Object) -> None:
    name_of = record["experiment_id"]
    counts = pd.read_csv(lab.export(name_of, "--format", "csv"), dtype={"outcomes": str})
    assert dict(zip(counts["outcomes"], counts["counts"], strict=True)) == record["results"]["counts"]
    assert "00000" in record["results"]["counts"]
    assert lab.export(name_of, "--format", "qasm").read().decode() == CIRCUIT
    assert "00110" in "".join(ET.parse(lab.export(name_of, "--format", "svg")).getroot().itertext())
    png = lab.export(name_of, "--format", "png").read()
    assert png[1:4] == b"PNG" and struct.unpack(">I", png[29:33])[0] == zlib.crc32(png[12:29])
    print("ok: a record as csv, qasm, svg and png")


def check_views(lab: Lab, records: list[Object]) -> None:
    with contextlib.closing(sqlite3.connect(f"{(lab.directory / 'lab.db').as_uri()}?mode=ro", uri=True)) as db:
        history = pd.read_sql("SELECT * FROM history ORDER BY timestamp", db)
        fits = pd.read_sql("SELECT * FROM history_fits", db).set_index("name")
    assert list(history["notes"]) == [r["notes"] for r in records]
    fitted = next(r for r in records if r["kind"] == "experiment")["results"]["resonator_freq"]
    assert np.isclose(fits["value"]["resonator_freq"], fitted["value"], rtol=1e-14, atol=0)
    print(f"ok: SQL views, in SQLite {sqlite3.sqlite_version}")


def main() -> None:
    binary = sys.argv[1] if len(sys.argv) > 1 else "qlab"
    with tempfile.TemporaryDirectory() as scratch:
        first, lab = Lab(binary, Path(scratch, "first")), Lab(binary, Path(scratch, "second"))
        records = fill(first)
        # All is read from a second lab, so the archive is checked too.
        lab.run("import", "-", stdin=first.run("export", "--format", "archive"))
        check_tables(lab, records)
        for record in records:
            if record["array_info"]:
                check_arrays(lab, record)
        print("ok: arrays as npz, npy, json and csv")
        check_record_files(lab, records[0])
        check_views(lab, records)


if __name__ == "__main__":
    main()
