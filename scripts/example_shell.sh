#!/usr/bin/env bash
# Runs a Bell circuit and takes its results away, into the current directory.
# Needs qlab on PATH, and jq. It adds one record to your lab.
set -euo pipefail

id=$(qlab run - --shots 1000 --tag example --json <<'QASM' | jq -r .experiment_id
OPENQASM 3.0;
include "stdgates.inc";
qubit[2] q;
h q[0];
cx q[0], q[1];
QASM
)

qlab export "$id" --format csv
qlab export "$id" --array statevector -o bell.npy
qlab export "$id" -o bell.png

echo "The share of 11 in each run tagged example:"
qlab export --format jsonl --kind circuit --status success --tag example |
	jq -r '[.experiment_id, (.results.counts["11"] // 0) / .params.shots] | @tsv'
