#!/usr/bin/env bash
# Checks that qlab works outside the checkout, both unpacked from this system's
# release archive and built by `go install` from a fresh clone of HEAD.
#
#   scripts/check-install.sh [DIR]
#
# DIR holds what scripts/release.sh built. Without it, that one archive is built
# first. Needs Go, git and curl.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
system=$(go env GOHOSTOS)
arch=$(go env GOHOSTARCH)
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
unset QCA_BASE_URL QLAB_TOKEN

fail() {
	echo "check-install.sh: $*" >&2
	exit 1
}

# check runs a circuit, serves the dashboard and maintains the lab, from an empty folder.
check() {
	local qlab=$1 url='' id page asset
	cd "$(mktemp -d "$work/run.XXXXXX")"
	export QCA_DATA_DIR=$PWD/data

	echo 'OPENQASM 3.0; include "stdgates.inc"; qubit[2] q; x q[0]; cx q[0], q[1];' >flip.qasm
	"$qlab" run flip.qasm --shots 100 --json >reply.json
	grep -Eq '"11": ?100' reply.json || fail "wrong counts: $(cat reply.json)"
	id=$(grep -Eo '"experiment_id": ?"[^"]+' reply.json | sed 's/.*"//')

	"$qlab" serve --addr 127.0.0.1:0 >serve.log 2>&1 &
	server=$!
	for _ in $(seq 100); do
		url=$(grep -Eo -m1 'http://127\.0\.0\.1:[0-9]+' serve.log | head -n 1) && break
		sleep 0.1
	done
	[[ -n $url ]] || fail "the server did not start: $(cat serve.log)"
	page=$(curl -fsS --noproxy '*' "$url/")
	[[ $page == *"$id"* ]] || fail "the dashboard does not list the run $id"
	asset=$(grep -Eo -m1 '"/[^"]+\.css[^"]*' <<<"$page" | head -n 1) || fail "the dashboard has no style sheet"
	curl -fsS --noproxy '*' -o /dev/null "$url${asset#\"}"
	kill "$server"
	# Windows has no signal that asks a process to stop.
	wait "$server" || [[ $system == windows ]] || fail "the server did not stop cleanly: $(cat serve.log)"
	server=
	"$qlab" backup copy.db >/dev/null
	"$qlab" export -o lab.qlab
	"$qlab" prune --all >/dev/null
	"$qlab" import lab.qlab >/dev/null
	"$qlab" show "$id" >/dev/null
	"$qlab" doctor >doctor.log || fail "the lab is damaged: $(cat doctor.log)"
}

if [[ $# -gt 0 ]]; then
	dist=$(cd "$1" && pwd)
else
	dist=$work/dist
	TARGETS=$system/$arch "$root/scripts/release.sh" 0.0.0-check "$dist" >/dev/null
fi
cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum --quiet -c SHA256SUMS; else shasum -a 256 --quiet -c SHA256SUMS; fi
archive=$(grep -Eo "qlab_.*_${system}_$arch\.(tar\.gz|zip)" SHA256SUMS) || fail "$dist has no archive for $system/$arch"
if [[ $archive == *.zip ]]; then unzip -q "$archive" -d "$work"; else tar -C "$work" -xzf "$archive"; fi
name=${archive%.zip}
unpacked=$work/${name%.tar.gz}/qlab
version=$(cut -d_ -f2 <<<"$archive")
[[ $("$unpacked" version) == *"$version"* ]] || fail "the binary is not stamped $version"
check "$unpacked"
echo "ok: $archive"

git clone --quiet "file://$root" "$work/clone"
(cd "$work/clone" && GOBIN=$work/bin CGO_ENABLED=0 go install -trimpath ./cmd/qlab)
rm -rf "$work/clone"
check "$work/bin/qlab"
echo "ok: go install from a clone"
