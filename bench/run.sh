#!/usr/bin/env bash
# Runs the benchmark beside its peer. Arguments go to bench/stage, such as "-parts speed".
# PYTHON may name an interpreter that already has torch and transformers.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${PYTHON:-}" ]; then
	peers=${SPANSTREAM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spanstream}/peers
	PYTHON=$peers/bin/python
	if ! "$PYTHON" -c 'import torch, transformers' 2>/dev/null; then
		echo "Installing torch and transformers into $peers" >&2
		python3 -m venv "$peers"
		"$PYTHON" -m pip install torch==2.10.0 transformers
	fi
fi
exec go run ./bench/stage -python "$PYTHON" "$@"
