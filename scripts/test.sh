#!/usr/bin/env bash
# Runs every test. Packages without libtorch run under the race detector; for
# the others it would mean compiling gotch a second time.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t pure < <(go list -f '{{.ImportPath}} {{.Deps}}' ./... | grep -v sugarme/gotch | cut -d' ' -f1)
mapfile -t torch < <(go list -f '{{.ImportPath}} {{.Deps}}' ./... | grep sugarme/gotch | cut -d' ' -f1)

go test -race "${pure[@]}"
# One package at a time: libtorch's threads spin, and crawl when they share cores.
go test -p 1 -timeout 20m "${torch[@]}"
