#!/usr/bin/env bash
# Builds qlab's release archives and their checksums.
#
#   scripts/release.sh [VERSION [DIR]]
#
# VERSION defaults to what git describes, and DIR to dist. TARGETS narrows the
# systems, as in TARGETS=linux/amd64. Needs Go, tar and zip.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
version=${1:-$(git -C "$root" describe --tags --always --dirty)}
version=${version#v}
out=${2:-$root/dist}
read -ra targets <<<"${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}"

if [[ ! $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]]; then
	echo "release.sh: '$version' is not a version such as v1.2.3" >&2
	exit 2
fi
if [[ ${targets[*]} == *windows* ]] && ! command -v zip >/dev/null; then
	echo "release.sh: the Windows archive needs zip; install it" >&2
	exit 1
fi

mkdir -p "$out"
out=$(cd "$out" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$root"

# The licences of the modules linked into the binary ask to travel with it.
notices() {
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/qlab | sort -u |
		cat <(echo "Go $(go env GOROOT)") - |
		while read -r module dir; do
			find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
				while read -r file; do
					printf '\n==== %s: %s\n\n' "$module" "$(basename "$file")"
					cat "$file"
				done
		done
}

archives=()
for target in "${targets[@]}"; do
	export CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/}
	name=qlab_${version}_${GOOS}_$GOARCH
	mkdir "$stage/$name"
	go build -trimpath -ldflags "-s -w -X github.com/qlab/qlab/lab.version=$version" -o "$stage/$name/" ./cmd/qlab
	cp -R LICENSE README.md docs "$stage/$name/"
	notices >"$stage/$name/THIRD_PARTY_LICENSES"
	if [[ $GOOS == windows ]]; then
		archive=$name.zip
		(cd "$stage" && zip -qrX "$archive" "$name")
	else
		archive=$name.tar.gz
		COPYFILE_DISABLE=1 tar -C "$stage" -czf "$stage/$archive" "$name"
	fi
	mv "$stage/$archive" "$out/"
	archives+=("$archive")
	echo "$out/$archive"
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum "${archives[@]}"
else
	shasum -a 256 "${archives[@]}"
fi >SHA256SUMS
echo "$out/SHA256SUMS"
