#!/usr/bin/env python3
"""Measure the statevector, for its section in docs/performance.md.

    scripts/bench_engine.py [--runs N] [--only REGEX] [PROGRAM.qasm ...]

It builds qlab, and times whole run_circuit calls over MCP on each path that the
processor has. Without programs it makes its own, from a fixed seed. If qiskit-aer
can be imported, Aer is timed on the same programs. It needs Go and 5 GiB of memory.
"""

import argparse
import contextlib
import functools
import importlib.util
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHOTS = 4096
PRECISIONS = ("f64", "f32")
Lines = Iterator[str]
rng = random.Random(1)


def turns(qubits: Iterable[int], *gates: str) -> Lines:
    return (f"{gate}({rng.uniform(0.2, 2.9):.6f}) q[{q}];" for q in qubits for gate in gates)


def ansatz(n: int, layers: int) -> Lines:
    for _ in range(layers):
        yield from turns(range(n), "ry", "rz")
        yield from (f"cx q[{q - 1}],q[{q}];" for q in range(1, n))


def volume(n: int, layers: int) -> Lines:
    """No pair meets twice running, so each layer is n/2 general two-qubit gates."""
    pairs: set[frozenset[int]] = set()
    while layers:
        order = rng.sample(range(n), n)
        drawn = list(zip(order[::2], order[1::2], strict=True))
        if pairs.isdisjoint(map(frozenset, drawn)):
            pairs, layers = set(map(frozenset, drawn)), layers - 1
            for a, b in (pair for pair in drawn for _ in range(3)):
                yield from turns((a, b), "rz", "ry")
                yield f"cx q[{a}],q[{b}];"


def qft(n: int) -> Lines:
    yield from ansatz(n, 1)
    for q in reversed(range(n)):
        yield f"h q[{q}];"
        yield from (f"cp(pi/{2 ** (q - lower)}) q[{lower}],q[{q}];" for lower in reversed(range(q)))


def qaoa(n: int, layers: int) -> Lines:
    edges = [[q, (q + 1) % n] for q in range(n)] + [rng.sample(range(n), 2) for _ in range(n // 2)]
    yield "h q;"
    for _ in range(layers):
        for a, b in edges:
            yield from (f"cx q[{a}],q[{b}];", *turns([b], "rz"), f"cx q[{a}],q[{b}];")
        yield from turns(range(n), "rx")


def adder(n: int, times: int) -> Lines:
    """A ripple-carry adder on registers in superposition."""
    yield from turns(range(n), "ry")
    steps = [(f"q[{c}]", f"q[{c + 1}]", f"q[{c + 2}]") for c in range(0, n - 1, 2)]
    for _ in range(times):
        yield from (f"cx {a},{b}; cx {a},{c}; ccx {c},{b},{a};" for c, b, a in steps)
        yield from (f"ccx {c},{b},{a}; cx {a},{c}; cx {c},{b};" for c, b, a in reversed(steps))


def clifford_t(n: int, gates: int) -> Lines:
    for _ in range(gates):
        a, b = rng.sample(range(n), 2)
        yield f"cx q[{a}],q[{b}];" if rng.random() < 0.4 else f"{rng.choice('hst')} q[{a}];"


def feedback(n: int, rounds: int) -> Lines:
    for i in range(rounds):
        q = rng.randrange(n - 1)
        yield from ansatz(n, 1)
        yield f"creg m{i}[1]; measure q[{q}] -> m{i}[0]; if(m{i}==1) x q[{q + 1}]; reset q[{q}];"
    yield from ansatz(n, 1)


def program(shape: Callable[..., Lines], n: int, *sizes: int) -> str:
    rng.seed(n)
    body = "\n".join(shape(n, *sizes))
    return f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{n}];\ncreg c[{n}];\n{body}\nmeasure q -> c;\n'


VOLUME_LAYERS = 16
PROGRAMS = {
    "ansatz_16": program(ansatz, 16, 100),
    "ansatz_22": program(ansatz, 22, 20),
    "qft_24": program(qft, 24),
    "qaoa_24": program(qaoa, 24, 4),
    "volume_24": program(volume, 24, VOLUME_LAYERS),
    "volume_26": program(volume, 26, 8),
    "adder_23": program(adder, 23, 8),
    "clifford_t_12": program(clifford_t, 12, 50_000),
    "feedback_14": program(feedback, 14, 4),
}


class Server:
    """qlab mcp on one path, with an empty lab."""

    def __init__(self, binary: Path, path: str) -> None:
        env = os.environ | {"QLAB_KERNEL": path, "QCA_DATA_DIR": tempfile.mkdtemp(dir=binary.parent)}
        self.process = subprocess.Popen([binary, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, text=True)
        client = {"name": "bench_engine", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})

    def request(self, method: str, params: dict[str, Any]) -> None:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=self.process.stdin, flush=True)
        reply = next(message for message in map(json.loads, self.process.stdout) if "id" in message)
        if "error" in reply or reply["result"].get("isError"):
            sys.exit(f"{method} failed: {reply}")

    def run(self, source: str, precision: str) -> None:
        arguments = {"circuit": source, "shots": SHOTS, "precision": precision}
        self.request("tools/call", {"name": "run_circuit", "arguments": arguments})

    def close(self) -> int:
        """End the server, and return the most bytes that it ever held."""
        assert self.process.stdin
        self.process.stdin.close()
        peak = os.wait4(self.process.pid, 0)[2].ru_maxrss
        return peak if sys.platform == "darwin" else 1024 * peak


