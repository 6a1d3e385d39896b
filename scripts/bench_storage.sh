#!/usr/bin/env bash
# Measures history and export on a million records, and export of a 1 GiB
# statevector: the storage figures of docs/performance.md.
#
#   scripts/bench_storage.sh DIR
#
# DIR is scratch space with 6 GB free. The labs in it are kept for the next run,
# since filling them takes minutes. Needs Go, jq and GNU time.
set -euo pipefail

work=$(mkdir -p "${1:?usage: bench_storage.sh DIR}" && cd "$1" && pwd)
cd "$(dirname "$0")/.."
unset QCA_BASE_URL
CGO_ENABLED=0 go build -o "$work/qlab" ./cmd/qlab

# measure LABEL AMOUNT UNIT ARGS... prints the time, the rate and the peak memory of one command.
measure() {
	local label=$1 amount=$2 unit=$3
	shift 3
	env time -o "$work/time" -f '%e %M' "$work/qlab" "$@" >/dev/null
	awk -v label="$label" -v n="$amount" -v unit="$unit" \
		'{ printf "%-22s %7.1f s %9.0f %s/s %6.0f MiB\n", label, $1, n / $1, unit, $2 / 1024 }' "$work/time"
}

go run ./lab/internal/synthetic/fill "$work/million"
QLAB_BENCH_DIR=$work/million go test ./lab/internal/store -run '^$' -bench ListMillion -benchtime 20x
export QCA_DATA_DIR=$work/million
for format in jsonl csv parquet archive; do
	measure "export $format" 1000000 records export --format "$format"
done

export QCA_DATA_DIR=$work/state
if [[ ! -s $work/state.id ]]; then
	# Every amplitude differs, so nothing compresses.
	echo 'OPENQASM 3.0; include "stdgates.inc"; qubit[26] q; for int i in [0:25] { ry(1 + i / 37.0) q[i]; rz(i + 0.1) q[i]; }' |
		jq -Rs '{circuit: ., shots: 1, store_statevector: true}' | "$work/qlab" call run_circuit - | jq -r .experiment_id >"$work/state.id"
fi
id=$(cat "$work/state.id")
measure "statevector as npy" 1024 MiB export "$id" --array statevector
measure "statevector as npz" 1024 MiB export "$id" --format npz
measure "statevector as archive" 1024 MiB export "$id" -o "$work/state.qlab"
measure "import of that" 1024 MiB import "$work/state.qlab" --data-dir "$work/imported"
measure "doctor" 1024 MiB doctor
rm -r "$work/imported" "$work/state.qlab"
