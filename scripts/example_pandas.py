#!/usr/bin/env python3
"""Measure T1 on three qubits, then read the records and their arrays with pandas and NumPy.

Needs qlab on PATH, pandas and PyArrow. It adds three records to your lab.
"""

import io
import subprocess

import numpy as np
import pandas as pd


def qlab(*args: str) -> io.BytesIO:
    return io.BytesIO(subprocess.run(["qlab", *args], check=True, stdout=subprocess.PIPE).stdout)


for qubit in "Q0", "Q1", "Q2":
    qlab("experiment", "t1_measurement", f"qubit={qubit}", "--tag", "example")

runs = pd.read_parquet(qlab("export", "--format", "parquet", "--tag", "example", "--type", "t1_measurement"))
print(runs[["timestamp", "target", "results.t1_time.value", "results.t1_time.stderr"]].to_string(index=False))

best = runs.loc[runs["results.t1_time.value"].idxmax()]
arrays = np.load(qlab("export", best["experiment_id"], "--format", "npz"))
residuals = (arrays["excited_population"] - arrays["fit"]) / arrays["errors"]
print(f"{best['target']} lives longest; its {len(residuals)} residuals have a spread of {residuals.std():.2f} sigma")
