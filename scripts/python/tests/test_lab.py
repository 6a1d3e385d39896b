import copy
import datetime
import http.server
import inspect
import json
import pickle
import re
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import serve

import qlab
from qlab._tools import Tools

BELL = "qubit[2] q; h q[0]; cx q[0], q[1];"
ENDLESS = "input float t; qubit[22] q; for int i in [0:9999] { rx(t) q; for int j in [0:20] { cx q[j], q[j+1]; } }"


def test_the_methods_are_the_tools(remote):
    request = urllib.request.Request(remote.url + "/api/v1/openapi.json", headers={"Authorization": "Bearer a-long-secret-for-tests"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        routes = [path["post"] for path in json.load(response)["paths"].values() if "post" in path]
    tools = {r["operationId"]: set(r["requestBody"]["content"]["application/json"]["schema"].get("properties", {})) for r in routes}
    methods = {name: set(inspect.signature(f).parameters) - {"self"} for name, f in inspect.getmembers(Tools, inspect.isfunction)}
    del methods["call"]
    assert methods == tools


def test_the_core_needs_only_the_standard_library():
    package = Path(qlab.__file__).parent
    assert (package / "py.typed").exists()
    script = f"""
import sys
sys.path.append({str(package.parent)!r})
import qlab
lab = qlab.Lab()
reply = lab.run_circuit("qubit[15] q; h q;", shots=50000, return_statevector=True)
print(sum(reply.counts.values()), len(reply.statevector), reply.plot().png[1:4].decode())"""
    done = subprocess.run([sys.executable, "-I", "-S", "-W", "error", "-c", script], capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("50000 32768 PNG\n", "")


def test_a_reply(lab):
    reply = lab.run_circuit(BELL, shots=np.int64(100), seed=1, tags=("a", "b"), plot=True)
    assert set(reply.counts) == {"00", "11"} and reply["shots"] == 100
    assert lab.qca_history_show(reply.experiment_id).client.startswith("qlab-python")
    assert reply._repr_png_().startswith(b"\x89PNG") and lab.plot(reply.experiment_id)._repr_png_() == reply.plot().png
    assert json.loads(json.dumps(reply)) == pickle.loads(pickle.dumps(reply)) == copy.deepcopy(reply) == reply
    with pytest.raises(AttributeError, match="no field 'count'"):
        _ = reply.count


@pytest.mark.parametrize(
    ("call", "code", "text"),
    [
        (lambda lab: lab.run_circuit("qubit q; hh q;"), "INVALID_GATE", "hh"),
        (lambda lab: lab.call("run"), "UNKNOWN_TOOL", "run"),
        (lambda lab: lab.check_exercise("9-9-z", BELL), "UNKNOWN_EXERCISE", "9-9-z"),
        (lambda lab: lab.array("nothing", "counts"), "NOT_FOUND", "nothing"),
        (lambda lab: lab.plot("--help"), "NOT_FOUND", "--help"),
        (lambda lab: lab.run_circuit(BELL).array("count"), "NOT_FOUND", "counts"),
        (lambda lab: lab.export(lab.run_circuit(BELL).experiment_id, "doc"), "INVALID_ARGUMENT", "doc"),
        (lambda lab: lab.history(tagg="a"), "INVALID_ARGUMENT", "tag"),
        (lambda lab: lab.run_circuit(" " * (17 << 20)), "REQUEST_TOO_LARGE", "16"),
        (lambda lab: lab.optimize_circuit(BELL, "ZZ"), "INVALID_ARGUMENT", "no free input"),
        (lambda lab: lab.run_circuit(BELL, observables=["(1+2j)*ZZ"]), "INVALID_ARGUMENT", "Hermitian"),
        (lambda lab: lab.check_equivalence(BELL, "qubit q;"), "INVALID_ARGUMENT", "different widths"),
    ],
)
def test_refusals_are_exceptions(lab, call, code, text):
    with pytest.raises(qlab.Refusal, match=text) as caught:
        call(lab)
    assert pickle.loads(pickle.dumps(caught.value)).code == code


def test_a_refusal_has_its_record_and_diagnostics(lab):
    with pytest.raises(qlab.Refusal) as caught:
        lab.run_circuit("qubit q;\nh q[3];")
    assert caught.value.diagnostics[0]["line"] == 2
    assert lab.qca_history_show(caught.value.experiment_id).status == "failed"


def test_counts_and_states_are_whole(lab):
    reply = lab.run_circuit("qubit[16] q; h q; t q;", shots=40000, return_statevector=True)
    assert sum(reply.counts.values()) == 40000 and len(reply.counts) == reply.num_outcomes > 20000 and not reply.truncated
    state = reply.array("statevector")
    assert state.dtype == np.complex128 and np.array_equal(np.array(reply.statevector) @ [1, 1j], state)
    assert lab.qca_get_array(reply.experiment_id, "statevector", start=5, end=-7).data == reply.statevector[5:-7]
    record = lab.qca_history_show(reply.experiment_id)
    assert record.results["counts"] == reply.counts and record.arrays["statevector"] == reply.statevector
    assert len(lab.run_circuit("qubit[9] q; h q;", limit=3).counts) == 3


def test_wide_outcomes_and_shots_are_whole(lab):
    reply = lab.run_circuit("qubit[3000] q; h q[1:2999]; x q[0];", shots=1600, store_shots=True)
    assert len(reply.counts) == 1600 and all(len(key) == 3000 and key[-1] == "1" for key in reply.counts)
    shots = lab.qca_get_array(reply.experiment_id, "shots").data
    assert set(shots) == set(reply.counts)
    assert [f"{int.from_bytes(row.tobytes(), 'little'):03000b}" for row in reply.array("shots")] == shots
    assert lab.qca_history_show(reply.experiment_id).results["counts"] == reply.counts


def test_long_results_are_whole(local, monkeypatch):
    def calls():
        run = local.run_circuit(
            "input array[float, 9] t; qubit q; rx(t[0]) q;", inputs={"t": range(9)}, observables=["X", "Y", "Z"], gradient=True, seed=1
        )
        experiment = local.qca_run_dry_run("t1_measurement")
        replies = [
            run,
            local.validate_circuit("qubit q; a q; b q; c q; d q;"),
            local.quantum_simulate(local.quantum_create_circuit(template="qft", num_qubits=3), seed=1),
        ]
        replies += [local.qca_history_show(reply.experiment_id) for reply in (run, experiment)]
        return re.sub(r'"(experiment_id|timestamp|execution_time_ms|duration_ms)": [^,}]*', "", json.dumps(replies, sort_keys=True))

    whole = calls()
    monkeypatch.setattr("qlab._whole._LIMIT", 2)
    assert calls() == whole


def test_a_reply_that_cannot_be_whole_warns(local, monkeypatch):
    monkeypatch.setattr("qlab._whole._MAX_LIMIT", 2)
    with pytest.warns(qlab.TruncatedWarning, match="first 2 of 3 points"):
        reply = local.run_sweep("run_circuit", {"circuit": "input float t; qubit q; rx(t) q;"}, sweep={"t": np.arange(3.0)})
    assert reply.array("t").tolist() == [0, 1, 2]


def test_history(lab):
    start = datetime.datetime.now(datetime.timezone.utc)
    ids = [lab.qca_run_dry_run("t1_measurement", params={"qubit": q}, tags=["-t1"], notes="a\u2028b").experiment_id for q in ("Q0", "Q1")]
    ids.append(lab.run_circuit(BELL, tags=["-t1"]).experiment_id)
    frame = lab.history(tag="-t1", since=start)
    assert list(frame.experiment_id) == ids[::-1] and frame.timestamp.min() >= start
    assert frame["results.t1_time.value"].dtype == float and frame["results.t1_time.value"].count() == 2
    assert sum(frame["results.counts"][0].values()) == 1024
    assert list(lab.history(kind="experiment", limit=1).experiment_id) == [ids[1]]
    assert lab.history(tag="nothing").empty and "status" in lab.history(tag="nothing", limit=5)


def test_background_runs(lab):
    assert set(lab.run_circuit(BELL, background=True).wait().results["counts"]) == {"00", "11"}
    slow = lab.run_circuit(ENDLESS, inputs={"t": 1}, background=True)
    with pytest.raises(TimeoutError):
        slow.wait(0.05)
    lab.cancel_run(slow.experiment_id)
    with pytest.raises(qlab.Refusal, match="CANCELLED"):
        slow.wait()


def test_an_interrupt_cancels_the_run(lab, monkeypatch):
    def interrupt(done):
        assert 0 <= done <= 1
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lab, "progress", interrupt)
        lab.run_circuit(ENDLESS, inputs={"t": 1}, tags=["interrupt"])
    while not (records := lab.history_list(tag="interrupt").records):
        time.sleep(0.05)
    with pytest.raises(qlab.Refusal, match="CANCELLED"):
        lab.wait(records[0]["experiment_id"], timeout=30)


def test_threads_share_a_lab(lab):
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda shots: lab.run_circuit("qubit q;", shots=shots).counts, range(1, 41))
    assert list(replies) == [{"0": shots} for shots in range(1, 41)]


def test_fitting_arrays(local, tmp_path):
    random = np.random.default_rng(1)
    delays = np.linspace(0, 200e3, 101)
    decay = np.exp(-delays / 40e3) + random.normal(0, 0.01, 101)
    with h5py.File(tmp_path / "t1.h5", "w") as file:
        file["run/delay_ns"], file["run/signal"] = delays, decay.astype(np.float32)
        file["iq"] = decay * np.exp(0.7j) + 1j * random.normal(0, 0.01, 101)
        file["rows"] = np.zeros((3, 101))
    np.savez(tmp_path / "t1.npz", delay_ns=delays, signal=decay)
    with h5py.File(tmp_path / "t1.h5") as file:
        for data in [
            {"x": file["run/delay_ns"], "y": file["run/signal"], "x_unit": "ns"},
            {"x": file["run/delay_ns"], "y": file["iq"], "x_unit": "ns"},
            {"x": delays / 1e3, "y": np.where(np.arange(101) == 7, np.nan, decay), "errors": [0.01] * 101},
            {"csv": file["run"]},
            {"csv": pd.DataFrame({"delay (ns)": delays, "signal": decay})},
            {"file": tmp_path / "t1.npz"},
        ]:
            assert local.fit_data("t1_measurement", **data).results["t1_time"]["value"] == pytest.approx(40, rel=0.03), data
        with pytest.raises(ValueError, match=r"y has the shape \(3, 101\)"):
            local.fit_data("t1_measurement", x=delays, y=file["rows"])


def test_tokens(remote, monkeypatch):
    with pytest.raises(qlab.Refusal, match="UNAUTHORIZED"):
        qlab.Lab(remote.url).list_backends()
    monkeypatch.setenv("QCA_BASE_URL", remote.url)
    monkeypatch.setenv("QLAB_TOKEN", "a-long-secret-for-tests\n")
    lab = qlab.Lab()
    assert lab.qca_history_show(lab.run_circuit(BELL).experiment_id).author == "shared-token"


def test_a_server_that_stops(tmp_path):
    with serve(tmp_path) as (url, process), pytest.raises(qlab.Unavailable, match="stopped before it answered"):
        qlab.Lab(url, progress=lambda _: process.kill()).run_circuit(ENDLESS, inputs={"t": 1})
    with pytest.raises(qlab.Unavailable, match=f"cannot reach the server at {url} .*qlab serve"):
        qlab.Lab(url).list_backends()


@pytest.mark.parametrize(("status", "text"), [(200, "is not qlab"), (502, "status 502"), (302, "redirects to /elsewhere")])
def test_a_server_that_is_not_qlab(status, text):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            if status == 302:
                self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b"<html>")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        with pytest.raises(qlab.Unavailable, match=text):
            qlab.Lab(f"127.0.0.1:{server.server_port}").list_backends()


def test_a_process_that_fails():
    with pytest.raises(qlab.Unavailable, match="put qlab on PATH"):
        qlab.Lab(binary="no-such-qlab")
    with pytest.raises(qlab.Unavailable, match="unknown flag: --nothing"):
        qlab.Lab(flags=["--nothing"])
    with qlab.Lab() as lab:
        lab.progress = lambda _: lab._connection._process.kill()
        for _ in range(2):
            with pytest.raises(qlab.Unavailable, match="has stopped"):
                lab.run_circuit(ENDLESS, inputs={"t": 1})
    with pytest.raises(qlab.Unavailable, match="closed"):
        lab.list_backends()
