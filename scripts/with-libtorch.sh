#!/usr/bin/env bash
# Runs a command with the cgo flags that gotch needs, for example:
#   scripts/with-libtorch.sh go test ./model/dadp
# Go's build cache is keyed on these flags, so they name no path inside the checkout.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
torch=$("$scripts/libtorch.sh")
cache=${SPANSTREAM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spanstream}
shims=$cache/gotch-$(cksum <"$scripts/gotch-compat.h" | cut -d' ' -f1)

if [ ! -f "$shims/compat.h" ]; then
	echo "The first build compiles gotch: about five minutes, once." >&2
	mkdir -p "$shims"
	# gotch always links CUDA. Empty archives satisfy the linker; the real libraries are loaded at run time.
	for library in cuda cudart cublas cudnn caffe2_nvrtc nvrtc-builtins nvrtc nvToolsExt c10_cuda torch_cuda; do
		printf '!<arch>\n' >"$shims/lib$library.a"
	done
	cp "$scripts/gotch-compat.h" "$shims/compat.h"
fi

# gotch adds -g after these flags. Only GCC can take it back, which halves the build.
no_debug_info=
if "${CXX:-g++}" -gtoggle -x c++ -fsyntax-only /dev/null 2>/dev/null; then no_debug_info="-g -gtoggle"; fi

export CGO_ENABLED=1
export CGO_CXXFLAGS="-O2 -w $no_debug_info '-I$torch/include' '-I$torch/include/torch/csrc/api/include' -include '$shims/compat.h'"
export CGO_LDFLAGS="'-L$shims' '-L$torch/lib' '-Wl,-rpath,$torch/lib' -Wl,--allow-shlib-undefined"
exec "$@"