def least_seconds(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def qlab_seconds(binary: Path, path: str, source: str, precision: str, runs: int) -> float:
    with contextlib.closing(Server(binary, path)) as server:
        return least_seconds(lambda: server.run(source, precision), runs)


def aer_seconds(source: str, precision: str) -> float:
    """Time Aer's run alone, at the better of two fusion widths."""
    from qiskit import qasm2
    from qiskit_aer import AerSimulator

    circuit = qasm2.loads(source, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    branching = "reset" in source

    def run(width: int) -> None:
        AerSimulator(
            method="statevector",
            precision="double" if precision == "f64" else "single",
            fusion_max_qubit=width,
            shot_branching_enable=branching,
            shot_branching_sampling_enable=branching,
        ).run(circuit, shots=SHOTS).result().get_counts()

    return min(least_seconds(functools.partial(run, width), 1) for width in (3, 5))


def go_benchmark(package: str, name: str) -> str:
    command = ["go", "test", "-run", "^$", "-bench", name, package]
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def table(headings: list[str], rows: Iterable[list[str]]) -> None:
    print("\n| " + " | ".join(headings) + " |\n|---|" + "--:|" * (len(headings) - 1))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def speed(binary: Path, paths: list[str], programs: dict[str, str], precision: str, runs: int) -> None:
    ratios: list[float] = []
    with_aer = importlib.util.find_spec("qiskit_aer") is not None

    def row(name: str) -> list[str]:
        times = [qlab_seconds(binary, path, programs[name], precision, runs) for path in paths]
        cells = [f"`{name}`", *(f"{t:.3f}" for t in times)]
        if with_aer:
            aer = aer_seconds(programs[name], precision)
            ratios.append(aer / times[0])
            cells += [f"{aer:.2f}", f"{ratios[-1]:.0f}×"]
        return cells

    table([f"Seconds, {precision}", *paths, *(["Aer", f"Aer / {paths[0]}"] if with_aer else [])], map(row, programs))
    if with_aer:
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.0f}×")


def share_of_peak(binary: Path, peaks: dict[tuple[str, str], float], runs: int) -> None:
    """The rate over the whole call, and over layers added when the state is full."""
    gigaflop = VOLUME_LAYERS * 12 * 32 * 2**24 / 1e9

    def row(key: tuple[str, str]) -> list[str]:
        path, precision = key
        once, twice = (qlab_seconds(binary, path, program(volume, 24, k * VOLUME_LAYERS), precision, runs) for k in (1, 2))
        rates = (gigaflop / seconds for seconds in (once, twice - once))
        return [f"{path}, {precision}", f"{peaks[key]:.0f}", *(f"{r:.0f} ({r / peaks[key]:.0%})" for r in rates)]

    table(["GFLOP/s on `volume_24`", "FMA peak", "Whole call", "Sustained"], map(row, peaks))


def memory(binary: Path, path: str) -> None:
    def row(precision: str) -> list[str]:
        server, state = Server(binary, path), (16 if precision == "f64" else 8) * 2**28
        seconds = least_seconds(lambda: server.run(program(volume, 28, 8), precision), 1)
        peak = server.close()
        return [precision, f"{seconds:.1f} s", f"{state >> 20} MiB", f"{math.ceil(peak / 2**20)} MiB", f"{peak / state:.3f}"]

    table(["`volume_28`", "Time", "State", "Peak resident memory", "Ratio"], map(row, PRECISIONS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="PROGRAM.qasm", help="OpenQASM 2; only speed is measured")
    parser.add_argument("--runs", type=int, default=3, help="the calls of which the fastest is taken")
    parser.add_argument("--only", default="", metavar="REGEX", help="the programs to time; only speed is measured")
    args = parser.parse_args()
    programs = {file.stem: file.read_text() for file in args.files} or PROGRAMS
    programs = {name: source for name, source in programs.items() if re.search(args.only, name)}

    output = go_benchmark("./sim/internal/kernel", "Peak")
    peaks = {(m[1], m[2]): float(m[3]) for m in re.finditer(r"Peak/(\w+)/(f\d+).*\s(\S+) GFLOP/s", output)}
    paths = [*dict.fromkeys(path for path, _ in peaks), "portable"]
    print(*re.findall(r"cpu: (.*)", output), f"with {os.cpu_count()} threads")
    with tempfile.TemporaryDirectory() as directory:
        binary = Path(directory, "qlab")
        subprocess.run(["go", "build", "-o", binary, "./cmd/qlab"], cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        if programs == PROGRAMS:
            memory(binary, paths[0])  # first, since a child's peak counts what this process held at its birth
            share_of_peak(binary, peaks, args.runs)
            print("\n" + go_benchmark("./sim", "Small|Cancel"))
        for precision in PRECISIONS:
            speed(binary, paths, programs, precision, args.runs)


if __name__ == "__main__":
    main()
